"""What both drafters take from an episode itself."""

from dataclasses import dataclass, replace

from experiences.lesson import Kind
from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.readers.targets import named_target
from experiences.summarizing.actions import is_blind_click, is_idle
from experiences.summarizing.text import plain_words


@dataclass(frozen=True)
class Attempt:
    # The step's place in the episode, counted from 1.
    number: int
    step: StepRecord
    action: Action

    @property
    def error(self) -> str:
        """A step's error applies to all its actions, unless one has an error of its own."""
        return self.action.error or ("" if any(a.error for a in self.step.actions) else self.step.error)

    @property
    def worked(self) -> bool:
        return not self.error and self.step.status != "ERROR"


def attempts_of(episode: EpisodeRecord) -> list[Attempt]:
    return [
        Attempt(number, step, action)
        for number, step in enumerate(episode.steps, 1)
        for action in actions_of(step)
        if not is_idle(action)
    ]


def actions_of(step: StepRecord) -> list[Action]:
    """The actions that were taken. A step's only click at a point is named by the step's thought."""
    actions = [action for action in step.actions if not action.skipped]
    if sum(map(is_blind_click, actions)) != 1 or any(action.control for action in actions):
        return actions
    target = named_target(step.thought)
    return [replace(action, control=target) if is_blind_click(action) else action for action in actions]


def ended_badly(episode: EpisodeRecord) -> bool:
    gave_up = bool(episode.steps) and episode.steps[-1].status in ("FAIL", "ERROR")
    return episode.outcome == "failure" or (episode.outcome == "unknown" and gave_up)


def is_cut_off(episode: EpisodeRecord) -> bool:
    """Whether the log stops where the agent meant to go on, and nobody has said how the run ended."""
    status = episode.steps[-1].status if episode.steps else ""
    return episode.outcome == "unknown" and status not in ("", "FINISH", "FAIL", "ERROR")


def verdict_reason(episode: EpisodeRecord) -> str:
    """Why the run failed, in a judge's words, or else in the agent's if it knew that it had failed."""
    if not ended_badly(episode):
        return ""
    last = episode.steps[-1] if episode.steps else StepRecord()
    admitted = last.comment if last.status in ("FAIL", "ERROR") else ""
    return plain_words(episode.outcome_reason) or plain_words(admitted)


def kind_of(episode: EpisodeRecord) -> Kind:
    attempts = attempts_of(episode)
    nothing_worked = bool(attempts) and not any(attempt.worked for attempt in attempts)
    return "pitfall" if ended_badly(episode) or nothing_worked else "procedure"


def other_wordings(episode: EpisodeRecord) -> list[str]:
    """Old UFO versions ask by the round's request, not by the subtask."""
    return [episode.round_request] if episode.round_request.strip() != episode.request.strip() else []
