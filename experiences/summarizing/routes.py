"""Which of an agent's actions are worth telling the next agent."""

from dataclasses import replace

from experiences.readers.records import EpisodeRecord
from experiences.summarizing.actions import is_answer, is_aside, is_glance, is_wait
from experiences.summarizing.episodes import Attempt, attempts_of, kind_of
from experiences.summarizing.tools import ToolUse, tool_use

# A longer route is condensed, if it is mostly shell, file and web tools.
SHORT_ROUTE = 12


def route_of(episode: EpisodeRecord) -> list[Attempt]:
    """The attempts that a plan is made from. For a failed run, they are what it tried."""
    attempts = without_glances(attempts_of(episode))
    attempts = [
        each for each in attempts if not (is_answer(each.action) or is_aside(each.action))
    ] or attempts
    worked = [attempt for attempt in attempts if attempt.worked]
    if kind_of(episode) == "procedure":
        return condensed(worked)
    # The plan opens with the first step, which is the first action that worked.
    return condensed(attempts[attempts.index(worked[0]) if worked else 0 :])


def without_glances(attempts: list[Attempt]) -> list[Attempt]:
    """Leaves out screenshots, pointer moves and waits beside other actions, unless nothing else is left."""
    kept = [
        attempt
        for attempt in attempts
        if not attempt.worked
        or not (is_glance(attempt.action) or (is_wait(attempt.action) and len(attempt.step.actions) > 1))
    ]
    return kept or attempts


def condensed(route: list[Attempt]) -> list[Attempt]:
    """Shortens a long run of tool calls by dropping repeats and most reads. Steps on a screen all stay."""
    uses = [tool_use(attempt.action) for attempt in route]
    if len(route) <= SHORT_ROUTE or sum(map(bool, uses)) * 2 < len(route):
        return route
    kept: list[Attempt] = []
    seen: set[ToolUse] = set()
    looks = 0
    for attempt, use in zip(route, uses, strict=True):
        if use:
            use = replace(use, subject="") if use.phrase == "script" else use
            looks += use.only_looks and use not in seen
            if use in seen or (use.only_looks and looks > 2):
                continue
            seen.add(use)
        kept.append(attempt)
    return kept
