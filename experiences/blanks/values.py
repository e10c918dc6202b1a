"""The values of one run, and the places where they stand in its texts."""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from urllib.parse import quote, quote_plus

from experiences.blanks import naming
from experiences.blanks.requests import CJK, Request, Span
from experiences.blanks.steps import Use
from experiences.language.marks import language_of
from experiences.lesson import Blank
from experiences.lib.caches import bounded

_LETTERS = {"upper": r"upper[ -]?case|capital|大写", "lower": r"lower[ -]?case|小写"}
# A shorter value could be anything, so in other texts it counts only in quotes.
SHORTEST = 3
# The items of lists count one by one. Any further values stay fixed text.
MOST_VALUES = 60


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
    # The numbers of the steps that were taken for a list's later items.
    repeats: set[int] = field(default_factory=set)
    # Where each item also got steps that do not hold it: the last step for the first item, and their count.
    rounds: dict[int, tuple[int, Value]] = field(default_factory=dict)

    def in_request(self, marker: Callable[[Value], str]) -> str:
        return _replaced(self.request.text, [(v.span, v) for v in self.found if v.span], marker)

    def in_use(self, place: int, use: Use, marker: Callable[[Value], str]) -> str:
        return _replaced(use.text, self.inside.get(place, []), marker)

    def in_prose(self, text: str, marker: Callable[[Value], str]) -> str:
        return _replaced(text, self.standing_in(text), marker)

    def standing_in(self, text: str, *, however_short: bool = False) -> list[tuple[Span, Value]]:
        folded = text.casefold()
        forms = [
            (form, value)
            for value in self.found
            for form in _forms_of(value, self.request)
            if form.casefold()[:3] in folded
        ]
        places: list[tuple[Span, Value]] = []
        for form, value in sorted(forms, key=lambda pair: -len(pair[0])):
            is_long = however_short or len(form) >= SHORTEST or not form.isascii() or _is_code(form)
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


def occurrences(part: str, text: str) -> Iterator[Span]:
    """In any letter case, and never as a piece of a longer word or number."""
    # Compiling the pattern takes milliseconds, and a long run asks about thousands of texts.
    if not part.strip() or _loosely(part) not in _loosely(text):
        return
    pattern = r"\s+".join(map(re.escape, part.split()))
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


def _loosely(text: str) -> str:
    """The same for any two texts that a pattern which ignores case takes to be alike, as with Turkish i's."""
    return "".join(text.casefold().split()).replace("\u0131", "i").replace("\u0307", "")


def _is_code(text: str) -> bool:
    return not text.isdigit() and any(character.isdigit() for character in text)


def _is_asked(case: str, typed: str, request: Request) -> bool:
    return bool(re.search(_LETTERS[case], request.text, re.IGNORECASE)) and typed == getattr(typed, case)()


@bounded(256)
def spellings(text: str) -> list[str]:
    return list(dict.fromkeys([text, quote(text), quote_plus(text)]))


def _forms_of(value: Value, request: Request) -> list[str]:
    whole = [request[value.span]] if value.span else []
    return [form for text in [*whole, *value.texts] for form in spellings(text)]


def _replaced(text: str, places: Sequence[tuple[Span, Value]], marker: Callable[[Value], str]) -> str:
    pieces, position = [], 0
    for span, value in sorted(places, key=lambda pair: pair[0].start):
        if span.start >= position:
            pieces += [text[position : span.start], marker(value)]
            position = span.end
    return "".join([*pieces, text[position:]])
