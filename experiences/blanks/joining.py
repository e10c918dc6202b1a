"""Two lessons for one task, whose blanks may have other names, and whose runs may disagree."""

import re
from collections.abc import Mapping
from itertools import islice

from experiences.blanks import naming
from experiences.blanks.filling import find
from experiences.blanks.requests import Request, Span
from experiences.blanks.steps import Use, uses_in
from experiences.blanks.texts import (
    IN_BRACES,
    as_example,
    example_wordings,
    joined,
    names_in,
    pieces_of,
    pruned,
    rewritten,
    turned_back,
)
from experiences.blanks.values import occurrences
from experiences.language.marks import language_of
from experiences.lesson import Blank, Lesson

_STAND_IN = re.compile(rf"{IN_BRACES.pattern}|<[\w-]+>")


def in_terms_of(lesson: Lesson, other: Lesson) -> Lesson:
    """`other` with the names of `lesson`'s blanks. A value that is no blank there is written out."""
    if not other.blanks:
        return other.changed(
            request=as_wording(other.request, lesson),
            wordings=[as_wording(text, lesson) for text in other.wordings],
        )
    names = _counterparts(lesson, other)
    taken, kept = [blank.name for blank in lesson.blanks], []
    for blank in other.blanks:
        if blank.name not in names and blank.source:
            names[blank.name] = naming.unused_name(blank.name, [*taken, *names.values()])
            kept.append(blank.model_copy(update={"name": names[blank.name]}))
    values = {
        blank.name: f"{{{names[blank.name]}}}" if blank.name in names else blank.example
        for blank in other.blanks
    }

    def change(text: str) -> str:
        return IN_BRACES.sub(lambda found: values.get(found[1], found[0]), text)

    return rewritten(other, change).changed(blanks=[*lesson.blanks, *kept])


def is_in_terms_of(lesson: Lesson, other: Lesson, text: str) -> bool:
    """Whether `in_terms_of` would keep every blank of this text of `other` as one of `lesson`'s."""
    names = names_in(text, other.blanks)
    return not names or set(names) <= _counterparts(lesson, other).keys()


def as_wording(request: str, lesson: Lesson) -> str:
    """A request, with the lesson's blanks in place of the values that it holds for them."""
    if not lesson.blanks or names_in(request, lesson.blanks):
        return request
    return _with_blanks_at(request, find(Request(request), lesson).spans)


def without_values(text: str, values: Mapping[str, str]) -> str:
    """With each value's blank wherever that value stands."""
    places: dict[Span, str] = {}
    # A value never counts inside the name of a blank, or of a mask.
    kept = [Span(*found.span()) for found in islice(_STAND_IN.finditer(text), 200)]
    for name, value in sorted(values.items(), key=lambda pair: -len(pair[1])):
        longer = [*kept, *islice(places, 200)]
        places |= {
            span: name
            for span in occurrences(value, text)
            if not any(
                other.overlaps(span) and (other in places or other.end - other.start > len(value))
                for other in longer
            )
        }
    return _with_blanks_at(text, places)


def _with_blanks_at(text: str, places: Mapping[Span, str]) -> str:
    pieces, position = [], 0
    for span in sorted(places, key=lambda span: span.start):
        pieces += [text[position : span.start], f"{{{places[span]}}}"]
        position = max(span.end, position)
    return "".join([*pieces, text[position:]])


def reconciled(lesson: Lesson, other: Lesson) -> Lesson:
    """`lesson`, corrected by what another run of its task shows about the values."""
    names = _counterparts(lesson, other)
    lists = {names.get(blank.name) for blank in other.blanks if blank.is_list}
    blanks = [
        blank.model_copy(update={"is_list": True}) if blank.name in lists else blank
        for blank in lesson.blanks
    ]
    lesson = lesson.changed(blanks=blanks)
    asked = "\n".join(lesson.all_wordings).casefold()
    is_another_request = as_example(lesson).request != as_example(other).request
    for ours, theirs in _pairs(lesson, other, ("typed", "chosen")):
        typed = joined(
            pieces_of(theirs.text, other.blanks, {blank.name: blank.example for blank in other.blanks})
        )
        own = next((blank for blank in lesson.blanks if blank.in_braces == ours.text), None)
        if own and own.source and not own.is_secret and own.example == typed and is_another_request:
            lesson = turned_back(lesson, own)
        elif not names_in(ours.text, lesson.blanks) and ours.text.casefold() != typed.casefold():
            lesson = lesson if ours.text.casefold() in asked else _opened(lesson, ours)
    return pruned(lesson)


def varying(request: str, clicked: list[str], lesson: Lesson) -> set[str]:
    """What this run clicked where the lesson's run, asked in the same words, clicked something else."""
    example = as_example(lesson)
    theirs = {use.text.casefold() for use in uses_in(example.plan) if use.how == "clicked"}
    known, found = example.request.casefold(), set()
    for text in clicked:
        for span in occurrences(text, request):
            before, after = request[: span.start].casefold(), request[span.end :].casefold()
            instead = known[len(before) : len(known) - len(after)]
            is_known_to_vary = instead != text.casefold() or instead in (
                b.example.casefold() for b in lesson.blanks
            )
            if known.startswith(before) and known.endswith(after) and instead in theirs and is_known_to_vary:
                found.add(text.casefold())
    return found


def _counterparts(lesson: Lesson, other: Lesson) -> dict[str, str]:
    """For each blank of `other`, the one of `lesson` in the same place in the request.

    Failing that, it is the one that the same step uses, or that has its name.
    """
    by_place = _by_place_in_request(lesson, other)
    by_steps = {
        theirs: ours for theirs, ours in _by_steps(lesson, other).items() if ours not in by_place.values()
    }
    return by_steps | by_place


def _by_place_in_request(lesson: Lesson, other: Lesson) -> dict[str, str]:
    if not (lesson.blanks and other.blanks):
        return {}
    found = find(Request(example_wordings(other)[0]), lesson).values
    names: dict[str, str] = {}
    for ours, value in found.items():
        same = (b.name for b in other.blanks if not b.source and b.example.casefold() == value.casefold())
        if theirs := next((name for name in same if name not in names), ""):
            names[theirs] = ours
    return names


def _by_steps(lesson: Lesson, other: Lesson) -> dict[str, str]:
    names: dict[str, str] = {}
    used = [[name for step in each.plan for name in names_in(step, each.blanks)] for each in (lesson, other)]
    by_source = [{blank.name: bool(blank.source) for blank in each.blanks} for each in (lesson, other)]
    for is_open in (False, True):
        ours, theirs = (
            [name for name in dict.fromkeys(order) if kinds[name] == is_open]
            for order, kinds in zip(used, by_source, strict=True)
        )
        # With the same fields filled in another order, the names tell more than the order does.
        is_by_order = len(ours) == len(theirs) and set(ours) != set(theirs)
        names |= (
            dict(zip(theirs, ours, strict=True))
            if is_by_order
            else {name: name for name in theirs if name in ours}
        )
    return names


def _pairs(lesson: Lesson, other: Lesson, kinds: tuple[str, ...]) -> list[tuple[Use, Use]]:
    ours, theirs = ([use for use in uses_in(each.plan) if use.how in kinds] for each in (lesson, other))
    pairs = list(zip(ours, theirs, strict=False))
    return pairs if len(ours) == len(theirs) and all(one.field == two.field for one, two in pairs) else []


def _opened(lesson: Lesson, use: Use) -> Lesson:
    language = language_of(lesson.request)
    taken = {found[1] for text in [*lesson.all_wordings, *lesson.plan] for found in IN_BRACES.finditer(text)}
    name = naming.unused_name(naming.name_for(use.text, use, Request(""), None, language), taken)
    blank = Blank(name=name, example=use.text, source=naming.source("varies", use.text, language))

    def change(text: str) -> str:
        for opening, closing in ("''", "“”", '""'):
            text = text.replace(f"{opening}{use.text}{closing}", f"{opening}{blank.in_braces}{closing}")
        return blank.in_braces if text.strip() == use.text else text

    return rewritten(lesson, change).changed(blanks=[*lesson.blanks, blank])
