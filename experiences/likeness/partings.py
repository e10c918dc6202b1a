"""What the successes of a task did and a failed run did not."""

from collections.abc import Sequence
from dataclasses import dataclass

from experiences.lesson import Tip
from experiences.likeness.sketches import Move, Sketch
from experiences.summarizing import language_of
from experiences.summarizing.moves import stems_of
from experiences.summarizing.phrases import say, sentences

# A run that took more steps than this off the plan had some other trouble.
MOST_STRAY_MOVES = 4


@dataclass(frozen=True)
class Parting:
    # The first step of the plan that every success took and the failed run did not.
    missed: Move
    # What the failed run did at that point, if no success did it.
    instead: Move | None
    reason: str

    def as_tip(self, request: str) -> Tip:
        language = language_of(request)
        failed = (
            say(language, "failed_instead", self.instead.text)
            if self.instead
            else say(language, "failed_without")
        )
        reason = say(language, "reason", self.reason) if self.reason else ""
        text = sentences(language, say(language, "needed", self.missed.text), failed, reason)
        return Tip(text=text, step=self.missed.number)


def parting_of(failure: Sketch, plan: Sketch, successes: Sequence[Sketch]) -> Parting | None:
    """None unless the runs point to one step. No tip is better than a false one."""
    taken = [{move.sign for move in success.moves} for success in [plan, *successes]]
    by_all, by_any = set.intersection(*taken), set.union(*taken)
    theirs = {*failure.tried, *(move.sign for move in failure.moves)}
    for place, move in enumerate(plan.moves):
        is_telling = move.names_its_target and not (move.only_points or move.is_incidental)
        if not is_telling or move.sign not in by_all or move.sign in theirs:
            continue
        if any(f"{move.sign}|".startswith(f"{tried}|") for tried in failure.route.failures):
            # The failed run did not leave this step out: it took it, and got an error.
            return None
        rest = _moves_after(plan.moves[place - 1] if place else None, failure)
        ahead = {later.sign for later in plan.moves[place + 1 :]}
        if move.only_leads_on and ahead & theirs:
            # The failed run got to the same place by another way.
            continue
        if rest is None or _strays(rest, ahead):
            return None
        other = next(iter(rest), None)
        # The failed run may have been right to go another way, because it was asked for something else.
        if other and stems_of(other.text) & (
            stems_of(failure.lesson.request) - stems_of(plan.lesson.request)
        ):
            return None
        # A step with a blank may have been right, but for a value that was not recognised.
        is_own = other and other.is_general and not move.has_blank and other.sign not in by_any
        return Parting(move, other if is_own else None, failure.reason)
    return None


def _strays(moves: list[Move], ahead: set[str]) -> bool:
    return len(moves) > MOST_STRAY_MOVES and all(
        move.sign not in ahead for move in moves[: MOST_STRAY_MOVES + 1]
    )


def _moves_after(shared: Move | None, run: Sketch) -> list[Move] | None:
    """None if the run never got as far as `shared`."""
    signs = [move.sign for move in run.moves]
    if shared and shared.sign not in signs:
        return None
    start = signs.index(shared.sign) + 1 if shared else 0
    return [move for move in run.moves[start:] if not move.only_points]
