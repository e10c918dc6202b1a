"""Whether a new run's request is for the task of a lesson that may have blanks."""

from experiences.blanks import Fit, Request, example_wordings
from experiences.lesson import Lesson
from experiences.likeness.requests import same_task


def is_for_task(asked: Request, lesson: Lesson, meaning: float, *, lenient: bool = False) -> bool:
    """`meaning` is the cosine of the two requests. `lenient` is for runs whose actions agree."""
    fit = Fit(asked, lesson)
    if lesson.blanks and fit.is_worth_a_look:
        # Search's own judgement, with a higher bar: a wrong fold hides a draft from its reviewer.
        if fit.difference:
            return False
        if fit.is_sure and not fit.coverage.unserved_parts and (fit.found.is_aligned or lenient):
            return True
    return same_task(asked.text, example_wordings(lesson)[0], meaning, lenient=lenient)
