"""Experiences and plans as plain data. `prompt` turns them into text, and `results` builds on both."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Experience:
    id: int
    revision: int
    kind: Literal["procedure", "pitfall"]
    score: float
    request: str
    app_list: list[str]
    example: dict[str, Any]
    plan: list[str]
    tips: list[str]
    url: str
    # Only when a `ufo_version` was asked for.
    ufo_record: dict[str, Any] | None = None
    # What the request put into the blanks, by name. The texts above hold these values already.
    values: dict[str, str] = field(default_factory=dict)
    # The blanks that it could not fill. Each stands in the texts as {name}.
    open: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class PlanStep:
    text: str
    # Experience ids.
    sources: list[int]
    application: str | None = None


@dataclass(frozen=True)
class Subtask:
    request: str
    application: str | None = None
    # An experience's id.
    source: int | None = None


@dataclass(frozen=True)
class PlanContent:
    """The fields of a `results.Plan`."""

    retrieval_id: int
    steps: list[PlanStep]
    tips: list[str]
    generated_by: str
    reason: str | None = None
    # Whether the steps serve the whole request. None from a server too old to say.
    complete: bool | None = None
    # The parts of the request that no step serves.
    uncovered: list[str] = field(default_factory=list)
    # The blanks that the request could not fill. Each stands in the steps as {name}.
    open: list[str] = field(default_factory=list)
    subtasks: list[Subtask] = field(default_factory=list)
