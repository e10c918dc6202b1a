"""Copies of text logs without their inline images, made without holding the images in memory."""

import codecs
import re
from collections.abc import Iterable, Iterator
from itertools import chain

from experiences.lib.textfiles import decode, guess_encoding, is_wide
from experiences.readers.files import File
from experiences.readers.records import ReadError

_IMAGE_START = re.compile(rb"data:image\\?/[\w.+-]{1,30};base64,")
# Some JSON writers escape "/", "+" and "=".
_IMAGE_BODY = re.compile(rb"(?:[A-Za-z0-9+/=]++|\\/|\\u00[23][BDFbdf])*+")
# A data: URL, or a JSON string of bare base64 that begins as a PNG, JPEG, GIF or WebP file does.
_INLINE_IMAGE = re.compile(
    r'(?:data:image/[\w.+-]{1,30};base64,|(?<=")(?:iVBORw0KGgo|\\?/9j\\?/|R0lGOD[dl]h|UklGR))'
    r"(?:[A-Za-z0-9+/=]++|\\/|\\u00[23][BDFbdf])++"
)
_LONGEST_START = 64
_LONGEST_ESCAPE = 6


def text_less_images(file: File, most_bytes: int) -> str:
    """Never fails: a copy that had to stop early ends with a line that says why."""
    kept = bytearray()
    note = ""
    try:
        chunks = file.chunks()
        # Images are found as ASCII, so UTF-16 and UTF-32 must become UTF-8 first.
        encoding = file.encoding or guess_encoding(file.head())
        if file.encoding or is_wide(encoding):
            chunks = (text.encode() for text in codecs.iterdecode(chunks, encoding, "replace"))
        for piece in without_images(chunks):
            kept += piece
            if len(kept) > most_bytes:
                del kept[most_bytes:]
                note = f"\n[The rest is left out: the limit is {most_bytes:,} bytes.]\n"
                break
    except (ReadError, UnicodeError) as error:
        note = f"\n[The rest is left out: {error}]\n"
    return decode(bytes(kept)).replace("\0", "") + note


def without_inline_images(text: str) -> str:
    return _INLINE_IMAGE.sub("[image removed]", text)


def without_images(chunks: Iterable[bytes]) -> Iterator[bytes]:
    held = b""
    in_image = False
    for chunk in chain(filter(None, chunks), [b""]):
        held += chunk
        while True:
            if in_image:
                body = _IMAGE_BODY.match(held)
                held = held[body.end() if body else 0 :]
                if chunk and len(held) < _LONGEST_ESCAPE:
                    break  # the image may go on in the next chunk
                in_image = False
            start = _IMAGE_START.search(held)
            if not start:
                yield held[:-_LONGEST_START]
                held = held[-_LONGEST_START:]
                break
            yield held[: start.start()] + b"[image removed]"
            held, in_image = held[start.end() :], True
    yield held
