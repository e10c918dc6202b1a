"""One wording of a lesson, as fixed words with slots between them."""

import re
from dataclasses import dataclass
from functools import cached_property

from experiences.blanks.requests import Request, Span
from experiences.blanks.texts import pieces_of
from experiences.language import VALUE, Term
from experiences.lesson import Blank
from experiences.lib.caches import bounded

# Comparing takes time for each slot, and no real request has more.
MOST_SLOTS = 24
_ARTICLE = re.compile(r"\b(?:an?|the|this|my) \Z")


@dataclass(frozen=True)
class Slot:
    # Its place in the pattern's text.
    span: Span
    example: str
    # None for a value in the wording that no step uses, such as the number of the order that was opened.
    blank: Blank | None
    is_quoted: bool
    has_article: bool = False


class Pattern:
    def __init__(self, wording: str, blanks: tuple[Blank, ...]) -> None:
        self.wording = wording
        by_name = {blank.name: blank for blank in blanks}
        pieces = pieces_of(wording.replace(VALUE, " "), blanks)
        self.fixed = Request("".join(VALUE if piece.blank else piece.text for piece in pieces))
        places = (Span(*found.span()) for found in re.finditer(VALUE, self.fixed.text))
        standing = (by_name[piece.blank] for piece in pieces if piece.blank)
        self.slots = [
            Slot(
                span,
                blank.example,
                blank,
                Span(span.start, span.end, "quoted") in self._quotes,
                self._has_article(span),
            )
            for span, blank in zip(places, standing, strict=True)
        ]

    def _has_article(self, span: Span) -> bool:
        return bool(_ARTICLE.search(self.fixed.text, max(span.start - 6, 0), span.start))

    @cached_property
    def _quotes(self) -> frozenset[Span]:
        return frozenset(self.fixed.quotes)

    @cached_property
    def constants(self) -> list[Slot]:
        """Fixed words that look like values. Another request for the same task may change them."""
        return [Slot(span, self.fixed[span], None, span.mark == "quoted") for span in self.fixed.marked]

    def with_blanks(self, part: Span) -> str:
        """That part of the wording, as a reviewer reads it."""
        names = (slot.blank.in_braces for slot in self.slots if slot.blank and slot.span.overlaps(part))
        return re.sub(VALUE, lambda _: next(names), self.fixed[part])

    @cached_property
    def telling(self) -> list[Term]:
        return [term for term in self.fixed.terms if term.role != "filler"]

    @cached_property
    def word_count(self) -> int:
        return len(self.fixed.concepts)


@bounded(4096, lambda wording, blanks: len(wording) + sum(len(blank.example) for blank in blanks))
def pattern_of(wording: str, blanks: tuple[Blank, ...]) -> Pattern:
    """A pattern holds only a lesson's own text, never an asker's values."""
    return Pattern(wording, blanks)
