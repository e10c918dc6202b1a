"""Which of the things that one run typed, chose and clicked are values, and not part of the task."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from itertools import groupby
from urllib.parse import quote, quote_plus

from experiences.blanks import naming
from experiences.blanks.patterns import MOST_SLOTS
from experiences.blanks.requests import CJK, LIST_JOINT, Request, Span
from experiences.blanks.steps import Use
from experiences.language import Term, terms_of
from experiences.language.marks import language_of
from experiences.lesson import Blank, application_key

_DIRECTIONS = {"on", "off", "in", "out", "up", "down", "开", "关", "开启", "关闭", "打开"}
# After one of these, a name is the one that happened to be wanted. After "turn on" or "insert" it is the task.
_PICKING = frozenset(
    term.concept for term in terms_of("Select it. Click it. Tick it. Go to it. Switch to it.")
)
_LETTERS = {"upper": r"upper[ -]?case|capital|大写", "lower": r"lower[ -]?case|小写"}
# A shorter value could be anything, so in other texts it counts only in quotes.
_SHORTEST = 3


@dataclass(eq=False)
class Value:
    blank: Blank
    # Where it stands in the request. None for one that came from elsewhere.
    span: Span | None
    # A list has one for each item.
    texts: list[str]


@dataclass
class Values:
    """The values of one run, and where they stand. `marker` gives what to put in a value's place."""

    request: Request
    found: list[Value] = field(default_factory=list)
    # For a use, by its place among the uses: each stretch of its text that is a value.
    inside: dict[int, list[tuple[Span, Value]]] = field(default_factory=dict)
    # The uses that repeat a list's steps for its later items.
    repeats: set[int] = field(default_factory=set)

    def in_request(self, marker: Callable[[Value], str]) -> str:
        return _replaced(self.request.text, [(v.span, v) for v in self.found if v.span], marker)

    def in_use(self, place: int, use: Use, marker: Callable[[Value], str]) -> str:
        return _replaced(use.text, self.inside.get(place, []), marker)

    def in_prose(self, text: str, marker: Callable[[Value], str]) -> str:
        return _replaced(text, self.standing_in(text), marker)

    def standing_in(self, text: str, *, however_short: bool = False) -> list[tuple[Span, Value]]:
        forms = [(form, value) for value in self.found for form in _forms_of(value, self.request)]
        places: list[tuple[Span, Value]] = []
        for form, value in sorted(forms, key=lambda pair: -len(pair[0])):
            is_long = however_short or len(form) >= _SHORTEST or not form.isascii() or _is_code(form)
            for span in occurrences(form, text):
                in_quotes = bool(
                    re.fullmatch("['\"“‘].*['\"”’]", text[max(span.start - 1, 0) : span.end + 1])
                )
                if (is_long or in_quotes) and not any(span.overlaps(other) for other, _ in places[:200]):
                    places.append((span, value))
        return places

    def add(self, text: str, use: Use, span: Span | None, taken: Collection[str], why: str = "") -> Value:
        language = language_of(self.request.text)
        name = naming.name_for(text, use, self.request, span, language)
        example = self.request[span] if span else text
        letters = next((case for case in _LETTERS if span and _is_asked(case, text, self.request)), "")
        blank = Blank.model_validate(
            {
                "name": naming.unused_name(name, [*taken, *(value.blank.name for value in self.found)]),
                "example": example,
                "source": why and naming.source(why, text, language),
                "letters": letters,
            }
        )
        self.found.append(Value(blank, span, list(dict.fromkeys([example, text]))))
        return self.found[-1]

    def number_in_order(self) -> None:
        """So that {name} stands before {name 2} in the request."""
        by_stem: dict[str, list[Value]] = {}
        for value in self.found:
            by_stem.setdefault(value.blank.name.rstrip(" 0123456789"), []).append(value)
        for alike in by_stem.values():
            names = [value.blank.name for value in alike]
            alike.sort(key=lambda value: value.span.start if value.span else len(self.request.text))
            for value, name in zip(alike, names, strict=True):
                value.blank = value.blank.model_copy(update={"name": name})

    @property
    def unused_marks(self) -> list[Span]:
        spans = [value.span for value in self.found if value.span]
        return [mark for mark in self.request.marked if not any(map(mark.overlaps, spans))]


def values_in_request(
    request: str,
    uses: Sequence[Use],
    applications: Collection[str],
    varying: Collection[str],
    taken: Collection[str],
) -> Values:
    """`varying` are texts that other runs of the task show to change. `taken` are names not to use."""
    values = Values(Request(request))
    apps = {application_key(name) for name in applications}
    # The longest first, so that "New York" is not taken out of "New York Times".
    order = sorted(enumerate(uses), key=lambda pair: (pair[1].how == "clicked", -len(pair[1].text)))
    for place, use in order:
        text = use.text.strip()
        if not text or application_key(text) in apps or text.casefold() in _DIRECTIONS:
            continue
        whole = Span(use.text.index(text), use.text.index(text) + len(text))
        spans = list(occurrences(text, request))[:MOST_SLOTS] or _near_forms(use, values.request)
        free = [span for span in spans if not any(v.span and span.overlaps(v.span) for v in values.found)]
        free = [_with_mark(span, values.request) for span in free]
        free.sort(key=lambda span: (span.mark != "quoted", not span.mark, _is_joined(span, request)))
        holder = next((v for v in values.found if v.span and any(map(v.span.overlaps, spans))), None)
        if use.how == "clicked":
            if (holder and _was_typed_before(holder, place, values, uses)) or (
                holder and text in holder.texts and holder.span and holder.span.mark
            ):
                values.inside[place] = [(whole, holder)]
            elif free and (span := _clicked_value(free[0], values, apps, varying)):
                shift = whole.start - free[0].start
                inside = whole if span == free[0] else Span(span.start + shift, span.end + shift)
                _take(values, place, use, inside, span, taken)
        elif (span := next((s for s in free if _is_value(s, values)), None)) and not (
            holder and _is_retry(use, holder, values, uses)
        ):
            _take(values, place, use, whole, span, taken)
        elif holder:
            values.inside[place] = [(whole, holder)]
    for place, use in enumerate(uses):
        if place not in values.inside:
            _find_inside(values, place, use, apps, taken)
    _gather_lists(values, uses, taken)
    return values


def _take(values: Values, place: int, use: Use, inside: Span, span: Span, taken: Collection[str]) -> None:
    if len(values.found) < MOST_SLOTS:
        value = values.add(use.text[inside.start : inside.end], use, span, taken)
        values.inside.setdefault(place, []).append((inside, value))


def _is_value(span: Span, values: Values) -> bool:
    """Not if it is the task's own verb, or leaves no words by which to know the task."""
    request = values.request
    terms = request.terms_in(span.start, span.end)
    opens_a_part = any(
        not _telling(request, part.start, span.start) for part in request.parts if part.overlaps(span)
    )
    is_verb = span.mark != "quoted" and opens_a_part and len(terms) == 1 and terms[0].role == "verb"
    return not is_verb and _words_left(span, values, ()) > 0


def _clicked_value(
    span: Span, values: Values, apps: Collection[str], varying: Collection[str]
) -> Span | None:
    """Most of what is clicked is the way to do the task, so a value must stand out in the request."""
    request = values.request
    if span.mark == "quoted":
        return span
    terms = _telling(request, span.start, span.end)
    # Of "Tab #2", only the number changes.
    number = re.search(r"(?<=[^\W\d])[ #]+(\d+)\Z", request[span])
    if number and terms and terms[0].role == "thing":
        return Span(span.start + number.start(1), span.end, "code")
    if request[span].casefold() in varying:
        return span if _is_value(span, values) else None
    least = 1 if span.mark == "code" else 2
    is_value = _stands_out(span, request) and _is_value(span, values)
    return span if is_value and _words_left(span, values, apps) >= least else None


def _stands_out(span: Span, request: Request) -> bool:
    text, following = request[span], request.text[span.end : span.end + 6]
    is_listed = request.text[max(span.start - 2, 0) : span.start].strip() in (",", "、")
    if span.mark == "code" or following.startswith(("'s", "’s")):
        return True
    terms, before = _telling(request, span.start, span.end), _telling(request, 0, span.start)[-1:]
    gap = request.text[before[0].end : span.start].strip() if before else ""
    is_object = bool(before) and before[0].role in ("verb", "choice") and gap in ("", "a", "an", "the")
    is_unknown = all(term.role == "word" and not term.senses for term in terms)
    if is_listed and not any(term.role == "verb" for term in terms):
        return is_unknown or span.mark == "name"
    if is_object and before[0].concept in _PICKING:
        # "Click Submit" and "press login" name the way, and not a value.
        return is_unknown or (span.mark == "name" and not all(t.senses or t.role == "choice" for t in terms))
    if span.mark == "name":
        # A format such as PDF usually decides which controls there are to click.
        is_the_task = is_object or bool(re.fullmatch("[A-Z]{2,5}", text))
        is_receiver = bool(re.match(" (?:the|my|a|that|this) ", following))
        is_command = gap in ("to", "and", "then") and all(term.senses for term in terms)
        return is_receiver or not (is_the_task or is_command or all(term.role == "choice" for term in terms))
    # Chinese has no capitals. A name there is a stretch of unknown words that is not the verb's object.
    is_chinese = bool(re.fullmatch(f"[{CJK}]{{2,}}", text))
    return is_chinese and is_unknown and (following.startswith(("的", "发")) or not is_object)


def _find_inside(values: Values, place: int, use: Use, apps: Collection[str], taken: Collection[str]) -> None:
    """Values inside a formula, a file name, an address, or the name of a row."""
    request = values.request
    for mark in values.unused_marks[:MOST_SLOTS]:
        text = request[mark]
        if application_key(text) in apps or text.casefold() in _DIRECTIONS or not _is_value(mark, values):
            continue
        if use.how == "clicked" and not (len(text) >= _SHORTEST and _clicked_value(mark, values, apps, ())):
            continue
        is_known_word = mark.mark == "name" and all(
            t.role != "word" for t in request.terms_in(mark.start, mark.end)
        )
        stands = any(next(occurrences(form, use.text), None) for form in _spellings(text))
        if stands and not is_known_word and len(values.found) < MOST_SLOTS:
            values.add(text, use, mark, taken)
    places = values.standing_in(use.text, however_short=use.how != "clicked")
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


def _gather_lists(values: Values, uses: Sequence[Use], taken: Collection[str]) -> None:
    """Values that the request lists, and that each got the same steps, become one blank."""

    def steps_for(value: Value) -> list[int]:
        return sorted(place for place, found in values.inside.items() if any(v is value for _, v in found))

    def treatment(value: Value) -> list[tuple[str, str, str]]:
        places = steps_for(value)
        return [(uses[p].how, uses[p].field, values.in_use(p, uses[p], lambda _: "")) for p in places]

    runs: list[list[Value]] = []
    for value in sorted((v for v in values.found if v.span), key=lambda v: v.span.start if v.span else 0):
        last = runs[-1][-1] if runs else None
        is_next = (
            last
            and last.span
            and value.span
            and LIST_JOINT.fullmatch(values.request.text, last.span.end, value.span.start)
        )
        if last and is_next and treatment(value) == treatment(last):
            runs[-1].append(value)
        else:
            runs.append([value])
    for run in (run for run in runs if len(run) > 1):
        owners = sorted((place, number) for number, value in enumerate(run) for place in steps_for(value))
        steps = sorted({uses[place].step for place, _ in owners})
        first, last = run[0].span, run[-1].span
        is_one_block = len(list(groupby(number for _, number in owners))) == len(run)
        if not (first and last and is_one_block and steps[-1] - steps[0] == len(steps) - 1):
            continue
        span = Span(first.start - (first.mark == "quoted"), last.end + (last.mark == "quoted"))
        kept = run[owners[0][1]]
        values.repeats |= {place for place, number in owners if run[number] is not kept}
        for place, _ in owners:
            values.inside[place] = [
                (at, kept if value in run else value) for at, value in values.inside[place]
            ]
        values.found = [value for value in values.found if value is kept or value not in run]
        name = naming.plain_name("items", language_of(values.request.text))
        name = naming.unused_name(name, [*taken, *(value.blank.name for value in values.found)])
        kept.texts = [text for value in run for text in value.texts]
        kept.blank, kept.span = Blank(name=name, example=values.request[span], is_list=True), span


def occurrences(part: str, text: str) -> Iterator[Span]:
    """In any letter case, and never as a piece of a longer word or number."""
    pattern = r"\s+".join(map(re.escape, part.split()))
    if not pattern:
        return
    letter = rf"[^\W_{CJK}]"
    before = (
        rf"(?<!{letter})(?<!\d[.,])" if part[0].isdigit() else f"(?<!{letter})" * bool(re.match(letter, part))
    )
    after = (
        rf"(?!{letter})(?![.,]\d)"
        if part[-1].isdigit()
        else f"(?!{letter})" * bool(re.match(letter, part[-1]))
    )
    yield from (Span(*found.span()) for found in re.finditer(before + pattern + after, text, re.IGNORECASE))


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


def _is_retry(use: Use, holder: Value, values: Values, uses: Sequence[Use]) -> bool:
    """The same text in the same field is one value, even if the request has it twice."""
    earlier = (uses[place] for place, found in values.inside.items() if found[0][1] is holder)
    return any(use.field and (other.text, other.field) == (use.text, use.field) for other in earlier)


def _with_mark(span: Span, request: Request) -> Span:
    marks = (mark for mark in request.marked if mark.start <= span.start and span.end <= mark.end)
    mark = next(marks, Span(0, 0))
    is_part_of_a_quote = mark.mark == "quoted" and (mark.start, mark.end) != (span.start, span.end)
    return Span(span.start, span.end, "" if is_part_of_a_quote else mark.mark)


def _is_joined(span: Span, text: str) -> bool:
    return bool(
        re.match(r"[-/.]\w", text[span.end :][:2]) or re.search(r"\w[-/.]\Z", text[: span.start][-2:])
    )


def _is_code(text: str) -> bool:
    return not text.isdigit() and any(character.isdigit() for character in text)


def _is_asked(case: str, typed: str, request: Request) -> bool:
    return bool(re.search(_LETTERS[case], request.text, re.IGNORECASE)) and typed == getattr(typed, case)()


def _telling(request: Request, start: int, end: int) -> list[Term]:
    return [term for term in request.terms_in(start, end) if term.role != "filler"]


def _words_left(span: Span, values: Values, apps: Collection[str]) -> int:
    gone = [span, *(value.span for value in values.found if value.span)]
    terms = _telling(values.request, 0, len(values.request.text))
    return sum(
        application_key(term.text) not in apps
        and not any(Span(term.start, term.end).overlaps(s) for s in gone)
        for term in terms
    )


def _spellings(text: str) -> list[str]:
    return list(dict.fromkeys([text, quote(text), quote_plus(text)]))


def _forms_of(value: Value, request: Request) -> list[str]:
    whole = [request[value.span]] if value.span else []
    return [form for text in [*whole, *value.texts] for form in _spellings(text)]


def _replaced(text: str, places: Sequence[tuple[Span, Value]], marker: Callable[[Value], str]) -> str:
    pieces, position = [], 0
    for span, value in sorted(places, key=lambda pair: pair[0].start):
        if span.start >= position:
            pieces += [text[position : span.start], marker(value)]
            position = span.end
    return "".join([*pieces, text[position:]])
