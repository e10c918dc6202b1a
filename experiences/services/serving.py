"""Answers to requests. The API, the Try a request page and `search` all come through `retrieve`."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from experiences.config import Config
from experiences.models import AgentKey, Retrieval, Revision
from experiences.search import Scored, shared_words
from experiences.services import budget, configuration, indexing, matching, model_access, runs, vectors
from experiences.services.errors import Refused
from experiences.services.matching import Question, Verdict, query_vector, score
from experiences.summarizing import Plan, make_plan
from experiences.textfiles import storable
from experiences.ufo.records import to_follow

__all__ = ["SWITCHED_OFF", "Answer", "Match", "Miss", "Scored", "plan", "query_vector", "retrieve", "score"]

NEAR_MISSES = 5
# Fewer than the web server has threads, so that a model which hangs cannot take them all.
MOST_PLANS_AT_ONCE = 12
_planning = threading.BoundedSemaphore(MOST_PLANS_AT_ONCE)
NOTHING_APPROVED = "The library holds no approved experience."
CONTROL_GROUP = "This run is in the control group, which gets no experiences."
SWITCHED_OFF = "RAG_EXPERIENCE is off on this server, so agents get no experiences."


@dataclass(frozen=True)
class Match:
    revision: Revision
    score: float
    # The two parts of the score, from 0 to 1.
    meaning: float = 0.0
    words: float = 0.0
    # Its wording that is closest to the request, and the telling words that the two share.
    wording: str = ""
    shared_words: list[str] = field(default_factory=list)

    def as_json(self, address: str) -> dict[str, Any]:
        lesson = to_follow(self.revision.lesson)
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


@dataclass(frozen=True)
class Miss:
    revision: Revision
    score: float
    # "floor", "application", "copy" or "top_k".
    reason: str


@dataclass
class Answer:
    request: str
    matches: list[Match] = field(default_factory=list)
    # Why there are none.
    reason: str = ""
    # Only an agent's retrieval is recorded.
    retrieval_id: int | None = None
    # Best first. Filled only when an explanation is asked for.
    near_misses: list[Miss] = field(default_factory=list)
    # The embedding model is not here yet, or the library is being embedded again.
    by_words_only: bool = False

    def as_json(self, address: str) -> dict[str, Any]:
        found = {"retrieval_id": self.retrieval_id, "experiences": [m.as_json(address) for m in self.matches]}
        return found if self.matches else found | {"reason": self.reason}


def retrieve(
    request: str,
    *,
    app: str = "",
    top_k: int | None = None,
    key: AgentKey | None = None,
    run_id: str = "",
    explain: bool = False,
) -> Answer:
    """The approved experiences that fit `request`. With a `key`, an agent asks; without, a person."""
    config = configuration.current()
    request, app, run_id = storable([request.strip(), app.strip(), run_id.strip()])
    _check(request, top_k, config)
    count = top_k or config.RAG_EXPERIENCE_RETRIEVED_TOPK
    if key is None:
        return _search(Question(request, app, count, config.EXPERIENCE_RELEVANCE), explain)
    answer, found = Answer(request, reason=SWITCHED_OFF), None
    if config.RAG_EXPERIENCE:
        count = min(count, config.RAG_EXPERIENCE_RETRIEVED_TOPK)
        answer = _search(Question(request, app, count, config.EXPERIENCE_RELEVANCE), explain)
        found = [(match.revision, match.score) for match in answer.matches]
    retrieval = runs.record(key, run_id, request, app, found, config.EXPERIENCE_CONTROL_PERCENT)
    if config.RAG_EXPERIENCE and retrieval.result == Retrieval.Result.WITHHELD:
        answer = Answer(request, reason=CONTROL_GROUP)
    answer.retrieval_id = retrieval.pk
    return answer


def plan(answer: Answer) -> Plan:
    """A plan for the request, from what was retrieved for it."""
    config = configuration.current()
    sources = {match.revision.experience_id: match.revision.lesson for match in answer.matches}
    request, client = config.masker.text(answer.request), model_access.client(config)
    capped = budget.cap_reached(config)
    if not capped and _planning.acquire(blocking=False):
        try:
            return make_plan(request, sources, client)
        finally:
            _planning.release()
    made = make_plan(request, sources, None)
    why = capped or f"{MOST_PLANS_AT_ONCE} other plans are waiting for it."
    return replace(made, note=f"The model was not asked. {why}") if client and made.steps else made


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


def _search(question: Question, explain: bool) -> Answer:
    request = question.request
    # An empty library is no reason to wait for the model.
    if not vectors.search_embedder().is_loaded and not Revision.objects.servable().exists():
        return Answer(request, reason=NOTHING_APPROVED)
    verdict = matching.decide(question)
    answer = Answer(request, by_words_only=verdict.by_words_only)
    # The database has the last word, so a stale index can miss but never leak.
    servable = _servable(verdict.chosen)
    for scored in verdict.chosen:
        if revision := servable.get(scored.id):
            wording = matching.closest_wording(request, revision.lesson) if explain else scored.wording
            shared = shared_words(request, wording)
            answer.matches.append(
                Match(revision, scored.score, scored.meaning, scored.words, wording, shared)
            )
    if not answer.matches:
        answer.reason = _why_nothing(question, verdict)
    if explain:
        answer.near_misses = _near_misses(question, verdict)
    return answer


def _servable(found: Sequence[Scored]) -> dict[int, Revision]:
    if not found:
        return {}
    return indexing.servable_among(Revision.objects.filter(pk__in=[scored.id for scored in found])).in_bulk()


def _why_nothing(question: Question, verdict: Verdict) -> str:
    if verdict.passed_over or verdict.chosen:
        aside = " Only words could be compared, as the embedding model or its index is not ready."
        return "No approved experience fits this request." + (aside if verdict.by_words_only else "")
    if question.app and Revision.objects.servable().exists():
        return f"No approved experience is for {question.app}."
    return NOTHING_APPROVED


def _near_misses(question: Question, verdict: Verdict) -> list[Miss]:
    missed = verdict.passed_over[:NEAR_MISSES]
    # What would have been served but for the application.
    elsewhere = matching.decide(replace(question, app="")).chosen if question.app else []
    servable = _servable([*elsewhere, *(scored for scored, _ in missed)])
    misses = [Miss(servable[scored.id], scored.score, why) for scored, why in missed if scored.id in servable]
    misses += [
        Miss(servable[scored.id], scored.score, "application")
        for scored in elsewhere
        if scored.id in servable
        and not matching.is_for(servable[scored.id].lesson.applications, question.app)
    ]
    return sorted(misses, key=lambda miss: -miss.score)[:NEAR_MISSES]
