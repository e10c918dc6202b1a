"""Whether a run has anything to teach."""

import re
from dataclasses import dataclass
from typing import Literal

from experiences.readers.records import Action, EpisodeRecord
from experiences.summarizing.actions import (
    describe_action,
    is_aside,
    is_glance,
    is_report,
    is_wait,
    only_looks,
)
from experiences.summarizing.answers import before_the_answer
from experiences.summarizing.episodes import (
    admitted_reason,
    attempts_of,
    ended_badly,
    gave_up,
    is_cut_off,
    is_infeasible,
)
from experiences.summarizing.run_faults import is_tooling_fault, machine_fault
from experiences.summarizing.run_tips import has_telling_reason
from experiences.summarizing.text import language_of, one_line, short_error
from experiences.summarizing.tools import tool_use

_ASKS_TO_LOOK = re.compile(r"\bscroll|\btake a screenshot|滚动|截[图屏]", re.IGNORECASE)


@dataclass(frozen=True)
class Nothing:
    reason: Literal["cut_off", "machine", "glance", "answer"]
    # A short quote from the log, if there is one.
    detail: str = ""


def nothing_to_learn(episode: EpisodeRecord) -> Nothing | None:
    """Why the run should make no draft, or None if it should make one."""
    if is_cut_off(episode):
        return Nothing("cut_off")
    if is_infeasible(episode):
        return None
    if fault := _machine_fault(episode):
        return Nothing("machine", fault)
    if gave_up(episode) and has_telling_reason(episode):
        return None
    attempts = before_the_answer(attempts_of(episode))
    actions = [each.action for each in attempts if not (is_aside(each.action) or is_report(each.action))]
    if not actions:
        return Nothing("answer")
    language = language_of(episode.request)
    looks = {describe_action(each, language) for each in actions if not (is_glance(each) or is_wait(each))}
    if len(looks) > 1 or not all(map(_is_plain_look, actions)) or _ASKS_TO_LOOK.match(episode.request):
        return None
    return Nothing("glance", looks.pop() if looks else describe_action(actions[0], language))


def _is_plain_look(action: Action) -> bool:
    """A command with options or a pipe only looks, but knowing it is worth something."""
    use = tool_use(action)
    is_skilled = use is not None and use.phrase == "run" and bool(re.search(r" -|\|", use.subject))
    return only_looks(action) and not is_skilled


def _machine_fault(episode: EpisodeRecord) -> str:
    """What stopped the run, if it was the machine, the network or the agent's own program."""
    attempts = [each for each in before_the_answer(attempts_of(episode)) if not each.is_own_slip]
    acting = [each for each in attempts if not (each.worked and only_looks(each.action))]
    # A fault that the agent got past is not why it failed.
    last_error = acting[-1].error if acting else ""
    if not ended_badly(episode) and (episode.outcome == "success" or not last_error):
        return ""
    last_steps = episode.steps[-1:]
    reasons = [episode.outcome_reason, admitted_reason(episode), last_error, *(s.error for s in last_steps)]
    for text in reasons:
        # A request may be about a full disk, and then so is its verdict.
        if (words := machine_fault(text)) and words.casefold() not in episode.request.casefold():
            return one_line(next(line for line in text.splitlines() if words in line), 200)
    for step in last_steps:
        acted = any(action.error and not only_looks(action) for action in step.actions)
        if (step.status == "ERROR" and not acted) or (is_tooling_fault(step.error) and not step.actions):
            errors = [step.error, *(action.error for action in step.actions)]
            return short_error(next(filter(None, errors), "The agent stopped with an error."))
    return ""
