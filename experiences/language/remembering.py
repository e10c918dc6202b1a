"""A cache for what is worked out from a text."""

from collections.abc import Callable
from typing import TypeVar

from experiences.lib.caches import bounded

T = TypeVar("T")


def remembered(count: int) -> Callable[[Callable[[str], T]], Callable[[str], T]]:
    """Keeps the results for that many short texts, and for only the last few long ones."""
    return bounded(count)
