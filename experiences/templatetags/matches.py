"""Showing a text with the words that a search matched."""

from collections.abc import Sequence
from itertools import pairwise

from django import template
from django.utils.html import format_html, format_html_join

from experiences.blanks import pieces_of
from experiences.lesson import Blank
from experiences.search.typed import Span, Typed

register = template.Library()
register.filter("typed", lambda text: Typed(text or ""))

# How much is kept before a match when the text's start is cut off.
LEAD = 40


@register.simple_tag
def excerpt(text: str, typed: Typed, longest: int = 0, blanks: Sequence[Blank] = ()) -> str:
    """`text` with its matches and blanks marked. If it is too long, the part around the first match."""
    spans = typed.spans(text)
    start, end = _window(text, spans, longest or len(text))
    marks, position = [], 0
    for piece in pieces_of(text, blanks):
        first, last = max(position, start), min(position + len(piece.text), end)
        position += len(piece.text)
        if first < last:
            marked = _highlighted(text, first, last, spans)
            marks.append(format_html('<mark class="blank">{}</mark>', marked) if piece.blank else marked)
    return _joined(["…" * (start > 0), *marks, "…" * (end < len(text))])


def _window(text: str, spans: list[Span], longest: int) -> Span:
    if not spans or spans[0][1] <= longest:
        return 0, min(longest, len(text))
    start = max(min(spans[0][0] - LEAD, len(text) - longest), 0)
    if start:
        start = max(start, text.find(" ", start, spans[0][0]) + 1)
    return start, min(start + longest, len(text))


def _highlighted(text: str, start: int, end: int, spans: list[Span]) -> str:
    cuts = [start, *(min(max(edge, start), end) for span in spans for edge in span), end]
    return _joined(
        [
            format_html('<mark class="match">{}</mark>', text[first:last]) if place % 2 else text[first:last]
            for place, (first, last) in enumerate(pairwise(cuts))
            if first < last
        ]
    )


def _joined(pieces: list[str]) -> str:
    return format_html_join("", "{}", ([piece] for piece in pieces))
