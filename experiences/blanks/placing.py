"""Values from a request in other words: each is known by its look, and by the words beside it."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from experiences.blanks.aligning import Reading
from experiences.blanks.candidates import MOST_CANDIDATES, candidates_in, goes_on, may_end_a_value
from experiences.blanks.contexts import agreement, context_of, contexts_of
from experiences.blanks.doubts import doubt, kind_of
from experiences.blanks.patterns import MOST_SLOTS, Pattern, Slot
from experiences.blanks.requests import CJK, Request, Span

READINGS_KEPT = 8
# What speaks for a value must come to this much, and beat any other value by the margin.
LEAST_SUPPORT = 0.75
MARGIN = 0.08
IN_ORDER = 0.12
_INDEFINITE = re.compile(r"\ban? \Z")
_DETERMINER = re.compile(r"\b(?:an?|the|this|my) \Z")
_CHINESE_NAME = re.compile(f"[{CJK}]{{2,4}}")


def place(
    asked: Request,
    pattern: Pattern,
    slots: Sequence[Slot],
    others: Sequence[Pattern],
    clicked: Collection[str],
) -> Reading:
    """`others` are the lesson's other wordings, which show more of what may stand beside each blank."""
    if len(slots) > MOST_SLOTS:
        return Reading(spans=(None,) * len(slots))
    known = frozenset().union(*(each.fixed.concepts for each in [pattern, *others]))
    contexts = [contexts_of(slot, pattern, others) for slot in slots]
    sides: dict[object, set[str]] = defaultdict(set)
    for slot, own in zip(slots, contexts, strict=True):
        sides[slot.is_quoted, kind_of(slot.example) == "number", slot.blank is None].add(own[0].side)
    candidates = {span: context_of(asked, span) for span in candidates_in(asked, known, slots)}

    quoted_slots = sum(slot.is_quoted and slot.blank is not None for slot in slots)
    readings = [Reading()]
    for slot, own in zip(slots, contexts, strict=True):
        is_clicked = slot.blank is not None and slot.blank.name in clicked
        # "From" and "to" need only tell apart two values that look alike.
        has_rival = len(sides[slot.is_quoted, kind_of(slot.example) == "number", slot.blank is None]) > 1
        beside = {
            span: max(agreement(context, theirs, has_rival) for theirs in own)
            for span, context in candidates.items()
        }
        support = {
            span: _support(asked, span, slot, is_clicked) + beside[span] - _is_torn_out(asked, span, beside)
            for span in candidates
        }
        if slot.blank and 0 < quoted_slots == len(asked.quotes):
            # Where the wording and the request quote as many things, those go together.
            support = {span: support[span] - (slot.is_quoted != (span.mark == "quoted")) for span in support}
        options = sorted(
            (span for span in support if support[span] >= LEAST_SUPPORT), key=lambda s: -support[s]
        )
        longer = []
        for reading in readings:
            taken = [span for span in reading.spans if span]
            longer.append(Reading(reading.doubt, (*reading.spans, None)))
            for span in options[:READINGS_KEPT]:
                if not any(span.overlaps(other) for other in taken):
                    in_order = _order_of(asked, span, taken)
                    longer.append(Reading(reading.doubt - support[span] - in_order, (*reading.spans, span)))
        readings = sorted(longer, key=lambda reading: reading.doubt)[:READINGS_KEPT]
    best = readings[0].agreed_with(readings[1:], MARGIN)
    spans = (
        span and _whole_password(asked, span, slot) for span, slot in zip(best.spans, slots, strict=True)
    )
    return Reading(best.doubt, tuple(spans))


def _order_of(asked: Request, span: Span, taken: Sequence[Span]) -> float:
    """A value most likely follows those that are taken, and does not pass over several quoted texts."""
    end = max((other.end for other in taken), default=0)
    passed = sum(end < quote.start < span.start for quote in asked.quotes[:MOST_CANDIDATES])
    return -1.0 if taken and passed > 1 else IN_ORDER * (end <= span.start)


def _whole_password(asked: Request, span: Span, slot: Slot) -> Span:
    """Any punctuation may belong to a password, so it runs from one space to the next."""
    if slot.example != "<password>" or span.mark == "quoted":
        return span
    before = re.search(r"[!#-&(-9;<>-~]{0,64}\Z", asked.text[max(span.start - 64, 0) : span.start])
    after = re.match(r"[!-~]{0,64}", asked.text[span.end : span.end + 64])
    assert before and after
    return Span(span.start - len(before[0]), span.end + len(after[0].rstrip(".,")), span.mark)


def _support(asked: Request, span: Span, slot: Slot, is_clicked: bool) -> float:
    """What speaks for the value by its look alone."""
    value, is_quoted = asked[span], span.mark == "quoted"
    if (slot.blank is None and not span.mark) or (
        span.mark == "list" and not (slot.blank and slot.blank.is_list)
    ):
        return -3.0
    if slot.blank is None and value.casefold() == slot.example.casefold():
        return 3.0
    if is_quoted or span.mark == "said":
        is_quoted = is_quoted or slot.is_quoted
        look = 1.3 if slot.is_quoted else 0.9
    elif span.mark == "list":
        look = 1.3
    elif span.mark and " " not in value and kind_of(slot.example) == "text" and goes_on(asked, span):
        look = -0.3
    elif slot.is_quoted and all(term.role != "word" for term in asked.terms_in(span.start, span.end)):
        look = 0.0
    elif slot.is_quoted and span.mark == "name" and kind_of(slot.example) == "text" and " " in slot.example:
        look = -0.5
    elif span.mark and kind_of(value) == kind_of(slot.example):
        look = 0.6 if slot.is_quoted else 0.95
    elif _CHINESE_NAME.fullmatch(value) and kind_of(slot.example) in ("name", "text"):
        look = 0.3
    else:
        look = 0.5 * (bool(span.mark) and kind_of(value) != "number")
    # "The current date" and "a PDF" describe a value, unless the wording has the same word before its blank.
    describing = _INDEFINITE if span.mark else _DETERMINER
    if (
        not is_quoted
        and describing.search(asked.text, max(span.start - 6, 0), span.start)
        and not slot.has_article
    ):
        look -= 3
    terms = () if span.mark else asked.terms_in(span.start, span.end)
    look -= 0.6 * any(may_end_a_value(term) and term.role != "filler" for term in terms[:-1])
    # A blank has the first claim to a value that a constant could take as well.
    return look - doubt(value, slot, is_quoted=is_quoted, is_clicked=is_clicked) - 0.5 * (slot.blank is None)


def _is_torn_out(asked: Request, span: Span, beside: Mapping[Span, float]) -> bool:
    """In "the bus stop near CMU", the name is not the value: the whole phrase stands where the blank does."""
    return span.mark != "quoted" and any(
        whole.start <= span.start
        and span.end <= whole.end
        and fits >= beside[span] + 0.5
        and len(asked.terms_in(whole.start, whole.end)) >= len(asked.terms_in(span.start, span.end)) + 3
        for whole, fits in beside.items()
    )
