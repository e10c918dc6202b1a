"""What both drafters take from an episode itself."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from experiences.lesson import Kind
from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.readers.targets import named_option, named_target
from experiences.summarizing.actions import (
    describe_action,
    is_answer,
    is_blind_click,
    is_idle,
    is_refusal,
    only_looks,
    sort_of,
)
from experiences.summarizing.control_names import with_lasting_name
from experiences.summarizing.pointing import with_known_targets
from experiences.summarizing.run_faults import is_slow_page, is_tooling_fault, says_it_was_done
from experiences.summarizing.text import last_sentences, plain_words

# Controls that do something new each time, so a second click is no second try.
STEPPER = re.compile(
    r"\b(?:next|previous|prev|continue|more|zoom|increase|decrease|up|down)\b|下一|上一|继续|更多|放大|缩小|^\W+$",
    re.IGNORECASE,
)
# A name that was taken from the agent's thought describes the control.
_DESCRIBED = re.compile(r" (?:radio|button|checkbox|option|icon|mode|images?|tiles?)$")


@dataclass(frozen=True)
class Attempt:
    # The step's place in the episode, counted from 1.
    number: int
    step: StepRecord
    action: Action
    # What the log says of the screen before and after it. Empty where the log cannot tell screens apart.
    page: str = ""
    page_after: str = ""
    # It was logged as a time-out, but took effect.
    went_through: bool = False

    @property
    def error(self) -> str:
        """A step's error applies to all its actions, unless one has an error of its own."""
        if self.went_through:
            return ""
        return self.action.error or ("" if any(a.error for a in self.step.actions) else self.step.error)

    @property
    def worked(self) -> bool:
        return not self.error and self.step.status != "ERROR"

    @property
    def is_own_slip(self) -> bool:
        """Whether it failed in the agent's own tooling, which says nothing about the task."""
        is_read = only_looks(self.action) and sort_of(self.action) != "tool"
        return not self.worked and (is_read or is_tooling_fault(self.error))

    @property
    def changed_page(self) -> bool:
        return bool(self.page and self.page_after) and self.page != self.page_after

    @cached_property
    def words(self) -> str:
        return describe_action(self.action)


def attempts_of(episode: EpisodeRecord) -> list[Attempt]:
    pages = [f"{step.window}\n{step.observation}".strip() for step in episode.steps]
    pages = [*pages, ""] if len(set(pages)) > 1 else [""] * (len(pages) + 1)
    attempts = [
        Attempt(number, step, action, pages[number - 1], pages[number])
        for number, (step, known) in enumerate(
            zip(episode.steps, with_known_targets(episode.steps), strict=True), 1
        )
        for action in actions_of(known, episode.request)
        if not is_idle(action)
    ]
    return [
        replace(attempt, went_through=True) if _went_through(attempts, index, episode) else attempt
        for index, attempt in enumerate(attempts)
    ]


def _went_through(attempts: list[Attempt], index: int, episode: EpisodeRecord) -> bool:
    """A click that starts a slow page often times out after it has worked. What came next tells."""
    attempt = attempts[index]
    if attempt.worked or sort_of(attempt.action) not in ("click", "press") or not is_slow_page(attempt.error):
        return False
    if says_it_was_done(attempt.error):
        return True
    if index + 1 == len(attempts):
        return episode.outcome == "success" or attempt.changed_page
    following, control = attempts[index + 1], attempt.action.control
    if following.words == attempt.words:
        return not following.worked and (attempt.changed_page or bool(STEPPER.search(control)))
    # An agent that cannot click a box clicks its label.
    if sort_of(following.action) == "click" and control.startswith(f"{following.action.control} "):
        return not _DESCRIBED.search(control)
    if attempt.changed_page or is_answer(following.action):
        return True
    is_named = sort_of(attempt.action) == "press" or (bool(control) and not _DESCRIBED.search(control))
    was_tried_before = index > 0 and attempts[index - 1].words == attempt.words
    return is_named and (bool(STEPPER.search(control)) or not was_tried_before)


def actions_of(step: StepRecord, request: str = "") -> list[Action]:
    """The actions that were taken. A step's only click at a point is named by the step's thought."""
    actions = [with_lasting_name(action, request) for action in step.actions if not action.skipped]
    if sum(map(is_blind_click, actions)) != 1 or any(action.control for action in actions):
        return actions
    target = named_target(step.thought) or named_option(step.thought)
    return [replace(each, control=target) if target and is_blind_click(each) else each for each in actions]


def ended_badly(episode: EpisodeRecord) -> bool:
    return episode.outcome == "failure" or (episode.outcome == "unknown" and gave_up(episode))


def gave_up(episode: EpisodeRecord) -> bool:
    """Whether the agent knew that it had not done the task."""
    return _last_step(episode).status in ("FAIL", "ERROR") or _refusal(episode) is not None


def is_cut_off(episode: EpisodeRecord) -> bool:
    """Whether the log stops where the agent meant to go on, and nobody has said how the run ended."""
    last = _last_step(episode)
    has_ended = last.status in ("", "FINISH", "FAIL", "ERROR") or any(map(is_answer, last.actions))
    return episode.outcome == "unknown" and not has_ended


def is_infeasible(episode: EpisodeRecord) -> bool:
    """Whether the agent said that the task cannot be done, and that counted as a success."""
    stopped = _last_step(episode).status == "FAIL" and episode.outcome_source == "checker"
    return episode.outcome == "success" and (stopped or _refusal(episode) is not None)


def verdict_reason(episode: EpisodeRecord) -> str:
    """Why the run failed, in a judge's words, or else in the agent's if it knew that it had failed."""
    if not ended_badly(episode):
        return ""
    last = _last_step(episode)
    is_claim = not gave_up(episode) and episode.outcome_reason.strip() == last.comment.strip()
    return ("" if is_claim else plain_words(episode.outcome_reason)) or admitted_reason(episode)


def admitted_reason(episode: EpisodeRecord) -> str:
    """Why the agent gave up, in its own words."""
    last = _last_step(episode)
    if refusal := _refusal(episode):
        step, action = refusal
        given = next((value for value in action.arguments.values() if isinstance(value, str)), "")
        return plain_words(given or last_sentences(step.thought, 2))
    if last.status == "FAIL" and not last.actions:
        return plain_words(last.comment or last_sentences(last.thought, 2))
    return plain_words(last.comment) if gave_up(episode) else ""


def kind_of(episode: EpisodeRecord) -> Kind:
    attempts = [attempt for attempt in attempts_of(episode) if not attempt.is_own_slip]
    nothing_worked = bool(attempts) and not any(attempt.worked for attempt in attempts)
    is_warning = ended_badly(episode) or is_cut_off(episode) or is_infeasible(episode)
    return "pitfall" if is_warning or nothing_worked else "procedure"


def other_wordings(episode: EpisodeRecord) -> list[str]:
    """Old UFO versions ask by the round's request, not by the subtask."""
    return [episode.round_request] if episode.round_request.strip() != episode.request.strip() else []


def _last_step(episode: EpisodeRecord) -> StepRecord:
    return episode.steps[-1] if episode.steps else StepRecord()


def _refusal(episode: EpisodeRecord) -> tuple[StepRecord, Action] | None:
    """Some agents log one more step after their last word."""
    ending = [(step, action) for step in episode.steps[-2:] for action in step.actions]
    return next(((step, action) for step, action in ending if is_refusal(action)), None)
