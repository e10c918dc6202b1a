"""Cuts texts to a length, and says in each what was left out."""

import re
from collections.abc import Callable, Iterable, Iterator
from typing import Any

# Half a blank would be read as text, and half a secret would no longer be masked.
_LAST_PIECE = re.compile(r"(?:\{[^{}]{0,40}|<[^<>]{0,40}|[!-~]{1,200})\Z")
_FIRST_WORD = re.compile(r"[!-~]{1,200}")


def start_of(text: str, longest: int) -> str:
    """`longest` includes the note, so it must be 40 or more."""
    if len(text) <= longest:
        return text
    start = _whole_start(text, longest - len(_note(len(text))) - 1)
    return f"{start} {_note(len(text) - len(start))}".lstrip()


def ends_of(text: str, longest: int) -> str:
    """As `start_of`, but the end stays too, since that is where a log has its error or its result."""
    if len(text) <= longest:
        return text
    room = longest - len(_note(len(text))) - 2
    start, end = _whole_start(text, room - room // 4), text[len(text) - room // 4 :]
    if word := _FIRST_WORD.match(end):
        end = end[word.end() :]
    return f"{start} {_note(len(text) - len(start) - len(end))} {end}".strip()


def _note(count: int) -> str:
    return f"[… {count:,} characters left out]"


def _whole_start(text: str, length: int) -> str:
    start = text[:length]
    piece = _LAST_PIECE.search(start, max(length - 200, 0))
    return start[: piece.start()].rstrip() if piece else start


def fair_share(lengths: Iterable[int], total: int) -> int:
    """The greatest length to which the longest can be cut, so that all together are within `total`."""
    rising = sorted(lengths)
    for place, length in enumerate(rising):
        if length * (len(rising) - place) > total:
            return total // (len(rising) - place)
        total -= length
    return total + max(rising, default=0)


def texts_in(value: object) -> Iterator[str]:
    """The texts among the values of parsed JSON."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


def with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: with_texts(item, change) for key, item in value.items()}
    if isinstance(value, list):
        return [with_texts(item, change) for item in value]
    return change(value) if isinstance(value, str) else value
