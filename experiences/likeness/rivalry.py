"""Whether two lessons compete: one request would get both, and they are not two halves of one advice."""

from collections.abc import Sequence

from experiences.blanks import Fit, Request, example_wordings
from experiences.blanks.requests import Span
from experiences.language import are_opposites
from experiences.lesson import Lesson, application_key
from experiences.likeness.lessons import agreement_with, tasks_of
from experiences.likeness.requests import WORD
from experiences.likeness.routes import Route
from experiences.likeness.slots import Word, telling, words_of
from experiences.summarizing.outlines import Source, refusal

# Two sentences must share this much of their words for one to be the other's denial.
LEAST_SHARED = 0.5
MOST_SENTENCES = 20

# A lesson, and the steps of the run behind it.
Taught = tuple[Lesson, Route | None]


def are_rivals(ours: Taught, theirs: Taught) -> bool:
    return _compete(ours, theirs) and are_one_task(ours, theirs)


def are_one_task(ours: Taught, theirs: Taught) -> bool:
    (first, first_route), (second, second_route) = ours, theirs
    if not _share_an_application(first, second):
        return False
    if first.request.casefold() == second.request.casefold():
        return True
    group = tasks_of(second, second_route.steps if second_route else [])
    tasks = tasks_of(first, first_route.steps if first_route else [])
    return any(agreement_with(task, group) for task in tasks) and _stands_in(first, second)


def warns_against(pitfall: Taught, procedure: Taught) -> bool:
    """Whether what failed in the one is what the other says to do."""
    (warning, tried), (lesson, route) = pitfall, procedure
    if tried and route and tried.steps and tried.steps == route.steps:
        return True
    failed, planned = (
        [" ".join(WORD.findall(step.casefold())) for step in each.plan] for each in (warning, lesson)
    )
    # A run that merely stopped early says nothing against the steps that it did take.
    is_cut_short = bool(tried and tried.failures) and failed == planned[: len(failed)]
    return bool(failed) and (failed == planned or is_cut_short)


def _share_an_application(first: Lesson, second: Lesson) -> bool:
    ours, theirs = (set(map(application_key, lesson.applications)) for lesson in (first, second))
    return bool(ours & theirs) or not (ours and theirs)


def _stands_in(first: Lesson, second: Lesson) -> bool:
    """Whether one of the two could answer the other's request."""
    fits = [Fit(Request(example_wordings(b)[0]), a) for a, b in ((first, second), (second, first))]
    lacking = [_words_it_lacks(fit) for fit in fits]
    # One word for another, with other steps, is most likely a value that has no blank.
    if all(lacking) and first.plan != second.plan:
        return False
    return any(
        not (fit.difference or any(word.sign for word in words) or refusal(Source(0, fit)))
        for fit, words in zip(fits, lacking, strict=True)
    )


def _words_it_lacks(fit: Fit) -> list[Word]:
    """Those of the request that the lesson neither says nor has a blank for, such as A3 beside its A4."""
    own = {word.concept for wording in fit.lesson.all_wordings for word in words_of(wording)}
    filled = fit.found.spans if fit.lesson.blanks else []
    return [
        word
        for word in telling(words_of(fit.asked.text))
        if word.concept not in own and not any(map(Span(word.start, word.end).overlaps, filled))
    ]


def _compete(ours: Taught, theirs: Taught) -> bool:
    """Two procedures always do. A pitfall only adds a warning, unless it contradicts the other."""
    first, second = sorted([ours, theirs], key=lambda taught: taught[0].kind)
    if first[0].kind == "procedure":
        return True
    if second[0].kind == "procedure" and warns_against(first, second):
        return True
    advice = second[0].tip_texts + (second[0].plan if second[0].kind == "procedure" else [])
    return first[0].advice_digest == second[0].advice_digest or _deny(first[0].tip_texts, advice)


def _deny(tips: Sequence[str], advice: Sequence[str]) -> bool:
    return any(
        _shared(tip, said) >= LEAST_SHARED and are_opposites(tip, said)
        for tip in tips[:MOST_SENTENCES]
        for said in advice[:MOST_SENTENCES]
    )


def _shared(first: str, second: str) -> float:
    ours, theirs = (set(WORD.findall(text.casefold())) for text in (first, second))
    return 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)
