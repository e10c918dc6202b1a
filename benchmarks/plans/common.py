"""Reading the data files, comparing texts, and printing."""

import gzip
import json
import re
import sys
import zlib
from collections import defaultdict
from pathlib import Path
from typing import Any

Row = dict[str, Any]
HALVES = ("even", "odd")


def read_rows(path: Path, *keys: str) -> list[Row]:
    """JSON lines, gzipped or not, each of which must have these keys."""
    try:
        data = path.read_bytes()
        text = (gzip.decompress(data) if path.suffix == ".gz" else data).decode("utf-8-sig")
        rows = [json.loads(line) for line in text.split("\n") if line.strip()]
    except (OSError, EOFError, ValueError) as error:
        sys.exit(f"{path} cannot be read as JSON lines: {error}")
    if not rows or not all(isinstance(row, dict) and row.keys() >= set(keys) for row in rows):
        sys.exit(f"{path} must hold lines that each have {', '.join(keys)}.")
    return rows


def split(rows: list[Row], first: int) -> tuple[list[Row], list[Row]]:
    """The first few of each group, which are taught, and the others, which ask."""
    groups = defaultdict(list)
    for row in rows:
        groups[row["group"]].append(row)
    taught = [row for group in groups.values() for row in group[:first]]
    asking = [row for group in groups.values() for row in group[first:]]
    if not asking:
        sys.exit(f"No group has more than {first}, so nothing is left to ask.")
    return taught, asking


def half_of(group: object) -> str:
    """The rules of folding were developed on the groups whose name has an even CRC-32."""
    return HALVES[zlib.crc32(str(group).encode()) % 2]


def plain(text: str) -> str:
    return " ".join(text.casefold().split())


def stands_in(value: str, text: str) -> bool:
    """In any letter case, and not as a part of a longer word or number."""
    return bool(re.search(rf"(?<![a-z0-9]){re.escape(plain(value))}(?![a-z0-9])", plain(text)))


def share(count: int, total: int) -> str:
    return f"{count / total:.1%} ({count} of {total})" if total else "-"


def print_miss(kind: str, request: str, lines: list[str]) -> None:
    print(f"\n{kind.upper()}: {request}", *lines, sep="\n    ")
