"""Which of an agent's actions are worth telling the next agent."""

from dataclasses import dataclass, replace

from experiences.readers.records import Action, EpisodeRecord
from experiences.summarizing.actions import is_answer, is_aside, is_glance, is_report, is_wait
from experiences.summarizing.answers import as_report, before_the_answer, is_question
from experiences.summarizing.detours import without_detours, without_loops, without_vain_search
from experiences.summarizing.episodes import Attempt, attempts_of, is_infeasible, kind_of
from experiences.summarizing.paging import without_paging
from experiences.summarizing.second_tries import (
    without_idle_pointing,
    without_retyping,
    without_reverted_files,
    without_undone,
)
from experiences.summarizing.struggles import without_struggles
from experiences.summarizing.tools import ToolUse, tool_use

# A longer route is condensed, if it is mostly shell, file and web tools.
SHORT_ROUTE = 12


@dataclass
class Needless(Action):
    """An action that was found to be off the route before marks hid what it typed."""


def route_of(episode: EpisodeRecord) -> list[Attempt]:
    """The attempts that a plan is made from. For a failed run, they are what it tried.

    A question's route ends with a step that reads the result, and holds nothing of this run's answer.
    """
    if is_infeasible(episode):
        return []
    route = [as_report(each) if is_report(each.action) else each for each in condensed(straight_way(episode))]
    answers = [each for each in attempts_of(episode) if is_answer(each.action) and each.worked]
    is_due = not route or (is_question(episode.request) and not is_report(route[-1].action))
    return (
        [*route, as_report(answers[-1])] if answers and is_due and kind_of(episode) == "procedure" else route
    )


def straight_way(episode: EpisodeRecord) -> list[Attempt]:
    """The episode's own attempts, less its answer, notes, detours and second tries."""
    request, is_procedure = episode.request, kind_of(episode) == "procedure"
    route = [
        attempt
        for attempt in without_glances(before_the_answer(attempts_of(episode)))
        if not (attempt.is_own_slip or isinstance(attempt.action, Needless))
        and (attempt.worked or not is_procedure)
    ]
    if is_procedure:
        route = without_struggles(route, episode)
        for shortened in (without_undone, without_reverted_files, without_retyping):
            route = shortened(route, request)
    route = without_detours(without_paging(route, request), request)
    # Notes stay until here, since one shows that a visit had a use.
    route = [attempt for attempt in route if not is_aside(attempt.action)]
    if is_question(request) or not is_procedure:
        route = without_loops(route)
    if is_procedure:
        route = without_vain_search(route, request)
        while len(route) > 1 and is_wait(route[-1].action) and is_wait(route[-2].action):
            route.pop()
        return without_idle_pointing(route)
    route = without_idle_pointing(route)
    # The plan opens with the first step, which is the first action that worked.
    return route[next((index for index, attempt in enumerate(route) if attempt.worked), 0) :]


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
