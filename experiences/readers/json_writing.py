"""What `json.dumps` writes, in pieces, so that a huge value is never held twice."""

import io
import json
import re
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any

_PIECE = 256 * 1024
# No Unicode form joins one of these to the character before it.
_SAFE_CUT = re.compile("[\0-\x7f\u0410-\u044f\u0621-\u064a\u3041-\u3096\u4e00-\u9fff\uac00-\ud7a3]")


def json_pieces(
    value: Any, encoder: json.JSONEncoder, prepare: Callable[[Any], Any] = lambda value: value
) -> Iterator[str]:
    """`prepare` is applied to each small value, and to each piece of a long text."""
    if _room_after(value, _PIECE) >= 0:
        yield encoder.encode(prepare(value))
    elif isinstance(value, str):
        yield '"'
        yield from (encoder.encode(prepare(piece))[1:-1] for piece in _cut_up(value))
        yield '"'
    elif isinstance(value, dict):
        for place, key in enumerate(sorted(value) if encoder.sort_keys else value):
            yield encoder.item_separator if place else "{"
            yield from json_pieces(key, encoder)
            yield encoder.key_separator
            yield from json_pieces(value[key], encoder, prepare)
        yield "}"
    else:
        for place, item in enumerate(value):
            yield encoder.item_separator if place else "["
            yield from json_pieces(item, encoder, prepare)
        yield "]"


def _room_after(value: Any, room: int) -> int:
    if isinstance(value, str):
        return room - len(value) - 2
    if isinstance(value, dict | list):
        for item in chain(value, value.values()) if isinstance(value, dict) else value:
            if (room := _room_after(item, room)) < 0:
                break
    return room - 8


def json_bytes(values: Iterable[Any]) -> bytes:
    """The values as JSON in UTF-8, one to a line."""
    written, encoder = io.BytesIO(), json.JSONEncoder(ensure_ascii=False)
    for place, value in enumerate(values):
        written.write(b"\n" if place else b"")
        written.writelines(piece.encode() for piece in json_pieces(value, encoder))
    return written.getvalue()


def _cut_up(text: str) -> Iterator[str]:
    start = 0
    while start < len(text):
        cut = _SAFE_CUT.search(text, start + _PIECE)
        end = cut.start() if cut else len(text)
        yield text[start:end]
        start = end
