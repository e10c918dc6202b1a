"""What the server answers. Fields that a newer server adds are ignored."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypeVar

from experience_client import prompt

Outcome = Literal["success", "failure", "unknown"]
Source = Literal["agent", "model", "checker"]
T = TypeVar("T")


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
class Retrieval:
    retrieval_id: int
    experiences: list[Experience]
    # Why there are none.
    reason: str | None = None

    def __iter__(self) -> Iterator[Experience]:
        return iter(self.experiences)

    def __len__(self) -> int:
        return len(self.experiences)

    def __getitem__(self, index: int) -> Experience:
        return self.experiences[index]

    def as_prompt(self, max_characters: int = 2000) -> str:
        """The best procedure, pitfalls as warnings, then other procedures. Empty when none fits whole."""
        return prompt.block(self.experiences, max_characters)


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
class Plan:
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

    def as_prompt(self) -> str:
        """The steps and tips, and what is left to the agent. Empty when there are neither."""
        return prompt.plan_block(self)


@dataclass(frozen=True)
class UploadedSession:
    id: int
    request: str
    applications: list[str]
    outcome: Outcome
    episodes: list[dict[str, Any]]
    warnings: list[str]


@dataclass(frozen=True)
class Failure:
    path: str
    reason: str


@dataclass(frozen=True)
class UploadReport:
    imported: list[UploadedSession]
    updated: list[UploadedSession]
    unchanged: list[str]
    failed: list[Failure]


@dataclass(frozen=True)
class StandingOutcome:
    outcome: Outcome


@dataclass(frozen=True)
class Status:
    # The key's name.
    key: str
    rag_experience: bool
    top_k: int
    save_experience: str
    approved: int
    library_version: int
    search_ready: bool
    # An older server ignores `built_in` and asks its language model.
    built_in_plans: bool = False


def build(kind: type[T], data: dict[str, Any], **item_kinds: type) -> T:
    """`item_kinds` says what the items of list fields are."""
    names = [each.name for each in fields(kind)]  # type: ignore[arg-type]
    values = {name: data[name] for name in names if name in data}
    for name, inner in item_kinds.items():
        if name in data:
            values[name] = [build(inner, item) for item in data[name]]
    return kind(**values)
