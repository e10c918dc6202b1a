"""Which of the things that one run typed, chose and clicked come from its request."""

import re
from collections.abc import Collection, Sequence
from difflib import SequenceMatcher

from experiences.blanks.lists import gather_lists
from experiences.blanks.patterns import MOST_SLOTS
from experiences.blanks.requests import Request, Span
from experiences.blanks.steps import Use
from experiences.blanks.telling import clicked_value, may_be_a_value
from experiences.blanks.values import MOST_VALUES, SHORTEST, Value, Values, occurrences, spellings
from experiences.lesson import application_key

_LONGEST_REQUEST = 600
_SHORTEST_REPORT = 300
_HOST = re.compile(r"\bhttps?://[^/\s]+")
_FILE_NAME = re.compile(r".*\w\.[A-Za-z]\w{1,4}")
_DIRECTIONS = {"on", "off", "in", "out", "up", "down", "开", "关", "开启", "关闭", "打开"}


def values_in_request(
    request: str,
    uses: Sequence[Use],
    steps: Sequence[str],
    applications: Collection[str],
    varying: Collection[str],
    taken: Collection[str],
) -> Values:
    """`varying` are texts that other runs of the task show to change. `taken` are names not to use."""
    values = Values(Request(request))
    apps = {application_key(name) for name in applications}
    # A long brief, such as a bug report, names many things in passing. Only what was typed is a value there.
    is_a_brief = len(values.request.without(values.request.quotes)) > _LONGEST_REQUEST
    is_a_brief |= _is_a_report(request) and all(use.how == "passed" for use in uses)
    # The longest first, so that "New York" is not taken out of "New York Times".
    order = sorted(enumerate(uses), key=lambda pair: (pair[1].how == "clicked", -len(pair[1].text)))
    for place, use in order:
        text = use.text.strip()
        if len(values.found) >= MOST_VALUES:
            break
        if is_a_brief and use.how not in ("typed", "chosen"):
            continue
        if not text or application_key(text) in apps or text.casefold() in _DIRECTIONS:
            continue
        whole = Span(use.text.index(text), use.text.index(text) + len(text))
        spans = list(occurrences(text, request))[:MOST_SLOTS] or _near_forms(use, values.request)
        free = [span for span in spans if not any(v.span and span.overlaps(v.span) for v in values.found)]
        free = [_with_mark(span, values.request) for span in free]
        free.sort(key=lambda span: (span.mark != "quoted", not span.mark, _is_joined(span, request)))
        holder = next((v for v in values.found if v.span and any(map(v.span.overlaps, spans))), None)
        if use.how == "clicked":
            # A Send button is no value, even if the word stands in a message that is one.
            if (
                holder
                and _is_all_of(text, holder)
                and (_was_typed_before(holder, place, values, uses) or (holder.span and holder.span.mark))
            ):
                values.inside[place] = [(whole, holder)]
            elif free and (span := clicked_value(free[0], values, apps, varying)):
                shift = whole.start - free[0].start
                inside = whole if span == free[0] else Span(span.start + shift, span.end + shift)
                _take(values, place, use, inside, span, taken)
        elif (span := next((s for s in free if may_be_a_value(s, values)), None)) and not (
            holder and _is_retry(use, holder, values, uses)
        ):
            _take(values, place, use, whole, span, taken)
        elif holder and (_is_all_of(text, holder) or _is_retry(use, holder, values, uses, is_shortened=True)):
            values.inside[place] = [(whole, holder)]
    for place, use in enumerate(uses):
        if place not in values.inside and not is_a_brief:
            _find_inside(values, place, use, apps, taken)
    gather_lists(values, uses, steps, taken)
    return values


def _is_a_report(request: str) -> bool:
    """Code and quotations count here, as in a bug report that is mostly examples."""
    return len(request) > _SHORTEST_REPORT and len(re.findall(r"\n\s*\n", request)) > 1


def _take(values: Values, place: int, use: Use, inside: Span, span: Span, taken: Collection[str]) -> None:
    value = values.add(use.text[inside.start : inside.end], use, span, taken)
    values.inside.setdefault(place, []).append((inside, value))


def _find_inside(values: Values, place: int, use: Use, apps: Collection[str], taken: Collection[str]) -> None:
    """Values inside a formula, a file name, an address, or the name of a row."""
    request = values.request
    host = _HOST.search(use.text)
    # The site is part of the task, so its name in the address is no value.
    fixed = Span(*host.span()) if host else Span(0, 0)
    for mark in values.unused_marks[:MOST_SLOTS] if len(values.found) < MOST_SLOTS else []:
        text = request[mark]
        found = (span for form in spellings(text) for span in occurrences(form, use.text))
        if all(span.overlaps(fixed) and "://" not in text for span in found):
            continue
        if (
            application_key(text) in apps
            or text.casefold() in _DIRECTIONS
            or not may_be_a_value(mark, values)
        ):
            continue
        if use.how == "clicked" and not (len(text) >= SHORTEST and clicked_value(mark, values, apps, ())):
            continue
        is_known_word = mark.mark == "name" and all(
            t.role != "word" for t in request.terms_in(mark.start, mark.end)
        )
        if not is_known_word:
            values.add(text, use, mark, taken)
    places = values.standing_in(use.text, however_short=use.how != "clicked")
    places = [
        (span, value) for span, value in places if not span.overlaps(fixed) or span.start <= fixed.start
    ]
    if use.how == "clicked":
        places = [(span, value) for span, value in places if value.span and _names_a_row(span, value, use)]
        # The rest of a row's name, such as an e-mail's subject, belongs to this run alone.
        if places and _is_a_rows_name(use, places[0], place, values):
            places = [(Span(0, len(use.text)), places[0][1])]
    if places:
        values.inside[place] = places


def _names_a_row(span: Span, value: Value, use: Use) -> bool:
    stands_out = value.span is not None and bool(value.span.mark)
    return (stands_out or " " in value.blank.example) and (span.start == 0 or len(use.text.split()) <= 4)


def _is_a_rows_name(use: Use, found: tuple[Span, Value], place: int, values: Values) -> bool:
    """Whether the control is a row or a suggestion that opens with the value."""
    span, value = found
    was_used = any(other < place and own[0][1] is value for other, own in values.inside.items())
    return span.start == 0 and (was_used or len(use.text[span.end :].split()) > 1)


def _near_forms(use: Use, request: Request) -> list[Span]:
    """The option "Canceled" for "cancelled", or a search for "restaurant" where it says "restaurants"."""
    text = use.text.strip().casefold()
    if use.how == "clicked" or not (text.isascii() and text.isalpha() and len(text) > 4):
        return []
    words = [token for token in request.tokens[:500] if token.key[:4] == text[:4]]
    return [Span(t.start, t.end) for t in words if SequenceMatcher(None, t.key, text).ratio() >= 0.88]


def _was_typed_before(value: Value, place: int, values: Values, uses: Sequence[Use]) -> bool:
    return any(
        p < place and uses[p].how != "clicked" and found[0][1] is value for p, found in values.inside.items()
    )


def _is_all_of(text: str, value: Value) -> bool:
    return text.casefold() in map(str.casefold, value.texts)


def _is_retry(
    use: Use, holder: Value, values: Values, uses: Sequence[Use], *, is_shortened: bool = False
) -> bool:
    """The same text in the same field is one value. So is a piece of it, as in a second search."""
    earlier = (uses[place] for place, found in values.inside.items() if found[0][1] is holder)
    if is_shortened:
        return any(other.field == use.field for other in earlier)
    return any(use.field and (other.text, other.field) == (use.text, use.field) for other in earlier)


def _with_mark(span: Span, request: Request) -> Span:
    if _FILE_NAME.fullmatch(request[span]) and not request.is_quoted(span.start):
        return Span(span.start, span.end, "code")
    marks = (mark for mark in request.marked if mark.start <= span.start and span.end <= mark.end)
    mark = next(marks, Span(0, 0))
    is_part_of_a_quote = mark.mark == "quoted" and (mark.start, mark.end) != (span.start, span.end)
    return Span(span.start, span.end, "" if is_part_of_a_quote else mark.mark)


def _is_joined(span: Span, text: str) -> bool:
    return bool(
        re.match(r"[-/.]\w", text[span.end :][:2]) or re.search(r"\w[-/.]\Z", text[: span.start][-2:])
    )
