"""Values that are the items of one list."""

from collections.abc import Collection, Sequence
from itertools import groupby

from experiences.blanks import naming
from experiences.blanks.requests import LIST_JOINT, Span
from experiences.blanks.steps import Use
from experiences.blanks.values import Value, Values
from experiences.language.marks import language_of
from experiences.lesson import Blank


def gather_lists(values: Values, uses: Sequence[Use], taken: Collection[str]) -> None:
    """Values that the request lists, and that each got the same steps, become one blank."""

    def steps_for(value: Value) -> list[int]:
        return sorted(place for place, found in values.inside.items() if any(v is value for _, v in found))

    def treatment(value: Value) -> list[tuple[str, str, str]]:
        places = steps_for(value)
        return [(uses[p].how, uses[p].field, values.in_use(p, uses[p], lambda _: "")) for p in places]

    runs: list[list[Value]] = []
    for value in sorted((v for v in values.found if v.span), key=lambda v: v.span.start if v.span else 0):
        previous = runs[-1][-1] if runs else None
        gap = (previous.span.end, value.span.start) if previous and previous.span and value.span else (0, 0)
        if (
            previous
            and LIST_JOINT.fullmatch(values.request.text, *gap)
            and treatment(value) == treatment(previous)
        ):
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
