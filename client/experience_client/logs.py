"""Parts of a UFO log folder. If a task name is reused, UFO appends to its logs and overwrites its images."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from experience_client.results import Outcome, Source

Row = dict[str, Any]
LOGS = ("response", "request", "evaluation")
_VERDICTS: dict[str, Outcome] = {"yes": "success", "true": "success", "no": "failure", "false": "failure"}


@dataclass(frozen=True)
class Mark:
    """How far a folder had got: the size of each log, and the time of its newest image."""

    response: int = 0
    request: int = 0
    evaluation: int = 0
    image_time: int = -1


def mark(folder: Path) -> Mark:
    paths = {name: folder / f"{name}.log" for name in LOGS}
    sizes = {name: path.stat().st_size for name, path in paths.items() if path.is_file()}
    times = [image.stat().st_mtime_ns for image in folder.glob("*.png")]
    return Mark(**sizes, image_time=max(times, default=-1))


@dataclass(frozen=True)
class Stretch:
    """What was written to a folder between two marks."""

    folder: Path
    start: Mark
    end: Mark

    @property
    def is_empty(self) -> bool:
        return self.end.response <= self.start.response

    def span(self, log: str) -> tuple[int, int]:
        return getattr(self.start, log), getattr(self.end, log)

    def rows(self, log: str = "response") -> Iterator[tuple[int, Row]]:
        """Each whole row, with the offset at which it starts."""
        start, end = self.span(log)
        if end <= start:
            return
        with (self.folder / f"{log}.log").open("rb") as file:
            file.seek(start)
            while (offset := file.tell()) < end and (line := file.readline(end - offset)):
                try:
                    row = json.loads(line)
                except (ValueError, RecursionError):
                    continue
                if isinstance(row, dict):
                    yield offset, row

    def first_run(self) -> "Stretch":
        """Cut this at the next run, if any. Only response.log can be split, so that run gets the rest."""
        went_on = False
        for offset, row in self.rows():
            if went_on and _opens_run(row):
                return replace(self, end=replace(self.start, response=offset))
            went_on = went_on or is_host(row) or not _opens_run(row)
        return self

    def request(self) -> str:
        requests = (row.get("Request") or row.get("request") for _, row in self.rows())
        return str(next(filter(None, requests), ""))

    def steps(self) -> int:
        return len({step_number(row) for _, row in self.rows() if not is_host(row)})

    def outcome(self) -> tuple[Outcome, Source]:
        """This follows the server's rule that a final FINISH does not prove success."""
        for _, row in self.rows("evaluation"):
            verdict = _VERDICTS.get(str(row.get("complete")).lower())
            if verdict and row.get("level") != "round":
                return verdict, "model"
        failed = False
        for _, row in self.rows():
            status = str(row.get("Status") or row.get("status")).upper()
            failed = status in ("FAIL", "ERROR") or ("step" in row and "error" in row)
        return "failure" if failed else "unknown", "agent"


def is_host(row: Row) -> bool:
    return "HostAgent" in (row.get("Agent"), row.get("agent_type"))


def step_number(row: Row) -> int | None:
    numbers = (row.get(key) for key in ("Step", "session_step", "step"))
    return next((number for number in numbers if isinstance(number, int)), None)


def _opens_run(row: Row) -> bool:
    return step_number(row) == 0 or (is_host(row) and row.get("round_num") == row.get("round_step") == 0)
