"""Values that are the items of one list."""

from collections.abc import Collection, Sequence
from itertools import pairwise

from experiences.blanks import naming
from experiences.blanks.requests import LIST_JOINT, Span
from experiences.blanks.steps import Use
from experiences.blanks.values import Value, Values
from experiences.language.marks import language_of
from experiences.lesson import Blank


def gather_lists(values: Values, uses: Sequence[Use], steps: Sequence[str], taken: Collection[str]) -> None:
    """Values that the request lists, and that each got the same steps, become one blank."""
    places: dict[Value, list[int]] = {value: [] for value in values.found}
    for place, inside in sorted(values.inside.items()):
        for value in dict.fromkeys(value for _, value in inside):
            places[value].append(place)
    for items, span in _listed(values, uses, places):
        items.sort(key=lambda value: places[value])
        rounds = _rounds([[uses[place].step for place in places[value]] for value in items], steps)
        if not rounds:
            continue
        kept = items[0]
        values.repeats.update(*rounds[1:])
        if len(rounds[0]) > len({uses[place].step for place in places[kept]}):
            values.rounds[rounds[0][-1]] = (len(rounds[0]), kept)
        for place in (place for value in items for place in places[value]):
            values.inside[place] = [
                (at, kept if value in items else value) for at, value in values.inside[place]
            ]
        values.found = [value for value in values.found if value is kept or value not in items]
        name = naming.plain_name("items", language_of(values.request.text))
        name = naming.unused_name(name, [*taken, *(value.blank.name for value in values.found)])
        kept.texts = [text for value in items for text in value.texts]
        kept.blank, kept.span = Blank(name=name, example=values.request[span], is_list=True), span


def _listed(
    values: Values, uses: Sequence[Use], places: dict[Value, list[int]]
) -> list[tuple[list[Value], Span]]:
    """Each run of values that only commas and "and" part, and that were used alike, with its place."""

    def treatment(value: Value) -> list[tuple[str, str, str]]:
        return [(uses[p].how, uses[p].field, values.in_use(p, uses[p], lambda _: "")) for p in places[value]]

    runs: list[list[tuple[Span, Value]]] = []
    asked = [(value.span, value) for value in values.found if value.span and places[value]]
    for span, value in sorted(asked, key=lambda pair: pair[0].start):
        is_next = runs and LIST_JOINT.fullmatch(values.request.text, runs[-1][-1][0].end, span.start)
        if not (is_next and treatment(value) == treatment(runs[-1][-1][1])):
            runs.append([])
        runs[-1].append((span, value))
    return [([value for _, value in run], _from_to(run[0][0], run[-1][0])) for run in runs if len(run) > 1]


def _from_to(first: Span, last: Span) -> Span:
    return Span(first.start - (first.mark == "quoted"), last.end + (last.mark == "quoted"))


def _rounds(holding: list[list[int]], steps: Sequence[str]) -> list[range]:
    """The numbers of the steps for each item, if all got the same. `holding` are those that name it."""
    starts = [own[0] for own in holding]
    size, width = starts[1] - starts[0], holding[0][-1] - starts[0] + 1
    if size < width or any(later - earlier != size for earlier, later in pairwise(starts)):
        return []
    # The other steps of a round may follow the item, as Add does, or go before it, as New does.
    for lead in range(size - width + 1):
        rounds = [range(start - lead, start - lead + size) for start in starts]
        if rounds[0][0] >= 1 and rounds[-1][-1] <= len(steps):
            others = {
                tuple(steps[n - 1] for n in own if n not in held)
                for own, held in zip(rounds, holding, strict=True)
            }
            if len(others) == 1:
                return rounds
    return []
