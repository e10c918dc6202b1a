"""Answers to requests. The API, the Try a request page and `search` all come through `retrieve`."""

from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.db.models import Subquery

from experiences.config import Config
from experiences.models import AgentKey, Library, Retrieval, Revision, Run, Served
from experiences.services import configuration, indexing, model_access, vectors
from experiences.services.errors import Refused
from experiences.summarizing import Plan, make_plan
from experiences.textfiles import storable

SWITCHED_OFF = "RAG_EXPERIENCE is off on this server, so agents get no experiences."


@dataclass(frozen=True)
class Match:
    revision: Revision
    score: float

    def as_json(self, address: str) -> dict[str, Any]:
        lesson = self.revision.lesson
        return {
            "id": self.revision.experience_id,
            "revision": self.revision.number,
            "kind": lesson.kind,
            "score": round(self.score, 4),
            "request": lesson.request,
            "app_list": lesson.applications,
            "example": lesson.example,
            "plan": lesson.plan,
            "tips": lesson.tip_texts,
            "url": f"{address}/experiences/{self.revision.experience_id}/",
        }


@dataclass
class Answer:
    request: str
    matches: list[Match] = field(default_factory=list)
    # Why there are none.
    reason: str = ""
    # Only an agent's retrieval is recorded.
    retrieval_id: int | None = None

    def as_json(self, address: str) -> dict[str, Any]:
        found = {"retrieval_id": self.retrieval_id, "experiences": [m.as_json(address) for m in self.matches]}
        return found if self.matches else found | {"reason": self.reason}


def retrieve(
    request: str, *, app: str = "", top_k: int | None = None, key: AgentKey | None = None, run_id: str = ""
) -> Answer:
    """The approved experiences nearest to `request`. With a `key`, an agent asks; without, a person."""
    config = configuration.current()
    request, app, run_id = storable([request.strip(), app.strip(), run_id])
    _check(request, top_k, config)
    count = top_k or config.RAG_EXPERIENCE_RETRIEVED_TOPK
    if key is None:
        return _search(request, app, count)
    if config.RAG_EXPERIENCE:
        answer = _search(request, app, min(count, config.RAG_EXPERIENCE_RETRIEVED_TOPK))
    else:
        answer = Answer(request, reason=SWITCHED_OFF)
    answer.retrieval_id = _record(answer, app, key, run_id)
    return answer


def plan(answer: Answer) -> Plan:
    """A plan for the request, from what was retrieved for it."""
    client = model_access.client(configuration.current())
    return make_plan(
        answer.request, {m.revision.experience_id: m.revision.lesson for m in answer.matches}, client
    )


def _check(request: str, top_k: int | None, config: Config) -> None:
    if not request:
        raise Refused("The request is empty.")
    if len(request) > config.EXPERIENCE_MAX_QUERY_CHARACTERS:
        raise Refused(
            f"The request has {len(request):,} characters; the limit is "
            f"{config.EXPERIENCE_MAX_QUERY_CHARACTERS:,} (EXPERIENCE_MAX_QUERY_CHARACTERS)."
        )
    if top_k is not None and not 1 <= top_k <= 100:
        raise Refused(f"top_k is {top_k}; it must be from 1 to 100.")


def _search(request: str, app: str, count: int) -> Answer:
    with indexing.current_index() as index:
        if index.is_empty():
            return Answer(request, reason="The library holds no approved experience.")
        if index.is_empty(app):
            return Answer(request, reason=f"No approved experience is for {app}.")
    vector = vectors.search_embedder().embed([request])[0]
    with indexing.current_index() as index:
        nearest = index.nearest(vector, count, app)
    # The database has the last word, so a stale index can miss but never leak.
    servable = Revision.objects.servable().in_bulk([pk for pk, _ in nearest])
    matches = [Match(servable[pk], score) for pk, score in nearest if pk in servable]
    return Answer(request, matches, reason="" if matches else "No approved experience fits this request.")


@transaction.atomic
def _record(answer: Answer, app: str, key: AgentKey, run_id: str) -> int:
    run = Run.objects.get_or_create(key=key, name=run_id)[0] if run_id else None
    retrieval = Retrieval.objects.create(key=key, run=run, request=answer.request, application=app[:200])
    Served.objects.bulk_create(
        Served(retrieval=retrieval, revision=match.revision, rank=rank, score=match.score)
        for rank, match in enumerate(answer.matches, start=1)
    )
    AgentKey.objects.filter(pk=key.pk).update(
        retrieved_version=Subquery(Library.objects.values("served_version"))
    )
    return retrieval.pk
