from dataclasses import asdict
from typing import Any

from ninja import Router

from experiences.api.auth import AgentRequest
from experiences.api.schemas import Planned, PlanQuery, Problem, Query, Retrieved, RetrieveQuery, ServerStatus
from experiences.models import Library, Revision
from experiences.services import configuration
from experiences.services.retrieval import audiences, serving, vectors
from experiences.ufo.records import to_follow, to_record

router = Router(tags=["Learning"])
PROBLEMS = frozenset({400, 401, 413, 422, 429, 503})


@router.post("/retrieve", response={200: Retrieved, PROBLEMS: Problem}, exclude_unset=True)
def retrieve(request: AgentRequest, query: RetrieveQuery) -> dict[str, Any]:
    """The approved experiences nearest to a request."""
    answer = _ask(request, query)
    result = answer.as_json(configuration.server_address(request))
    if query.ufo_version:
        for match, experience in zip(answer.matches, result["experiences"], strict=True):
            experience["ufo_record"] = to_record(
                to_follow(match.filling.lesson), query.ufo_version, action_sequence=query.action_sequence
            )
    return result


@router.post("/plan", response={200: Planned, PROBLEMS: Problem}, exclude_unset=True)
def plan(request: AgentRequest, query: PlanQuery) -> dict[str, Any]:
    """A plan for a request, made from the experiences retrieved for it."""
    answer = _ask(request, query, in_parts=True)
    made = serving.plan(answer, built_in=query.built_in)
    result = {
        "retrieval_id": answer.retrieval_id,
        "steps": [{"text": s.text, "sources": s.sources, "application": s.application} for s in made.steps],
        "tips": made.tips,
        "generated_by": made.generated_by,
        "complete": made.complete,
        "uncovered": made.uncovered,
        "open": made.open,
        "subtasks": [asdict(subtask) for subtask in made.subtasks],
    }
    return result | {"reason": made.note} if made.note else result


@router.get("/status", response={200: ServerStatus, PROBLEMS: Problem})
def status(request: AgentRequest, search: bool = False) -> dict[str, Any]:
    """What decides whether this key's machine will get experiences. `search` first makes a trial search."""
    if search:
        serving.retrieve("Open a document")
    config = configuration.current()
    return {
        "key": request.auth.name,
        "groups": [group.name for group in request.auth.groups.all()],
        "retrieve_only": request.auth.is_retrieve_only,
        "rag_experience": config.RAG_EXPERIENCE,
        "top_k": config.RAG_EXPERIENCE_RETRIEVED_TOPK,
        "save_experience": config.SAVE_EXPERIENCE,
        "approved": Revision.objects.servable(audiences.groups_of(request.auth)).count(),
        "library_version": Library.get().served_version,
        "search_ready": vectors.search_embedder().is_loaded,
    }


def _ask(request: AgentRequest, query: Query, *, in_parts: bool = False) -> serving.Answer:
    return serving.retrieve(
        query.request,
        app=query.app or "",
        top_k=query.top_k,
        key=request.auth,
        run_id=query.run_id or "",
        in_parts=in_parts,
    )
