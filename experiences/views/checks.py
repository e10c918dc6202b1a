"""What a reviewer should know about a text before approving it."""

import hashlib
from dataclasses import dataclass, field

from experiences.blanks import notes_of, problems_of, pruned
from experiences.lesson import Lesson
from experiences.ufo.records import example_is_current
from experiences.views.lesson_form import LessonForm


@dataclass(frozen=True)
class Checks:
    lesson: Lesson
    # Why what was typed cannot be saved. While there are any, nothing else is checked.
    faults: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    # Those that the text did not have before the reviewer's edits.
    new_problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    is_example_outdated: bool = False

    @property
    def receipt(self) -> str:
        """The page that warns of the new problems sends this back, as proof that it showed them."""
        return " ".join(hashlib.sha256(problem.encode()).hexdigest()[:12] for problem in self.new_problems)

    def are_seen(self, receipt: str) -> bool:
        return set(self.receipt.split()) <= set(receipt.split())


def checks_of(form: LessonForm) -> Checks:
    if form.faults:
        return Checks(form.shown, faults=form.faults)
    typed = form.text
    lesson = pruned(typed)
    unused = [blank.in_braces for blank in typed.blanks if blank not in lesson.blanks]
    if not (lesson.request and (lesson.plan or lesson.tips)):
        return Checks(lesson)  # Somebody has only begun to write it.
    problems = problems_of(lesson)
    before = problems_of(form.shown) if problems and form.is_edited else problems
    has_example = lesson.kind == "procedure" and lesson.first_step != Lesson(request="").first_step
    return Checks(
        lesson,
        problems=problems,
        new_problems=[problem for problem in problems if problem not in before],
        notes=[*(f"{name} stands nowhere, so saving drops it." for name in unused), *notes_of(lesson)],
        is_example_outdated=has_example and not example_is_current(lesson),
    )
