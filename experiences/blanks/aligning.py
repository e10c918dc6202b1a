"""Values from a request that has a wording's very words, in their order."""

import re
from bisect import bisect_left
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

from experiences.blanks.doubts import doubt
from experiences.blanks.patterns import MOST_SLOTS, Pattern, Slot
from experiences.blanks.requests import CJK, Request, Span
from experiences.language import QUOTED
from experiences.lib.caches import bounded

# These bound the search, so that its time grows only with the length of the request.
READINGS_KEPT = 6
PLACES_TRIED = 8
# Two readings this close are equally good, and a value on which they differ is left open.
TIE = 0.02

_QUOTE_MARKS = "\"'“”‘’「」『』《》【】`"
_LETTER = re.compile(rf"[^\W{CJK}]")
_SEVERAL_QUOTES = re.compile(rf"[{_QUOTE_MARKS}](?:,|,? and|、|和) ?[{_QUOTE_MARKS}]")


@dataclass(frozen=True)
class Reading:
    """Where each slot's value stands in the request. None where it could not be told."""

    doubt: float = 0.0
    spans: tuple[Span | None, ...] = ()

    def agreed_with(self, rivals: Sequence["Reading"], margin: float) -> "Reading":
        close = [rival for rival in rivals if rival.doubt - self.doubt < margin]
        spans = [
            span if all(rival.spans[place] in (span, None) for rival in close) else None
            for place, span in enumerate(self.spans)
        ]
        return Reading(self.doubt, tuple(spans))


def align(
    asked: Request, pattern: Pattern, slots: Sequence[Slot], clicked: Collection[str]
) -> Reading | None:
    """None unless all that is not a slot is the same in both, and every value is believable."""
    if len(slots) > MOST_SLOTS:
        return None
    stretches = _stretches(pattern, tuple(slot.span for slot in slots))
    spelt, letters = asked.spelling
    needles = ["".join(letters.get(key, "\0") for key in stretch.keys) for stretch in stretches]
    if not slots:
        return Reading() if spelt == needles[0] else None
    if not (spelt.startswith(needles[0]) and spelt.endswith(needles[-1])):
        return None

    # The more fixed words agree, the odder a value may be.
    allowed = min(0.45 + 0.15 * pattern.word_count, 1.7)
    readings = [(Reading(), asked.tokens[len(needles[0]) - 1].end if needles[0] else asked.start)]
    for place, (slot, (before, after)) in enumerate(zip(slots, pairwise(stretches), strict=True), 1):
        is_last, longer = place == len(slots), []
        is_clicked = slot.blank is not None and slot.blank.name in clicked
        for reading, start in readings:
            for end, following in islice(
                _ends(asked, spelt, needles[place], after, start, is_last), PLACES_TRIED
            ):
                span = _value(asked, Span(start, end), slot, before, after, is_last)
                if span is None or not _may_be(asked, span, slot):
                    continue
                against = doubt(asked[span], slot, is_quoted=span.mark == "quoted", is_clicked=is_clicked)
                if against <= allowed:
                    longer.append((Reading(reading.doubt + against, (*reading.spans, span)), following))
        readings = sorted(longer, key=lambda pair: pair[0].doubt)[:READINGS_KEPT]
    found = [reading for reading, _ in readings]
    return found[0].agreed_with(found[1:], TIE) if found else None


class _Stretch:
    """The fixed text between two slots: its words, and the marks before and after them."""

    def __init__(self, fixed: Request, start: int, end: int) -> None:
        first, last = (
            bisect_left(fixed.tokens, edge, key=lambda token: token.start) for edge in (start, end)
        )
        tokens = fixed.tokens[first:last]
        self.keys = [token.key for token in tokens]
        self.opening = fixed.text[start : tokens[0].start if tokens else end]
        self.closing = fixed.text[tokens[-1].end if tokens else start : end]


@bounded(4096, lambda pattern, slots: len(pattern.wording))
def _stretches(pattern: Pattern, slots: tuple[Span, ...]) -> list[_Stretch]:
    fixed = pattern.fixed
    edges = [fixed.start, *(edge for slot in slots for edge in (slot.start, slot.end)), fixed.end]
    return [_Stretch(fixed, start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]


def _ends(
    asked: Request, spelt: str, needle: str, after: _Stretch, start: int, is_last: bool
) -> Iterator[tuple[int, int]]:
    """Each place where a value from `start` may end, with the place where the next one then starts."""
    tokens = asked.tokens
    first = bisect_left(tokens, start, key=lambda token: token.start)
    if is_last and not needle:
        yield asked.end, asked.end
    elif needle:
        place = spelt.find(needle, max(first, len(spelt) - len(needle)) if is_last else first)
        while place >= 0:
            yield tokens[place].start, tokens[place + len(needle) - 1].end
            place = spelt.find(needle, place + 1)
    elif after.opening:
        # Only a comma, a space or the like parts the two slots.
        mark = after.opening.strip(f" {_QUOTE_MARKS}")[:1] or " "
        for found in re.compile(re.escape(mark)).finditer(asked.text, start + 1, asked.end):
            if not asked.is_quoted(found.start()):
                yield found.span()


def _value(
    asked: Request, gap: Span, slot: Slot, before: _Stretch, after: _Stretch, is_last: bool
) -> Span | None:
    """The gap between two runs of fixed words, less the punctuation that belongs to the wording."""
    text, start, end = asked.text, gap.start, gap.end
    if start >= end:
        return None
    # "In" is not the first word of "in-house".
    if before.keys and " " in before.closing and _is_joined(text[start - 1 : start + 2]):
        return None
    if after.keys and " " in after.opening and _is_joined(text[max(end - 2, 0) : end + 1]):
        return None
    opening, closing = ":：,，" + before.closing, after.opening
    if slot.is_quoted:
        opening, closing = (re.sub(f"[{_QUOTE_MARKS}]", "", marks) for marks in (opening, closing))
    stops = ".。?？!！" if is_last and not after.keys else ""
    if slot.blank and slot.blank.is_secret:
        stops = stops[:2]  # Many passwords end in an exclamation mark.
    if not any(mark in closing for mark in stops if text[start:end].rstrip().endswith(mark)):
        closing += "".join(mark for mark in stops if not slot.example.endswith(mark))
    start, end = _trimmed(text, start, end, opening, closing + ",，;；")
    value = text[start:end]
    in_quotes = len(value) > 1 and value[0] in _QUOTE_MARKS and value[-1] in _QUOTE_MARKS
    if QUOTED.fullmatch(value) or (in_quotes and slot.is_quoted and not _SEVERAL_QUOTES.search(value)):
        return Span(start + 1, end - 1, "quoted") if value[1:-1].strip() else None
    return Span(start, end) if value else None


def _is_joined(edge: str) -> bool:
    return (
        len(edge) == 3
        and bool(_LETTER.match(edge[0]) and _LETTER.match(edge[2]))
        and edge[1] not in " \n\t,:"
    )


def _trimmed(text: str, start: int, end: int, opening: str, closing: str) -> tuple[int, int]:
    """Less white space, and less each of these marks at most once."""
    first, last = list(opening), list(closing)
    while start < end and (text[start].isspace() or text[start] in first):
        if text[start] in first:
            first.remove(text[start])
        start += 1
    while start < end and (text[end - 1].isspace() or text[end - 1] in last):
        if text[end - 1] in last:
            last.remove(text[end - 1])
        end -= 1
    return start, end


def _may_be(asked: Request, span: Span, slot: Slot) -> bool:
    if span.mark == "quoted":
        return True
    if slot.blank is None:
        # A constant gives way only to something that looks like a value too.
        inside = asked.marked[bisect_left(asked.marked, span.start, key=lambda mark: mark.start) :][:1]
        is_marked = bool(inside) and (inside[0].start, inside[0].end) == (span.start, span.end)
        return is_marked or asked[span].casefold() == slot.example.casefold()
    if slot.is_quoted and not slot.blank.is_list and QUOTED.search(asked[span]):
        return False
    return not asked.crosses_parts(span) or len(Request(slot.example).parts) > 1
