"""Finding the rows that hold what a person typed, with the same result on SQLite and PostgreSQL.

The two databases disagree about letter case beyond ASCII, and SQLite knows no other forms of a letter.
So the database only narrows the rows down, by every spelling of a word's start, and `Typed` decides.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import product
from typing import Any

from django.db.models import Q, QuerySet

from experiences.search.typed import Typed

WORDS_ASKED_FOR = 6
# Each letter that is spelt out in both cases doubles the database's work.
MOST_SPELLINGS = 8
LONGEST_PIECE = 40
BATCH = 1000

_FULL_WIDTH = {code: code + 0xFEE0 for code in range(0x21, 0x7F)}
_HALF_WIDTH = {ord(unicodedata.normalize("NFKC", chr(code))): code for code in range(0xFF66, 0xFFA0)}
# What one letter may have been folded to: ß, İ and the ligatures.
_EXPANDED = re.compile("ss+|i\u0307|f+[fil]")


def may_hold(typed: Typed, *fields: str, is_casefolded: bool = False) -> Q:
    """True of the rows whose fields hold `typed`, and of some others."""
    words = dict.fromkeys(word for term in typed.terms for word in term.words if any(map(str.isalnum, word)))
    condition = Q()
    for word in sorted(words, key=len, reverse=True)[:WORDS_ASKED_FOR]:
        piece = (word if is_casefolded else max(_EXPANDED.split(word), key=len))[:LONGEST_PIECE]
        any_spelling = Q()
        for form in sorted(_forms(piece)) if piece else []:
            for spelling, field in product([form] if is_casefolded else _in_each_case(form), fields):
                lookup = "contains" if is_casefolded or not re.search("[a-z]", spelling) else "icontains"
                any_spelling |= Q(**{f"{field}__{lookup}": spelling})
        condition &= any_spelling
    return condition


def newest_first(rows: QuerySet[Any], *fields: str) -> Iterator[tuple[Any, ...]]:
    """Each row's id and fields. They are read in batches, so that a caller can stop early."""
    ordered = rows.order_by("-pk").values_list("pk", *fields)
    batch = list(ordered[:BATCH])
    yield from batch
    while len(batch) == BATCH:
        batch = list(ordered.filter(pk__lt=batch[-1][0])[:BATCH])
        yield from batch


def in_batches(ordered: QuerySet[Any, Any]) -> Iterator[tuple[Any, ...]]:
    """As `newest_first`, for rows in any order. Each batch is larger, as it has to pass those before it."""
    first, size = 0, BATCH
    while batch := list(ordered[first : first + size]):
        yield from batch
        if len(batch) < size:
            return
        first, size = first + size, 4 * size


def _forms(word: str) -> set[str]:
    decomposed = unicodedata.normalize("NFD", word)
    forms = {word, decomposed, decomposed.translate(_HALF_WIDTH)}
    # Full-width letters are rare, so the first is enough. Digits and signs may be of either width beside it.
    letter = re.search("[a-z]", word)
    return forms | {(letter[0] if letter else word).translate(_FULL_WIDTH)}


def _in_each_case(word: str) -> list[str]:
    """The spellings of as much of its start as MOST_SPELLINGS allows. The database can fold ASCII itself."""
    spellings = [""]
    for letter in word:
        cases = [letter]
        if not letter.isascii() and len(letter.upper()) == 1:
            cases = list(dict.fromkeys([letter, letter.upper(), *"ς" * (letter == "σ")]))
        if len(spellings) * len(cases) > MOST_SPELLINGS:
            break
        spellings = [start + case for start in spellings for case in cases]
    return spellings
