"""One lesson from all the runs of a task."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from experiences import blanks
from experiences.blanks.steps import uses_in
from experiences.lesson import Lesson, Tip
from experiences.likeness.partings import parting_of
from experiences.likeness.routes import Route
from experiences.likeness.sketches import Way, short_hash
from experiences.summarizing.answers import is_question
from experiences.summarizing.moves import stems_of

# Of each kind: tips from failed runs, and tips from other successes.
MOST_LENT = 3
# More than this add little to a search and much to a reviewer's reading.
MOST_WORDINGS = 6


@dataclass(frozen=True)
class Lent:
    """A tip that came from another run than the plan's."""

    tip: Tip
    way: Way
    # What the tip is about. No two tips are about the same.
    signs: list[str]


@dataclass(frozen=True)
class Composition:
    way: Way
    # The text of that way's run, with the lent tips after its own.
    lesson: Lesson
    # Its route. `failures` has the signs of the lent tips too.
    route: Route
    lent: list[Lent]

    @property
    def gist(self) -> str:
        """It changes only when the runs show another plan or another tip."""
        return short_hash([self.route.steps, self.route.failures])


def compose(way: Way, ways: Sequence[Way]) -> Composition:
    """The lesson that has `way` as its plan."""
    lesson, route = way.sketch.lesson, way.sketch.route
    successes = [other for other in ways if other.sketch.shows_a_way]
    lent = []
    if way.sketch.shows_a_way:
        lent = [*_from_failures(way, ways, successes), *_from_successes(way, successes)]
    failures = sorted({*route.failures, *(sign for each in lent for sign in each.signs)})
    lesson = lesson.changed(tips=joined_tips(lesson.tips, [each.tip for each in lent]))
    return Composition(way, lesson, route.model_copy(update={"failures": failures}), lent)


def with_plan_of(lesson: Lesson, draft: Lesson, *, without: Collection[str] = ()) -> Lesson:
    """`lesson` with the plan and the tips of `draft`. Of its own tips, those in `without` go."""
    # The page will show another episode, in which the old tips' step numbers mean nothing.
    lesson = lesson.changed(tips=[Tip(text=text) for text in lesson.tip_texts if text not in without])
    ours = blanks.names_in(lesson.request, lesson.blanks)
    theirs = blanks.names_in(draft.request, draft.blanks)
    if len(set(ours)) == len(set(theirs)) and blanks.is_in_terms_of(lesson, draft, draft.request):
        # The request and the names of its blanks may be a person's work.
        draft = blanks.in_terms_of(lesson, draft)
        kept = lesson.changed(blanks=draft.blanks or lesson.blanks)
    else:
        kept = lesson.changed(
            request=draft.request,
            wordings=with_wordings_of(draft, lesson).wordings,
            tips=tips_from(draft, lesson),
            blanks=draft.blanks,
        )
    tips = joined_tips(kept.tips, draft.tips)
    return blanks.pruned(
        kept.changed(kind=draft.kind, plan=draft.plan, first_step=draft.first_step, tips=tips)
    )


def with_wordings_of(lesson: Lesson, other: Lesson) -> Lesson:
    new = [text for text in wordings_from(lesson, other) if text.casefold() != lesson.request.casefold()]
    room = max(MOST_WORDINGS, len(lesson.wordings))
    return lesson.changed(wordings=list(dict.fromkeys([*lesson.wordings, *new]))[:room])


def wordings_from(lesson: Lesson, other: Lesson) -> list[str]:
    """How `other` is asked for, with `lesson`'s blanks.

    A wording must hold each of those blanks, and its run must have put that value where this plan does.
    Otherwise it would leave a blank open, or fill From with the value for To. Nor may it ask for one
    thing where the plan clicks another.
    """
    needed = set(blanks.names_in(lesson.request, lesson.blanks))
    renamed = blanks.in_terms_of(lesson, other)
    if other.kind != lesson.kind:
        return []
    if other.blanks and not all(_fields_of(name, lesson) <= _fields_of(name, renamed) for name in needed):
        return []
    if _steps_follow_own_words(lesson, renamed) or _steps_follow_own_words(renamed, lesson):
        return []
    return [text for text in renamed.all_wordings if needed <= set(blanks.names_in(text, lesson.blanks))]


def _steps_follow_own_words(lesson: Lesson, other: Lesson) -> bool:
    """Whether `lesson`'s steps depend on something that only its request asks for."""
    asked = _terms(lesson.request) - _terms(" ".join([*other.all_wordings, *other.plan]))
    # A number, such as how many, can change the steps without standing in them.
    if any(map(str.isdigit, asked)) and lesson.plan != other.plan:
        return bool(other.plan)
    return bool(other.plan) and any(asked & _terms(step) for step in lesson.plan)


def _terms(text: str) -> set[str]:
    """The text's words without its blanks, so that "$1,000.00" and "1000" agree."""
    return stems_of(re.sub(r"\{[^{}]*\}|(?<=\d),(?=\d{3})", "", text))


def _fields_of(name: str, lesson: Lesson) -> set[tuple[str, str]]:
    return {(use.how, use.field) for use in uses_in(lesson.plan) if f"{{{name}}}" in use.text}


def tips_from(lesson: Lesson, other: Lesson) -> list[Tip]:
    """The tips of `other`, with `lesson`'s blanks. One that would name its own run's value is left out."""
    tips = [tip for tip in other.tips if blanks.is_in_terms_of(lesson, other, tip.text)]
    return blanks.in_terms_of(lesson, other.changed(tips=tips)).tips


def joined_tips(ours: Sequence[Tip], theirs: Sequence[Tip]) -> list[Tip]:
    tips = {tip.text.casefold(): tip for tip in reversed([*ours, *theirs])}
    return [tips[text] for text in dict.fromkeys(tip.text.casefold() for tip in [*ours, *theirs])]


def _from_failures(way: Way, ways: Sequence[Way], successes: Sequence[Way]) -> list[Lent]:
    lent: dict[str, Lent] = {}
    sketches = [other.sketch for other in successes]
    # A question mostly fails by its answer, so one success does not show which steps it needs.
    if is_question(way.sketch.lesson.request) and sum(other.count for other in successes) < 2:
        return []
    for other in ways:
        if other.sketch.has_failed and (parting := parting_of(other.sketch, way.sketch, sketches)):
            sign = f"missed|{parting.missed.sign}"
            lent.setdefault(sign, Lent(parting.as_tip(way.sketch.lesson.request), other, [sign]))
    return list(lent.values())[:MOST_LENT]


def _from_successes(way: Way, successes: Sequence[Way]) -> list[Lent]:
    """Their tips about steps that failed. Only a run on much the same route would meet the same trouble."""
    lesson, route = way.sketch.lesson, way.sketch.route
    lent, known = [], set(route.failures)
    for other in successes:
        theirs = other.sketch
        if set(theirs.route.failures) <= known or not route.resembles(theirs.route):
            continue
        known |= set(theirs.route.failures)
        texts = [tip.text for tip in tips_from(lesson, theirs.lesson)]
        lent += [
            Lent(Tip(text=text), other, theirs.route.failures)
            for text in texts
            if text not in lesson.tip_texts
        ]
    return lent[:MOST_LENT]
