"""What the characters of a request say: what is quoted, what is a list, and which language it is in."""

import re
from typing import Literal

Language = Literal["en", "zh"]

# Stands for a value that has been taken out of a request.
VALUE = "\ufffc"

# No pattern can pass over a second opening mark, which keeps matching linear.
QUOTED = re.compile(
    r""" "[^"]*" | “[^“”]*” | ‘(?:[^‘’]|’(?=[a-z]))*+’ | 「[^「」]*」 | 『[^『』]*』
    | 《[^《》]*》 | 【[^【】]*】
    | `[^`]*` | (?<![A-Za-z0-9])'(?:[^']|(?<=[A-Za-z])'(?=[a-z]))*+'(?![A-Za-z0-9]) """,
    re.VERBOSE,
)
_SEPARATOR = re.compile(
    rf"(?P<quoted>{QUOTED.pattern}) | (?:[,;](?!\d{{3}}\b)\ ?|\ )(?:and|&|\+)\ "
    rf"| [,;](?!\d{{3}}\b) | [，、；] | 以及",
    re.VERBOSE,
)
# These also stand inside words, so they only part the last two items.
_CHINESE_AND = re.compile("(?<=.)[和与及跟](?=.)")
_STAND_INS = re.compile(r"<\w[\w-]{0,39}>|\{\w[\w -]{0,39}\}")
_KANA_OR_HANGUL = re.compile("[\u3041-\u30fa\uac00-\ud7af]")
NOTHING = frozenset(["nothing", "none", "nobody", "no one", "无"])


def unquoted(text: str) -> str:
    return text[1:-1] if QUOTED.fullmatch(text) else text


def items_of(text: str) -> list[str]:
    """The items of "a, b and c" or "甲、乙和丙". A quoted item is never cut."""
    if text.casefold() in NOTHING:
        return []
    edges = [edge for found in _SEPARATOR.finditer(text) if not found["quoted"] for edge in found.span()]
    starts, ends = [0, *edges[1::2]], [*edges[::2], len(text)]
    *items, last = (text[start:end].strip() for start, end in zip(starts, ends, strict=True))
    outside_quotes = QUOTED.sub(lambda found: VALUE * len(found[0]), last)
    joint = _CHINESE_AND.search(outside_quotes)
    items += [last[: joint.start()], last[joint.end() :]] if joint else [last]
    return [unquoted(item.strip()) for item in items if item.strip()]


def language_of(text: str) -> Language:
    """Chinese or, for anything else, English. Names, quoted text and blanks do not decide it."""
    own = _STAND_INS.sub(" ", QUOTED.sub(" ", text))
    if re.search(r"\w", own):
        text = own
    if _KANA_OR_HANGUL.search(text):
        return "en"
    characters = len(re.findall("[\u3400-\u9fff]", text))
    return "zh" if characters > len(re.findall("[A-Za-z][A-Za-z0-9_.]*", text)) else "en"
