"""What the server answers. Fields that a newer server adds are ignored."""

from collections.abc import Iterator
from dataclasses import dataclass, fields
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


@dataclass(frozen=True)
class Plan:
    retrieval_id: int
    steps: list[PlanStep]
    tips: list[str]
    generated_by: str
    reason: str | None = None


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


def build(kind: type[T], data: dict[str, Any], **item_kinds: type) -> T:
    """`item_kinds` says what the items of list fields are."""
    names = [field.name for field in fields(kind)]  # type: ignore[arg-type]
    values = {name: data[name] for name in names if name in data}
    for name, inner in item_kinds.items():
        values[name] = [build(inner, item) for item in data[name]]
    return kind(**values)
