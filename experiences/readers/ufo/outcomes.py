"""Reads evaluation.log, gives each verdict to its run, and works out what succeeded."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from experiences.readers.jsontext import Row, as_dict, as_list, as_text, parse_json_text
from experiences.readers.records import EpisodeRecord, Limits, Outcome, ReadError, SessionRecord, StepRecord
from experiences.readers.ufo.runs import ENDED, FAILED, Run

_OUTCOMES: dict[str, Outcome] = {"yes": "success", "true": "success", "no": "failure", "false": "failure"}


@dataclass(frozen=True)
class Verdict:
    outcome: Outcome
    reason: str
    # The first round's request. It is empty in the versions that fail to log it.
    request: str

    def could_be_about(self, run: Run) -> bool:
        if run.is_follower:  # Its verdict names the task, and its rows name only the plan's steps.
            return True
        # Compare only ASCII, as an editor's code page may have turned the rest into question marks.
        named, asked = (re.sub("[^A-Za-z0-9]", "", text) for text in (self.request, run.request))
        damaged = "?" in run.request or "\ufffd" in run.request
        return not self.request or self.request.split() == run.request.split() or (damaged and named == asked)


def is_verdict_row(row: Row) -> bool:
    return "complete" in row


def read_verdicts(rows: list[Row], limits: Limits) -> list[Verdict]:
    return [
        Verdict(
            _OUTCOMES.get(as_text(row["complete"]).lower(), "unknown"),
            as_text(row.get("reason")),
            _first_request(row.get("request"), limits),
        )
        for row in rows
        if row.get("level") != "round"
    ]


def _first_request(value: object, limits: Limits) -> str:
    """The rounds' requests are JSON inside a string."""
    if isinstance(value, str):
        if not re.match(r"\s*\[\s*[{\]]", value):
            return value.strip()
        try:
            value = parse_json_text(value, limits)
        except ReadError:
            return ""
    return next((as_text(request) for item in as_list(value) for request in as_dict(item).values()), "")


def match_verdicts(verdicts: list[Verdict], runs: list[Run]) -> dict[int, Verdict]:
    """Map a run's index to its verdict. A run may have none, so order alone does not tell."""
    verdicts = [verdict for verdict in verdicts if any(map(verdict.could_be_about, runs))]
    if len(runs) == 1 and len({verdict.outcome for verdict in verdicts}) == 1:
        return {0: verdicts[-1]}

    def fits(verdict: int, run: int) -> bool:
        return verdicts[verdict].could_be_about(runs[run])

    def fits_well(verdict: int, run: int) -> bool:
        return fits(verdict, run) and _would_be_judged(runs[run], verdicts[verdict])

    pairs = certain_pairs(len(verdicts), len(runs), fits)
    if len(pairs) < len(verdicts):
        pairs = certain_pairs(len(verdicts), len(runs), fits_well) or pairs
    return {run: verdicts[verdict] for run, verdict in pairs.items()}


def _would_be_judged(run: Run, verdict: Verdict) -> bool:
    status = run.last_step.status
    if run.cut_off or (run.generation == "B" and status == "ERROR"):
        return False
    # Generation C stops without a last row after a bad reply, and is then still judged.
    return status in ENDED or (run.generation == "C" and verdict.outcome != "success")


def certain_pairs(entries: int, runs: int, fits: Callable[[int, int], bool]) -> dict[int, int]:
    """Pair runs with entries, keeping both in order. Only pairs that every such pairing has are given."""

    def deal(entry_order: Sequence[int], run_order: Sequence[int]) -> dict[int, int]:
        remaining = iter(run_order)
        dealt = {}
        for entry in entry_order:
            run = next((run for run in remaining if fits(entry, run)), None)
            if run is None:
                return {}
            dealt[run] = entry
        return dealt

    earliest = deal(range(entries), range(runs))
    latest = deal(range(entries)[::-1], range(runs)[::-1])
    return dict(earliest.items() & latest.items())


def set_outcomes(session: SessionRecord, last_step: StepRecord, verdict: Verdict | None) -> None:
    for episode in session.episodes:
        _take_claim(episode, episode.steps[-1])
    if last_step.status in FAILED:
        _take_claim(session, last_step)
    if not verdict or verdict.outcome == "unknown":
        return
    if verdict.outcome == "success":
        judged = [episode for episode in session.episodes if episode.outcome != "failure"]
    else:
        judged = session.episodes[-1:]
    records: list[SessionRecord | EpisodeRecord] = [session, *judged]
    for record in records:
        record.outcome, record.outcome_source, record.outcome_reason = (
            verdict.outcome,
            "model",
            verdict.reason,
        )


def _take_claim(record: SessionRecord | EpisodeRecord, step: StepRecord) -> None:
    if step.status in ENDED:
        record.outcome = "failure" if step.status in FAILED else "success"
        record.outcome_source = "agent"
        record.outcome_reason = step.error or step.comment
