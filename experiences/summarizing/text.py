"""Small helpers for text that comes from logs."""

import re

from experiences.language.marks import Language, language_of

__all__ = [
    "HAN",
    "PLACEHOLDER",
    "Language",
    "language_of",
    "last_sentences",
    "one_line",
    "plain_words",
    "short_error",
    "shorten",
]

HAN = "\u3400-\u9fff"
_WRAPPER = re.compile(r"^(?:(?:An error occurred|Error calling tool '[^']*'|Error)\s*[:：]\s*)+", re.I)
# What masking leaves, such as <email>. The fence around a log and Python's own <module> are not that.
PLACEHOLDER = r"<(?!(?i:data|module|lambda|string|stdin)>)\w[\w-]{0,39}>"
_TRACEBACK = "Traceback (most recent call last)"
_CODE_OR_PATH = re.compile(
    r"""
    \w(?:Error|Exception)\b | Traceback | Errno | WinError | NoneType | \b0x[0-9a-fA-F]+ | </?\w.*> | \{.*\}
    | object\ (?:is\ not|has\ no) | (?:keyword|positional)\ argument | is\ not\ defined | out\ of\ range
    | \(-?\d{6,}, | \b[a-z_]+\.[a-z_.]+\.[A-Z]\w+ | \.py\b
    | [A-Za-z]:[\\/] | \\\S+\\ | (?<![A-Za-z0-9])~?/[^\s/]+/
    """,
    re.VERBOSE,
)


def shorten(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    # Half of a mark would never become a blank.
    start = text.rfind("<blank-", 0, limit + 5)
    is_cut = 0 <= start < limit - 1 <= text.find(">", start, start + 12)
    return text[: start if is_cut else limit - 1].rstrip() + "…"


def one_line(text: str, limit: int) -> str:
    return shorten(" ".join(text.split()), limit)


def last_sentences(thought: str, most: int) -> str:
    """The end of a thought is where an agent says what it does next."""
    paragraph = thought.strip().rpartition("\n\n")[2]
    last = re.split(r"(?<=[.!?])\s+|(?<=[。！？])(?=.)", paragraph)[-most:]
    return "" if "```" in paragraph else one_line(" ".join(last), 100 + 60 * most).rstrip(":：")


def short_error(text: str) -> str:
    """The line of an error that says what went wrong, without its traceback."""
    lines = [line for line in text.strip().splitlines() if line.strip()]
    starts = [index for index, line in enumerate(lines) if _TRACEBACK in line]
    if starts:
        # Frames are indented; the exception is the first line after them that is not.
        after = [line for line in lines[starts[-1] + 1 :] if not re.match(r'\s|File "', line)]
        lines = after or [text.partition(_TRACEBACK)[0].strip() or "An error occurred"]
    line = lines[0].strip() if lines else ""
    return one_line(_WRAPPER.sub("", line) or line, 200)


def plain_words(text: str) -> str:
    """The text on one line, or nothing if it holds an exception, code or a path."""
    line = one_line(text, 300)
    return "" if _CODE_OR_PATH.search(re.sub(PLACEHOLDER, "x", line)) else line
