"""Copies of text logs without their inline images, made without holding the images in memory."""

import codecs
import io
import re
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise

from experiences.lib.textfiles import decode, guess_encoding, is_wide
from experiences.readers.big_json import BIG_BYTES, pieces_of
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
_INLINE_IMAGE_BYTES = re.compile(_INLINE_IMAGE.pattern.encode())
_LONGEST_START = 64
_LONGEST_ESCAPE = 6
_REMOVED = b"[image removed]"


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


def bytes_less_images(file: File, most_bytes: int) -> bytes:
    """`text_less_images` in UTF-8, and less bare base64 too. A big file is never held as one text."""
    if not BIG_BYTES < file.size <= most_bytes:
        return without_inline_images(text_less_images(file, most_bytes)).encode()
    kept = io.BytesIO()
    try:
        kept.writelines(without_images(piece.replace("\0", "").encode() for piece in pieces_of(file)))
    except (ReadError, UnicodeError) as error:
        kept.write(f"\n[The rest is left out: {error}]\n".encode())
    return less_inline_images(kept)


def less_inline_images(written: io.BytesIO) -> bytes:
    """`without_inline_images` for UTF-8. What follows an image is moved up, so that no copy is made."""
    with written.getbuffer() as view:
        images = [image.span() for image in _INLINE_IMAGE_BYTES.finditer(view)]
        # The note cannot take the place of something shorter than itself.
        images = [(start, end) for start, end in images if end - start >= len(_REMOVED)]
        length = images[0][0] if images else len(view)
        for (_, end), (following, _) in pairwise([*images, (len(view), 0)]):
            view[length : length + len(_REMOVED)] = _REMOVED
            length += len(_REMOVED)
            view[length : length + following - end] = view[end:following]
            length += following - end
    written.truncate(length)
    return written.getvalue()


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
            yield held[: start.start()] + _REMOVED
            held, in_image = held[start.end() :], True
    yield held
