"""A cache for what is worked out from a text."""

import functools
from collections.abc import Callable
from typing import TypeVar

LONGEST_KEPT = 400
# Enough for the wordings of one answer's candidates.
_LONG_TEXTS = 32

T = TypeVar("T")


def remembered(count: int) -> Callable[[Callable[[str], T]], Callable[[str], T]]:
    """Keeps the results for that many short texts, and for only the last few long ones."""

    def decorate(work: Callable[[str], T]) -> Callable[[str], T]:
        short, long = functools.lru_cache(count)(work), functools.lru_cache(_LONG_TEXTS)(work)

        @functools.wraps(work)
        def recall(text: str) -> T:
            return short(text) if len(text) <= LONGEST_KEPT else long(text)

        return recall

    return decorate
