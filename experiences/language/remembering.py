"""A cache for what is worked out from a text."""

import functools
from collections.abc import Callable
from typing import TypeVar

LONGEST_KEPT = 400
TEXTS_KEPT = 4096

T = TypeVar("T")


def remembered(work: Callable[[str], T]) -> Callable[[str], T]:
    """Keeps the results for many short texts, and for only the last few long ones."""
    short, long = functools.lru_cache(TEXTS_KEPT)(work), functools.lru_cache(4)(work)

    @functools.wraps(work)
    def recall(text: str) -> T:
        return short(text) if len(text) <= LONGEST_KEPT else long(text)

    return recall
