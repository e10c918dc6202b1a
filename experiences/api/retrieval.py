from dataclasses import asdict
from typing import Any

from ninja import Router

from experiences.api.auth import AgentRequest
from experiences.api.schemas import Planned, Problem, Query, Retrieved
from experiences.services import configuration, serving

router = Router(tags=["Learning"])
PROBLEMS = frozenset({400, 401, 422, 503})


@router.post("/retrieve", response={200: Retrieved, PROBLEMS: Problem}, exclude_unset=True)
def retrieve(request: AgentRequest, query: Query) -> dict[str, Any]:
    """The approved experiences nearest to a request."""
    return _ask(request, query).as_json(configuration.server_address(request))


@router.post("/plan", response={200: Planned, PROBLEMS: Problem}, exclude_unset=True)
def plan(request: AgentRequest, query: Query) -> dict[str, Any]:
    """A plan for a request, made from the experiences retrieved for it."""
    answer = _ask(request, query)
    made = serving.plan(answer)
    result = {
        "retrieval_id": answer.retrieval_id,
        "steps": [asdict(step) for step in made.steps],
        "tips": made.tips,
        "generated_by": made.generated_by,
    }
    reason = answer.reason or made.note
    return result | {"reason": reason} if reason else result


def _ask(request: AgentRequest, query: Query) -> serving.Answer:
    return serving.retrieve(
        query.request, app=query.app or "", top_k=query.top_k, key=request.auth, run_id=query.run_id or ""
    )
