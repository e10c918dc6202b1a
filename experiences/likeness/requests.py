"""Whether two requests ask for the same task, perhaps with other names and values."""

import re
from itertools import pairwise

from experiences.language import difference

# docs/benchmarks.md says how these were chosen.
WORDING_SHARE = 0.7
THRESHOLD = 0.74
# The lower bar, for two runs whose actions agree as well.
LENIENT_THRESHOLD = 0.6
VALUE = "#"

_CJK = "\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(f"[{_CJK}]|[^\\W{_CJK}]+|{VALUE}")
_QUOTED = r""""[^"]*"|“[^”]*”|‘[^’]*’|「[^」]*」|《[^》]*》|(?<![A-Za-z])'[^']*'(?![A-Za-z])"""
_ADDRESS = r"(?<![\w.:~-])[\w.:~-]*[/\\@][!-~]+|<[a-z ]+>"
# In English, a capital inside a sentence marks a name. In German it marks any noun.
_NAME = re.compile(r"(?<=[\w,] )(?!I\b)[A-Z][\w-]*")
_ENGLISH = re.compile(r"\b(the|of|to|my|for|and|on|with|from|is|are|did|me)\b")
_VALUES = re.compile(f"{_QUOTED}|{_ADDRESS}", re.ASCII)


def skeleton(text: str) -> list[str]:
    """The words of a text, with each quoted text, address and number as one mark."""
    words: list[str] = []
    for word in WORD.findall(_VALUES.sub(f" {VALUE} ", text[:2000]).casefold()):
        word = VALUE if any(character.isdigit() for character in word) else word
        if word != VALUE or words[-1:] != [VALUE]:
            words.append(word)
    return words


def likeness(first: str, second: str, meaning: float) -> float:
    """From 0 to 1. `meaning` is the cosine of their embeddings."""
    ours, theirs = _pieces(first), _pieces(second)
    wording = 2 * len(ours & theirs) / (len(ours) + len(theirs))
    return WORDING_SHARE * wording + (1 - WORDING_SHARE) * meaning


def same_task(first: str, second: str, meaning: float, *, lenient: bool = False) -> bool:
    threshold = LENIENT_THRESHOLD if lenient else THRESHOLD
    return likeness(first, second, meaning) >= threshold and not are_opposed(first, second)


def are_opposed(first: str, second: str) -> bool:
    return bool(difference(first, [second]) or difference(second, [first]))


def _pieces(text: str) -> set[object]:
    words = skeleton(_NAME.sub(VALUE, text) if _ENGLISH.search(text) else text)
    return {*words, *pairwise(["^", *words, "$"])}
