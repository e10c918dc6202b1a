"""The lines of data that a model drafts from: one run in full, and what else is known of its task."""

from collections.abc import Sequence
from typing import Any

from experiences.lesson import Blank, Lesson
from experiences.readers.records import EpisodeRecord, StepRecord
from experiences.summarizing.actions import describe_action, own_arguments
from experiences.summarizing.episodes import Attempt, attempts_of, ended_badly
from experiences.summarizing.fence import as_data, filled, fitted
from experiences.summarizing.prompt_rules import ending_of
from experiences.summarizing.routes import route_of
from experiences.summarizing.task_context import OtherRun, TaskContext
from experiences.summarizing.text import language_of, short_error, shorten
from experiences.summarizing.tools import tool_use

MOST_OTHER_RUNS = 6
_JUDGES = {"agent": "the agent itself", "model": "a model", "checker": "a checker", "person": "a person"}


def data_lines(episode: EpisodeRecord, blanks: Sequence[Blank], task: TaskContext, budget: int) -> list[str]:
    """Each part has a share of `budget`, and the run's steps get all that the others leave."""
    about = shorten(as_data(_about(episode, blanks, budget)), budget // 4)
    rest = [*_route(episode, budget // 10), *_other_runs(task.other_runs, budget // 4)]
    if task.approved:
        rest.append(shorten(as_data({"ApprovedLesson": _lesson(task.approved, budget // 8)}), budget // 6))
    room = budget - sum(len(line) + 1 for line in [about, *rest])
    return [about, *_step_lines(episode, room, budget // 40), *rest]


def _about(episode: EpisodeRecord, blanks: Sequence[Blank], budget: int) -> dict[str, Any]:
    verdict = _verdict(episode)
    is_part = episode.round_request != episode.request
    return filled(
        {
            "Outcome": ending_of(episode),
            "JudgedBy": _JUDGES.get(episode.outcome_source) if verdict else "",
            "Verdict": shorten(verdict, budget // 40),
            "Request": shorten(episode.request, budget // 8),
            "Applications": episode.applications,
            "Blanks": {blank.in_braces: _blank(blank) for blank in blanks},
            "PartOf": shorten(episode.round_request, budget // 16) if is_part else "",
        }
    )


def _verdict(episode: EpisodeRecord) -> str:
    """Why the run was judged as it was. A claim of success is no reason for a failure."""
    reason = episode.outcome_reason.strip()
    if ending_of(episode) != "failed":
        return reason
    is_agents = any(step.comment.strip() == reason for step in episode.steps[-1:])
    return reason if ended_badly(episode) and not is_agents else ""


def _blank(blank: Blank) -> dict[str, Any]:
    example = "" if blank.is_secret else shorten(blank.example, 200)
    return filled(
        {"ValueInThisRun": example, "IsList": blank.is_list, "Source": blank.source or "the request"}
    )


def _route(episode: EpisodeRecord, room: int) -> list[str]:
    language = language_of(episode.request)
    steps = [f"{each.number}: {describe_action(each.action, language)}" for each in route_of(episode)]
    return [as_data({"Route": fitted(steps, room)})] if steps else []


def _other_runs(runs: Sequence[OtherRun], room: int) -> list[str]:
    """Successes and failures take turns, the commonest first, so that both are shown if there are both."""
    by_count = sorted(runs, key=lambda run: -run.count)
    successes = [run for run in by_count if run.outcome == "success"]
    others = [run for run in by_count if run.outcome != "success"]
    turns = sorted([*enumerate(others), *enumerate(successes)], key=lambda pair: pair[0])
    shown = [run for _, run in turns[: min(MOST_OTHER_RUNS, max(room // 600, 2))]]
    share = room // max(len(shown), 1)
    return [shorten(as_data({"OtherRun": _other_run(run, share)}), share) for run in shown]


def _other_run(run: OtherRun, room: int) -> dict[str, Any]:
    about = filled(
        {
            "Outcome": {"success": "succeeded", "failure": "failed"}.get(run.outcome, "not judged"),
            "Verdict": shorten(run.reason, room // 6),
            "Request": shorten(run.request, room // 5),
            "RunsThatWentThisWay": run.count,
        }
    )
    return about | {"Route": fitted(run.steps, room - len(as_data(about)) - 50)}


def _lesson(lesson: Lesson, room: int) -> dict[str, Any]:
    return filled(
        {
            "Kind": "a way that works" if lesson.kind == "procedure" else "a warning from a failed run",
            "Request": shorten(lesson.request, room // 8),
            "Applications": lesson.applications,
            "Plan": fitted(lesson.plan, room // 2),
            "Tips": fitted(lesson.tip_texts, room // 2),
        }
    )


def _step_lines(episode: EpisodeRecord, room: int, limit: int) -> list[str]:
    """Keeps the first and last steps, then failures with what followed them, then the rest from both ends."""
    steps, last = episode.steps, len(episode.steps) - 1
    attempts: list[list[Attempt]] = [[] for _ in steps]
    for attempt in attempts_of(episode):
        attempts[attempt.number - 1].append(attempt)
    failed = [index for index, step in enumerate(steps) if _failed(step, attempts[index])]
    # The first plan is what the agent set out to do, and the last is what it still meant to do.
    planned = [index for index, step in enumerate(steps) if step.plan]
    with_plan = planned[:1] + planned[-1:]
    from_both_ends = sorted(range(len(steps)), key=lambda index: min(index, last - index))
    wanted = [*from_both_ends[:2], *failed, *(index + 1 for index in failed if index < last), *from_both_ends]
    kept: dict[int, str] = {}
    longest = room // 3
    for index in dict.fromkeys(wanted):
        fields = _step(steps[index], attempts[index], limit, index in with_plan)
        line = shorten(as_data({"Step": index + 1} | fields), longest)
        # Each kept step may also need a line that marks a gap.
        room -= len(line) + 30
        if room < 0:
            break
        kept[index] = line
    lines, previous = [], -1
    for index in sorted(kept):
        if index > previous + 1:
            lines.append(as_data({"StepsLeftOut": index - previous - 1}))
        lines.append(kept[index])
        previous = index
    return lines


def _failed(step: StepRecord, attempts: list[Attempt]) -> bool:
    if not attempts or step.status == "FAIL":
        return step.failed
    return not all(each.worked or each.is_own_slip for each in attempts)


def _step(step: StepRecord, attempts: list[Attempt], limit: int, with_plan: bool) -> dict[str, Any]:
    return filled(
        {
            "Application": step.application,
            "Status": step.status,
            "Error": "" if attempts else short_error(step.error),
            "Actions": [_action(attempt, limit) for attempt in attempts],
            "Observation": shorten(step.observation, limit),
            "Thought": shorten(step.thought, limit),
            "AgentsPlan": fitted(step.plan, limit) if with_plan else [],
            "Comment": shorten(step.comment, limit),
        }
    )


def _action(attempt: Attempt, limit: int) -> dict[str, Any]:
    action = attempt.action
    arguments = {
        key: shorten(str(value), limit) if len(str(value)) > limit else value
        for key, value in own_arguments(action).items()
    }
    use = tool_use(action)
    # The contents of files that were only read would crowd out the steps that changed something.
    result_limit = limit // 10 if use and use.only_looks else limit // 2
    return filled(
        {
            "Function": shorten(action.function, limit),
            "ControlLabel": action.control_label,
            "ControlText": shorten(action.control, limit),
            "Error": "" if attempt.worked else short_error(attempt.error),
            "Args": arguments,
            "Result": "" if action.error else shorten(action.result, max(result_limit, 20)),
        }
    )
