"""Text as people really save it, and parsed values made safe to store."""

import codecs
import datetime
import math
import re
from collections.abc import Mapping
from typing import Any

from experiences.lib.code_pages import decode_code_page, decode_less_cut_end

# UTF-32 comes first, as its little-endian mark begins with UTF-16's.
_WIDE_ENCODINGS = ("utf-32-le", "utf-32-be", "utf-16-le", "utf-16-be")
_BOM = "\ufeff"
_REPLACEMENT = "\ufffd"
_ASCII_TEXT = re.compile(r"[\t\n\r -~]")
_SURROGATE = re.compile("[\ud800-\udfff]")


def decode(data: bytes) -> str:
    """Read UTF-8, UTF-16, UTF-32 or a Windows code page, with line ends as LF. Never fails.

    Zeros at the end, and a last character that is cut short, are what a crash leaves; they are dropped.
    """
    if encoding := wide_encoding(data):
        # The padding completes a last character whose high bytes are zero.
        text = decode_less_cut_end(data.rstrip(b"\0") + b"\0\0\0", encoding)
    else:
        text = _decode_narrow(data.rstrip(b"\0"))
    return text.lstrip(_BOM).rstrip("\0").replace("\r\n", "\n").replace("\r", "\n")


def wide_encoding(data: bytes) -> str | None:
    """Name the kind of UTF-16 or UTF-32 that `data` begins in, if any."""
    for encoding in _WIDE_ENCODINGS:
        if data.startswith(_BOM.encode(encoding)):
            return encoding
    head = data[:4096]
    if b"\0" not in head.strip(b"\0"):
        return None

    def ascii_share(encoding: str) -> float:
        # Long runs of zeros are damage. Single ones count, as they show UTF-32 misread as UTF-16.
        text = re.sub("\0{4,}", "", decode_less_cut_end(head, encoding))
        count = len(_ASCII_TEXT.findall(text))
        return count / len(text) if count > 1 else 0

    best = max(_WIDE_ENCODINGS, key=ascii_share)
    return best if ascii_share(best) > 0.05 else None


def _decode_narrow(data: bytes) -> str:
    text = decode_less_cut_end(data, "utf-8")
    if text.isascii() and re.fullmatch(rb"[a-z][\xe0-\xf4]", data[-2:]):
        return data.decode("cp1252")  # "café" is likelier than a word that runs into a cut character
    faults = text.count(_REPLACEMENT) - data.count(_REPLACEMENT.encode())
    if not faults or data.startswith(codecs.BOM_UTF8):
        return text
    # Other encodings seldom make valid UTF-8, so a few faults among much of it are damage.
    non_ascii = len(text) - len(text.encode("ascii", "ignore"))
    if non_ascii - faults >= 3 * faults:
        return text
    return decode_code_page(data)


def storable(value: Any) -> Any:
    """Return parsed JSON or YAML as plain JSON values that SQLite and PostgreSQL both accept."""
    return _storable(value, ())


def _storable(value: Any, parents: tuple[int, ...]) -> Any:
    if isinstance(value, str):
        if _SURROGATE.search(value):
            value = value.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
        return value.replace("\0", "")
    if value is None or isinstance(value, int):
        return value
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if id(value) in parents:  # a YAML alias can point at its own container
        return None
    parents = (*parents, id(value))
    if isinstance(value, Mapping):
        return {str(_storable(key, parents)): _storable(item, parents) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [_storable(item, parents) for item in value]
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    return storable(decode(value) if isinstance(value, bytes) else str(value))
