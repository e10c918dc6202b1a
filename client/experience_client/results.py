"""What the server answers. Fields that a newer server adds are ignored."""

from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from typing import Any, Literal, TypedDict, TypeVar

from experience_client import prompt
from experience_client.advice import Experience as Experience
from experience_client.advice import PlanContent
from experience_client.advice import PlanStep as PlanStep
from experience_client.advice import Subtask as Subtask

Outcome = Literal["success", "failure", "unknown"]
Source = Literal["agent", "model", "checker"]
T = TypeVar("T")


@dataclass(frozen=True)
class Retrieval:
    retrieval_id: int
    experiences: list[Experience]
    # Why nothing was found, if `experiences` is empty.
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
class Plan(PlanContent):
    def as_prompt(self) -> str:
        """The steps and tips, and what is left to the agent. Empty when there are neither."""
        return prompt.plan_block(self)


class UploadedEpisode(TypedDict):
    request: str
    steps: int


@dataclass(frozen=True)
class UploadedSession:
    id: int
    request: str
    applications: list[str]
    outcome: Outcome
    episodes: list[UploadedEpisode]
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
    groups: list[str] = field(default_factory=list)
    # If true, the server takes this key's outcomes, but not its sessions.
    retrieve_only: bool = False


def build(kind: type[T], data: dict[str, Any], **item_kinds: type) -> T:
    """`item_kinds` says what the items of list fields are."""
    names = [each.name for each in fields(kind)]  # type: ignore[arg-type]
    values = {name: data[name] for name in names if name in data}
    for name, inner in item_kinds.items():
        if name in data:
            values[name] = [build(inner, item) for item in data[name]]
    return kind(**values)
