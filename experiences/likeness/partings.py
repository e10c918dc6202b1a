"""What the successes of a task did and a failed run did not."""

from collections.abc import Sequence
from dataclasses import dataclass

from experiences.lesson import Tip
from experiences.likeness.sketches import Move, Sketch
from experiences.summarizing import language_of
from experiences.summarizing.phrases import say, sentences

_PHRASES = {
    "needed": ("Do not leave out this step: {}", "不要漏掉这一步：{}"),
    "failed_without": ("A run without it failed", "没有这一步的运行失败了"),
    "failed_instead": ("A run that did this in its place failed: {}", "改用以下操作的运行失败了：{}"),
}


@dataclass(frozen=True)
class Parting:
    # The first step of the plan that every success took and the failed run did not.
    missed: Move
    # What the failed run did at that point, if no success did it.
    instead: Move | None
    reason: str

    def as_tip(self, request: str) -> Tip:
        language = language_of(request)
        zh = language == "zh"
        failed = (
            _PHRASES["failed_instead"][zh].format(self.instead.text)
            if self.instead
            else _PHRASES["failed_without"][zh]
        )
        reason = say(language, "reason", self.reason) if self.reason else ""
        text = sentences(language, _PHRASES["needed"][zh].format(self.missed.text), failed, reason)
        return Tip(text=text, step=self.missed.number)


def parting_of(failure: Sketch, plan: Sketch, successes: Sequence[Sketch]) -> Parting | None:
    """None if the failed run did all that the successes agree on. Its route was then not the cause."""
    taken = [{move.sign for move in success.moves} for success in [plan, *successes]]
    by_all, by_any = set.intersection(*taken), set.union(*taken)
    theirs = [move.sign for move in failure.moves]
    for place, move in enumerate(plan.moves):
        if move.names_its_target and move.sign in by_all and move.sign not in theirs:
            other = _move_after(plan.moves[place - 1] if place else None, failure)
            # A step with a blank may have been right, but for a value that was not recognised.
            is_own = other and other.is_general and not move.has_blank and other.sign not in by_any
            return Parting(move, other if is_own else None, failure.reason)
    return None


def _move_after(shared: Move | None, run: Sketch) -> Move | None:
    if shared is None:
        return next(iter(run.moves), None)
    pairs = zip(run.moves, run.moves[1:], strict=False)
    return next((later for earlier, later in pairs if earlier.sign == shared.sign), None)
