"""A cache for what is worked out from users' texts, whose memory does not grow with their length."""

import functools
from collections.abc import Callable
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
T = TypeVar("T")

SHORT = 120
_LONGER = (400, 4_000, 60_000)
# Even the longest are kept for a moment, because one answer asks about the same texts many times.
_LEAST_KEPT = 2
# Enough for the wordings of one answer's candidates.
_CHARACTERS_KEPT = 250_000


def bounded(count: int, length: Callable[..., int] = len) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Keeps the results for that many short texts, and for fewer the longer they are.

    `length` is given the function's arguments, and says how many characters they hold.
    """

    def decorate(work: Callable[P, T]) -> Callable[P, T]:
        counts = {SHORT: count} | {most: min(count, _CHARACTERS_KEPT // most) for most in _LONGER}
        shelves = [(most, functools.lru_cache(kept)(work)) for most, kept in counts.items()]
        longest = functools.lru_cache(_LEAST_KEPT)(work)

        @functools.wraps(work)
        def recall(*args: P.args, **kwargs: P.kwargs) -> T:
            characters = length(*args, **kwargs)
            for most, shelf in shelves:
                if characters <= most:
                    return shelf(*args, **kwargs)  # type: ignore[arg-type]
            return longest(*args, **kwargs)  # type: ignore[arg-type]

        return recall

    return decorate
