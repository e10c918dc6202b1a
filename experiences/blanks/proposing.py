"""Blanks for a lesson that is already written, found from its own words."""

import re
from collections.abc import Callable, Collection, Sequence

from experiences.blanks.elsewhere import open_the_doubtful
from experiences.blanks.finding import values_in_request
from experiences.blanks.steps import Use, uses_in
from experiences.blanks.texts import IN_BRACES, advice_texts, pruned, repeat_step, rewritten
from experiences.blanks.values import Value, Values
from experiences.language.marks import language_of
from experiences.lesson import Lesson


def find_values(
    request: str,
    uses: Sequence[Use],
    applications: Collection[str],
    *,
    varying: Collection[str] = (),
    other_texts: Collection[str] = (),
    steps: Sequence[str] = (),
) -> Values:
    """`steps` are the run's, in words. No blank gets a name that stands in braces in `other_texts`."""
    taken = {found[1] for text in [request, *other_texts] for found in IN_BRACES.finditer(text)}
    values = values_in_request(request, uses, steps, applications, varying, taken)
    open_the_doubtful(values, uses, applications, taken)
    values.number_in_order()
    return values


def with_blanks(lesson: Lesson) -> Lesson:
    """The lesson itself if it has blanks already, or shows no values."""
    if lesson.blanks:
        return lesson
    uses = list(uses_in(lesson.plan))
    texts = [*lesson.wordings, *advice_texts(lesson)]
    values = find_values(lesson.request, uses, lesson.applications, other_texts=texts, steps=lesson.plan)
    plan = []
    for number, step in enumerate(lesson.plan, 1):
        own = [(place, use) for place, use in enumerate(uses) if use.step == number]
        if number not in values.repeats:
            plan.append(_step(step, own, values, _in_braces) if own else values.in_prose(step, _in_braces))
        if number in values.rounds:
            count, value = values.rounds[number]
            plan.append(repeat_step(count, _in_braces(value), language_of(lesson.request)))
    marked = rewritten(lesson, lambda text: values.in_prose(text, _in_braces))
    return pruned(
        marked.changed(
            request=values.in_request(_in_braces), plan=plan, blanks=[value.blank for value in values.found]
        )
    )


def _in_braces(value: Value) -> str:
    return value.blank.in_braces


def _step(step: str, uses: list[tuple[int, Use]], values: Values, marker: Callable[[Value], str]) -> str:
    """Only what was typed or clicked changes, and not the field's name beside it."""
    for place, use in uses:
        pattern = rf"(?<=['\"“‘`]){re.escape(use.text)}(?=['\"”’`])|(?<= ){re.escape(use.text)}\Z"
        found = list(re.finditer(pattern, step))
        # In Chinese the field comes first.
        if found and (at := found[-1] if use.field and step.startswith("在") else found[0]):
            step = step[: at.start()] + values.in_use(place, use, marker) + step[at.end() :]
    return step
