"""What a model is told about a task beyond the one run that it sees in full."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from experiences.lesson import Lesson

# The reasons that a model may give for writing no lesson.
Decline = Literal["nothing_new", "machine"]


@dataclass(frozen=True)
class OtherRun:
    """Masked text in the built-in drafter's words, with that run's own values written out."""

    request: str
    outcome: str
    reason: str
    steps: list[str]
    # How many runs went this way.
    count: int = 1


@dataclass(frozen=True)
class TaskContext:
    other_runs: Sequence[OtherRun] = ()
    # The nearest approved lesson.
    approved: Lesson | None = None
    # Whether that lesson is for this very task, so that the reply's tips are added to it.
    is_same_task: bool = False
    # A person asked for this draft, so the model may not decline.
    must_draft: bool = False

    @property
    def adds_to_approved(self) -> bool:
        return self.approved is not None and self.is_same_task


LONE_RUN = TaskContext()
