"""Whether a run has anything to teach."""

import re
from dataclasses import dataclass
from typing import Literal

from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import describe_action, is_answer, only_looks
from experiences.summarizing.episodes import attempts_of, ended_badly, is_cut_off
from experiences.summarizing.text import language_of, short_error

_MACHINE = re.compile(r"network|no printer|rate limit|disk (?:is )?full|网络", re.IGNORECASE)


@dataclass(frozen=True)
class Nothing:
    reason: Literal["cut_off", "machine", "glance", "answer"]
    # A short quote from the log, if there is one.
    detail: str = ""


def nothing_to_learn(episode: EpisodeRecord) -> Nothing | None:
    """Why the run should make no draft, or None if it should make one."""
    if is_cut_off(episode):
        return Nothing("cut_off")
    attempts = attempts_of(episode)
    if ended_badly(episode):
        texts = [episode.outcome_reason, *(attempt.error for attempt in attempts[-1:])]
        return next((Nothing("machine", short_error(text)) for text in texts if _MACHINE.search(text)), None)
    actions = [attempt.action for attempt in attempts if not is_answer(attempt.action)]
    if not actions:
        return Nothing("answer")
    if len(actions) == 1 and only_looks(actions[0]):
        return Nothing("glance", describe_action(actions[0], language_of(episode.request)))
    return None
