"""What an import of sessions did. Commands, pages and the API give it out as JSON."""

from dataclasses import dataclass, field
from typing import TypedDict

from experiences.readers.records import Unreadable


class EpisodeSummary(TypedDict):
    request: str
    steps: int


class SessionSummary(TypedDict):
    id: int
    request: str
    applications: list[str]
    outcome: str
    episodes: list[EpisodeSummary]
    warnings: list[str]


@dataclass
class Report:
    imported: list[SessionSummary] = field(default_factory=list)
    updated: list[SessionSummary] = field(default_factory=list)
    unchanged: list[str] = field(default_factory=list)
    failed: list[Unreadable] = field(default_factory=list)

    def __str__(self) -> str:
        return ", ".join(f"{len(items)} {name}" for name, items in vars(self).items())

    @property
    def all_failed(self) -> bool:
        return bool(self.failed) and not (self.imported or self.updated or self.unchanged)
