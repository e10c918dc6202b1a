"""What the ids and requests in two logs can say about whether they are of one run."""

import re
from itertools import pairwise

_WORD = re.compile(r"[A-Za-z0-9]{8,}")
_UUID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)


def is_unique(given: str) -> bool:
    """Whether an id looks drawn at random, unlike "call_0", "step12call3" or "functions.Bash:4"."""
    return any(map(_looks_random, _WORD.findall(_UUID.sub(lambda uuid: uuid[0].replace("-", ""), given))))


def _looks_random(word: str) -> bool:
    to_or_from_digit = sum(one.isdigit() != other.isdigit() for one, other in pairwise(word))
    case_changes = sum(one.isupper() != other.isupper() for one, other in pairwise(word))
    is_counted = re.search("call|step|tool|turn|0000", word, re.IGNORECASE)
    is_mixed = to_or_from_digit >= 3 or (len(word) >= 16 and case_changes >= 0.35 * len(word))
    return is_mixed and len(set(word)) >= 6 and not is_counted


def requests_agree(one: str, other: str) -> bool:
    """One logger may keep a template around the words that another keeps alone."""
    shorter, longer = sorted((" ".join(one.split()), " ".join(other.split())), key=len)
    return bool(shorter) and shorter in longer
