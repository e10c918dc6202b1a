"""Whether a new run's request is for the task of a lesson that may have blanks."""

from collections.abc import Sequence

from experiences.blanks import Fit, Request, as_wording, example_wordings, names_in, pieces_of
from experiences.blanks.steps import uses_in
from experiences.lesson import Lesson
from experiences.likeness.composing import wordings_from
from experiences.likeness.controls import Controls
from experiences.likeness.requests import are_opposed, same_task
from experiences.likeness.slots import Place
from experiences.likeness.tasks import CONFIRMED, Comparison, Task
from experiences.summarizing.outlines import Source, refusal

WORDINGS_COMPARED = 6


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


def tasks_of(lesson: Lesson, steps: Sequence[str]) -> list[Task]:
    """The lesson's request and its first few wordings. `steps` are those of the route behind it."""
    examples = {blank.name: blank.example for blank in lesson.blanks if blank.example}
    typing = [use.text for use in uses_in(lesson.plan) if use.how == "typed"]
    typed = {name for text in typing for name in names_in(text, lesson.blanks)}
    controls, tasks = Controls(tuple(steps)), []
    for wording in lesson.all_wordings[:WORDINGS_COMPARED]:
        text = ""
        places: list[Place] = []
        for piece in pieces_of(wording, lesson.blanks, examples):
            if piece.blank:
                places.append(
                    (len(text), len(text + piece.text), "typed" if piece.blank in typed else "clicked")
                )
            text += piece.text
        tasks.append(Task(text, tuple(places), controls))
    return tasks


def agreement_with(task: Task, group: Sequence[Task]) -> float:
    """From 0 to 1, by the closest of a group's requests. It is 0 unless the task belongs to the group."""
    if any(task.request == other.request for other in group):
        return 1.0
    comparisons = [Comparison(task, other) for other in group]
    best = max((each.agreement for each in comparisons if each.is_one_task), default=0.0)
    # A vague request must not bring two opposites together.
    is_opposed = best and any(each.agreement >= CONFIRMED and each.are_opposites for each in comparisons)
    return 0.0 if is_opposed else best


def could_be_a_wording(request: str, lesson: Lesson) -> bool:
    """It must hold each blank, or it would leave one open and keep its own run's value."""
    needed = set(names_in(lesson.request, lesson.blanks))
    held = set(names_in(as_wording(request, lesson), lesson.blanks))
    return needed <= held and not are_opposed(request, example_wordings(lesson)[0])


def would_serve(lesson: Lesson, run: Lesson) -> bool:
    """Whether both requests would still get a plan, were the run folded into the lesson."""
    if not all(each.kind == "procedure" and each.plan for each in (lesson, run)):
        return True
    # A shorter route may take the place of the lesson's own.
    return _serves(lesson, run) and (len(run.plan) >= len(lesson.plan) or _serves(run, lesson))


def _serves(lesson: Lesson, other: Lesson) -> bool:
    """The other's request must become one of its wordings, or get its plan without that."""
    if wordings_from(lesson, other):
        return True
    fit = Fit(Request(example_wordings(other)[0]), lesson)
    return not (fit.difference or refusal(Source(0, fit)))
