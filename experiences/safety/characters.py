"""Characters that a reader cannot see, or would take for others."""

import re
import unicodedata
from functools import lru_cache

_BLANKS = "\u034f\u115f\u1160\u17b4\u17b5\u2800\u3164\uffa0\u2028\u2029"
_LOOK_ALIKES = dict(
    zip(
        "аеорсухіјѕԁӏАВЕКМНОРСТХІЅοινΑΒΕΗΙΚΜΝΟΡΤΥΧ’‘ʼ“”",
        "aeopcyxijsdlABEKMHOPCTXISoivABEHIKMNOPTYX'''\"\"",
        strict=True,
    )
)
_FOREIGN = "".join(letter for letter in _LOOK_ALIKES if "\u0370" <= letter <= "\u052f")
_MIXED_WORD = re.compile(
    f"(?<=[A-Za-z]{{2}})[{_FOREIGN}]|[{_FOREIGN}](?=[A-Za-z]{{2}})|(?<=[A-Za-z])[{_FOREIGN}](?=[A-Za-z])"
)
_UNUSUAL = re.compile("[^\t\n\r -~\u4e00-\u9fff]")
_EMOJI = "[©®\u203c-\u2bff\u3030\u303d\u3297\u3299\U0001f000-\U0001faff]"
_JOINED_SCRIPT = "[\u0600-\u06ff\u0900-\u0dff]"
_EVERYDAY = re.compile(
    f"(?<={_EMOJI})(?:\ufe0f?\u200d(?={_EMOJI})|[\ufe0e\ufe0f])|\ufe0f(?=\u20e3)"
    f"|(?<={_JOINED_SCRIPT})[\u200c\u200d]"
    # The flags of England, Scotland and Wales.
    "|(?<=\U0001f3f4)\U000e0067\U000e0062[\U000e0061-\U000e007a]{3}\U000e007f"
    # Windows puts direction marks into the dates it shows.
    "|[\u200e\u200f]{1,2}(?=[0-9/年月日])|(?<=[\u0590-\u06ff])[\u200e\u200f]"
)


def is_invisible(character: str) -> bool:
    selector = "\ufe00" <= character <= "\ufe0f" or "\U000e0000" <= character <= "\U000e0fff"
    control = unicodedata.category(character) in ("Cf", "Cc") and character not in "\t\n\r"
    return selector or control or character in _BLANKS


def first_hidden(text: str) -> int | None:
    """Where the first character is that hides or disguises something."""
    text = _EVERYDAY.sub(lambda found: " " * len(found[0]), text)
    invisible = next((found for found in _UNUSUAL.finditer(text) if is_invisible(found[0])), None)
    first = invisible or _MIXED_WORD.search(text)
    return first.start() if first else None


def revealed(text: str) -> str:
    text = _MIXED_WORD.sub(lambda found: _code(found[0]), text)
    return _UNUSUAL.sub(lambda found: _code(found[0]) if is_invisible(found[0]) else found[0], text)


def _code(character: str) -> str:
    return f"[U+{ord(character):04X}]"


def folded(text: str) -> str:
    """The text as it reads: lower case, with no hidden characters, accents or look-alike letters."""
    return _UNUSUAL.sub(lambda found: _plain(found[0]), text).lower()


def place_before_folding(text: str, place: int) -> int:
    for index, character in enumerate(text):
        place -= len(_plain(character))
        if place < 0:
            return index
    return len(text)


@lru_cache(maxsize=4096)
def _plain(character: str) -> str:
    parts = "" if is_invisible(character) else unicodedata.normalize("NFKD", character)
    return "".join(_LOOK_ALIKES.get(part, part) for part in parts if not unicodedata.combining(part))
