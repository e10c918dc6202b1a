"""The stretches of a request that could be values."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from experiences.blanks.patterns import Slot
from experiences.blanks.requests import LIST_JOINT, Request, Span
from experiences.language import Term

# This bounds the search, so that its time grows only with the length of the request.
MOST_CANDIDATES = 40
_CHINESE_EDGES = frozenset("的给为成到至把将是从和在叫用里发写")
# What follows one of these is a message, though it has no quotes.
_SAYS = re.compile(
    r"(?:\b(?:saying|(?:that )?says?|(?:text|message|words):)|: |：|内容[是为]|说)[:：，]? ?(?=\w)"
)


def candidates_in(asked: Request, known: frozenset[str], slots: Sequence[Slot]) -> list[Span]:
    marked = asked.marked[:MOST_CANDIDATES]
    spans = {(span.start, span.end): span for span in marked}
    for span in _free_runs(asked, known):
        if len(spans) < 2 * MOST_CANDIDATES and not asked.crosses_parts(span):
            spans.setdefault((span.start, span.end), span)
    for number in (span for span in marked if asked[span].isdigit() and goes_on(asked, span)):
        end = asked.terms_in(number.end, number.end + 2)[0].end
        if any(re.fullmatch(r"\d+ ?[^\W\d]+", slot.example) for slot in slots):
            spans[number.start, end] = Span(number.start, end, "code")
    said = _SAYS.search(asked.text, asked.start, asked.end)
    if (
        said
        and not asked.is_quoted(said.start())
        and not any(quote.end > said.start() for quote in asked.quotes)
    ):
        spans[said.end(), asked.end] = Span(said.end(), asked.end, "said")
    if any(slot.blank and slot.blank.is_list for slot in slots):
        for whole in _lists(asked, marked):
            spans = {edges: span for edges, span in spans.items() if not span.overlaps(whole)}
            spans[whole.start, whole.end] = whole
    return list(spans.values())


def goes_on(asked: Request, span: Span) -> bool:
    """Whether an unknown word follows, as in "Launch prep" or "5 minutes", and may belong to the value."""
    following = asked.terms_in(span.end, span.end + 2)
    return any(
        term.role in ("word", "thing") and not term.after_pause and not term.is_quoted for term in following
    )


def _free_runs(asked: Request, known: frozenset[str]) -> Iterator[Span]:
    """The longest stretches that hold no word of the lesson's wordings, less small words at their edges."""

    def is_free(term: Term) -> bool:
        is_fixed = term.role != "filler" and term.concept in known and not _may_be_in_a_name(term)
        return not (is_fixed or asked.is_quoted(term.start))

    for part in asked.parts[:MOST_CANDIDATES]:
        for free, run in groupby(asked.terms_in(part.start, part.end), is_free):
            terms = list(run) if free else []
            pieces = [list(piece) for is_cut, piece in groupby(terms, may_end_a_value) if not is_cut]
            for piece in [terms, *pieces]:
                telling = [term for term in piece if term.role != "filler" or _may_be_in_a_name(term)]
                if telling and (telling[0].role != "verb" or _may_be_in_a_name(telling[0])):
                    yield _widened(asked, Span(telling[0].start, telling[-1].end))


def may_end_a_value(term: Term) -> bool:
    """In "from ann to bob" there are two values, and in "the road to Rome" one. Both readings are tried."""
    is_chinese_verb = bool(term.senses) and term.role != "thing" and not term.text.isascii()
    is_joint = term.role == "filler" and (term.concept != "of" or not term.text.isascii())
    is_edge = term.text[:1] in _CHINESE_EDGES and (
        len(term.text) == 1 or (term.role != "thing" and term.text[0] in "发写")
    )
    return (term.role == "verb" or is_chinese_verb or is_joint or is_edge) and not _may_be_in_a_name(term)


def _may_be_in_a_name(term: Term) -> bool:
    """Most Chinese characters are words by themselves too, so only a few show where a value ends."""
    return len(term.text) == 1 and not term.text.isascii() and term.text not in _CHINESE_EDGES


def _widened(asked: Request, span: Span) -> Span:
    """A run never cuts an address or a name in two."""
    touched = [
        mark for mark in asked.marked[:MOST_CANDIDATES] if mark.overlaps(span) and mark.mark != "quoted"
    ]
    return Span(min(each.start for each in [span, *touched]), max(each.end for each in [span, *touched]))


def _lists(asked: Request, marked: Sequence[Span]) -> Iterator[Span]:
    runs: list[list[Span]] = []
    for span in marked:
        if runs and LIST_JOINT.fullmatch(asked.text, runs[-1][-1].end, span.start):
            runs[-1].append(span)
        else:
            runs.append([span])
    for first, *_, last in (run for run in runs if len(run) > 1):
        yield Span(first.start - (first.mark == "quoted"), last.end + (last.mark == "quoted"), "list")
