"""The product as the plan benchmarks use it: sessions in, every draft approved unedited, plans out."""

import io
import json
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

from benchmarks import scratch

PRODUCT, BASELINE = SYSTEMS = "Experience Base", "Nearest lesson, unchanged"
REVIEWER = "benchmark"

Session = dict[str, Any]


@dataclass(frozen=True)
class Plan:
    steps: list[str] = field(default_factory=list)
    complete: bool = True
    open: list[str] = field(default_factory=list)
    uncovered: list[str] = field(default_factory=list)
    # The experiences that the steps come from, and why there are no steps.
    sources: list[int] = field(default_factory=list)
    reason: str = ""

    @property
    def can_be_followed(self) -> bool:
        return bool(self.steps) and self.complete and not self.open


def start() -> None:
    scratch.set_up(RAG_EXPERIENCE="true", SAVE_EXPERIENCE="always")


class Library:
    """It replaces the one before it, since a process has one database."""

    def __init__(self, sessions: Iterable[Session]) -> None:
        from django.test import Client

        from experiences.models import Episode, Experience
        from experiences.services import accounts, worker

        scratch.empty()
        accounts.add_user(REVIEWER, "reviewer")
        key = accounts.add_key("benchmark")[1]
        self._http = Client(headers={"Authorization": f"Bearer {key}", "Host": "localhost"})
        # For each stored session, its place among those that were sent.
        self._places: dict[int, int] = {}
        for place, session in enumerate(sessions):
            self._post("sessions", session)
            self._places.setdefault(Episode.objects.latest("pk").session_id, place)
        worker.drain()
        if failed := Episode.objects.failed().first():
            raise RuntimeError(f"No draft was made of {failed.request!r}: {failed.error}")
        self.decisions = Experience.objects.in_queue().count()

    def items(self) -> dict[int, int | None]:
        """For each session's place, that of the session which its queue item was written from.

        It is None for a run that was set aside. A session that was sent twice is listed once.
        """
        from experiences.models import Episode, Evidence

        links = Evidence.objects.filter(experience__folded_into=None)
        pairs = links.values_list("episode__session", "experience__head__episode__session")
        items: dict[int, int | None] = {self._places[own]: self._places[head] for own, head in pairs}
        for session in Episode.objects.skipped().values_list("session", flat=True):
            items.setdefault(self._places[session], None)
        return items

    def approve_all(self) -> "Library":
        from django.core.management import call_command

        from experiences.services import worker

        output = io.StringIO()
        call_command("approve", "--all", "--flagged", "--as", REVIEWER, "--json", stdout=output)
        for left in json.loads(output.getvalue())["left"]:
            print(f"Draft {left['id']} was not approved: {left['reason']}")
        worker.drain()
        return self

    def plans(self, request: str, app: str) -> dict[str, Plan]:
        return {PRODUCT: self.plan(request, app), BASELINE: self.nearest_unchanged(request, app)}

    def plan(self, request: str, app: str) -> Plan:
        answer = self._post("plan", {"request": request, "app": app})
        return Plan(
            steps=[step["text"] for step in answer["steps"]],
            complete=answer.get("complete", True),
            open=answer.get("open", []),
            uncovered=answer.get("uncovered", []),
            sources=list(dict.fromkeys(pk for step in answer["steps"] for pk in step["sources"])),
            reason=answer.get("reason", ""),
        )

    def nearest_unchanged(self, request: str, app: str) -> Plan:
        """The application's top-ranked lesson, served or not, with the values of its own run."""
        from experiences import blanks
        from experiences.services.retrieval import serving

        answer = serving.retrieve(request, app=app, explain=True)
        ranked = [*answer.matches, *(miss for miss in answer.near_misses if miss.reason != "application")]
        if not ranked:
            return Plan()
        revision = max(ranked, key=lambda found: found.score).revision
        return Plan(blanks.as_example(revision.lesson).plan, sources=[revision.experience_id])

    def explain(self, request: str, app: str, plan: Plan) -> list[str]:
        """Lines that show where a plan came from, or what was passed over."""
        from experiences.models import Experience
        from experiences.services.retrieval import serving

        lines = []
        for experience in Experience.objects.filter(pk__in=plan.sources):
            lesson = experience.current.lesson
            lines += [f"lesson:    {wording}" for wording in lesson.all_wordings[:3]]
        if not plan.steps:
            for miss in serving.retrieve(request, app=app, explain=True).near_misses[:2]:
                why = f"{miss.reason}, {miss.score:.2f} {getattr(miss, 'detail', '')}".strip()
                lines.append(f"passed by: {miss.revision.lesson.request} ({why})")
        lines.append(f"plan:      {' · '.join(plan.steps) or plan.reason}")
        if plan.steps and not plan.can_be_followed:
            lines.append(f"lacks:     open {plan.open}, uncovered {plan.uncovered}")
        return lines

    def _post(self, route: str, body: dict[str, Any]) -> Any:
        response = self._http.post(f"/api/v1/{route}", body, content_type="application/json")
        if response.status_code != 200:
            raise RuntimeError(f"/{route} answered {response.status_code}: {response.text[:500]}")
        return response.json()
