"""Generation C logs no plans with its steps, but each prompt in request.log repeats the one before."""

from dataclasses import dataclass, field

from experiences.readers.jsontext import Row, as_int, as_text, scan_rows
from experiences.readers.records import Limits
from experiences.readers.ufo.outcomes import certain_pairs
from experiences.readers.ufo.rows import read_plan
from experiences.readers.ufo.runs import ENDED, Run


@dataclass
class _Prompts:
    """The prompts of one run."""

    request: str
    # By step number and subtask.
    previous_plans: dict[tuple[int, str], list[str]] = field(default_factory=dict)


def recover_plans(request_log: str, runs: list[Run], limits: Limits) -> None:
    prompted = _prompts_by_run(request_log, limits)
    # A run that stopped before its first row has prompts too, so there may be more prompt lists than runs.
    pairs = certain_pairs(
        len(runs), len(prompted), lambda run, prompts: prompted[prompts].request in ("", runs[run].request)
    )
    for prompts, run in pairs.items():
        for turn in runs[run].app_turns:
            if turn.generation == "C" and turn.number is not None and turn.step.status not in ENDED:
                turn.step.plan = prompted[prompts].previous_plans.get((turn.number + 1, turn.subtask), [])


def _prompts_by_run(request_log: str, limits: Limits) -> list[_Prompts]:
    prompted: list[_Prompts] = []
    last_number = 0
    for row in scan_rows(request_log, _is_prompt_row, limits):
        if not isinstance(row, dict) or (number := as_int(row["step"])) is None:
            continue
        if not prompted or number == 0 or number < last_number:
            prompted.append(_Prompts(as_text(row.get("request"))))
        last_number = number
        if "subtask" in row:
            prompted[-1].previous_plans[number, as_text(row["subtask"])] = read_plan(row.get("plan"))
    return prompted


def _is_prompt_row(row: Row) -> bool:
    return "step" in row and ("prompt" in row or "plan" in row)
