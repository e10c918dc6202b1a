"""A cache for what is worked out from a text."""

from collections.abc import Callable
from typing import TypeVar

from experiences.lib.caches import bounded

# The product no longer uses this. It stays for programs written against release 0.1.0.
LONGEST_KEPT = 400

T = TypeVar("T")


def remembered(count: int) -> Callable[[Callable[[str], T]], Callable[[str], T]]:
    """Keeps the results for that many short texts, and for only the last few long ones."""
    return bounded(count)
