"""Answers to requests. The API, the Try a request page and `search` all come through `retrieve`."""

import threading
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from experiences import blanks
from experiences.blanks import Filling, Fit
from experiences.config import Config
from experiences.lesson import Lesson
from experiences.lib.textfiles import storable
from experiences.models import AgentKey, Retrieval, Revision
from experiences.models.prepared import Prepared
from experiences.search import Scored, shared_words
from experiences.services import budget, configuration, model_access
from experiences.services.errors import Refused
from experiences.services.retrieval import approved_index, matching, runs, subtasks, vectors
from experiences.services.retrieval.matching import Question, Verdict, query_vector, score
from experiences.summarizing import Plan, outlines
from experiences.summarizing.outlines import Outline, Source
from experiences.summarizing.planning import plan_from
from experiences.ufo.records import to_follow

__all__ = [
    "SWITCHED_OFF",
    "Answer",
    "Match",
    "Miss",
    "Preview",
    "Scored",
    "plan",
    "preview",
    "query_vector",
    "retrieve",
    "score",
]

NEAR_MISSES = 5
# Fewer than the web server has threads, so that a model which hangs cannot take them all.
MOST_PLANS_AT_ONCE = 12
_planning = threading.BoundedSemaphore(MOST_PLANS_AT_ONCE)
NOTHING_APPROVED = "The library holds no approved experience."
CONTROL_GROUP = "This run is in the control group, which gets no experiences."
NO_STEPS = "What fits this request has tips or warnings, but no steps."
WITHDRAWN_MEANWHILE = (
    "An experience was withdrawn while the model was writing, so this plan is made from the others."
)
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
    # The request, or the part of it, that it was found for.
    asked: blanks.Request = field(default_factory=lambda: blanks.Request(""), compare=False)

    @cached_property
    def fit(self) -> Fit:
        return Fit(self.asked, self.revision.lesson)

    @property
    def filling(self) -> Filling:
        """Made anew for each answer, so that no cache can hand one asker's values to another."""
        return self.fit.filling

    @property
    def source(self) -> Source:
        return Source(self.revision.experience_id, self.fit, self.score)

    def as_json(self, address: str) -> dict[str, Any]:
        lesson = to_follow(self.filling.lesson)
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
            "values": self.filling.values,
            "open": self.filling.open,
            "url": f"{address}/experiences/{self.revision.experience_id}/",
        }


@dataclass(frozen=True)
class Miss:
    revision: Revision
    score: float
    # "floor", "other_task", "application", "copy" or "top_k".
    reason: str
    # What shows it to be another task.
    detail: str = ""


@dataclass(frozen=True)
class Preview:
    filling: Filling
    is_served: bool
    # Why it would not be served.
    reason: str
    uncovered: list[str]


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
    # Which experience serves which part. Made only when the request was searched in parts.
    outline: Outline | None = None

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
    in_parts: bool = False,
) -> Answer:
    """The approved experiences that fit `request`. With a `key`, an agent asks; without, a person.

    `in_parts` is for a plan: each part of the request may then get experiences of its own.
    """
    search = _search_in_parts if in_parts else _search
    config = configuration.current()
    request, app, run_id = storable([request.strip(), app.strip(), run_id.strip()])
    _check(request, top_k, config)
    count = top_k or config.RAG_EXPERIENCE_RETRIEVED_TOPK
    if key is None:
        return search(Question(request, app, count, config.EXPERIENCE_RELEVANCE), explain)
    answer, found = Answer(request, reason=SWITCHED_OFF), None
    if config.RAG_EXPERIENCE:
        count = min(count, config.RAG_EXPERIENCE_RETRIEVED_TOPK)
        answer = search(Question(request, app, count, config.EXPERIENCE_RELEVANCE), explain)
        found = [(match.revision, match.score) for match in answer.matches]
    retrieval = runs.record(key, run_id, request, app, found, config.EXPERIENCE_CONTROL_PERCENT)
    if config.RAG_EXPERIENCE and retrieval.result == Retrieval.Result.WITHHELD:
        answer = Answer(request, reason=CONTROL_GROUP)
    answer.retrieval_id = retrieval.pk
    return answer


def plan(answer: Answer, *, built_in: bool = False) -> Plan:
    """A plan for the request, from what was retrieved for it. With `built_in`, no model is asked."""
    config = configuration.current()
    outline = answer.outline or outlines.outline(answer.request, [match.source for match in answer.matches])
    client = None if built_in else model_access.client(config)
    if client is None or not outline.stages:
        return _with_reason(plan_from(outline, None), answer)
    capped = budget.cap_reached(config)
    if capped or not _planning.acquire(blocking=False):
        why = capped or f"{MOST_PLANS_AT_ONCE} other plans are waiting for it."
        return replace(plan_from(outline, None), note=f"The model was not asked. {why}")
    try:
        made = plan_from(outline, client, config.masker.text)
    finally:
        _planning.release()
    # A model takes long enough for one of the lessons to have been recalled or replaced meanwhile.
    given = Revision.objects.filter(pk__in=[match.revision.pk for match in answer.matches])
    standing = set(approved_index.servable_among(given).values_list("experience", flat=True))
    if all(source.id in standing for source in outline.sources):
        return made
    return replace(plan_from(outline.keeping(standing), None), note=WITHDRAWN_MEANWHILE)


def preview(request: str, lesson: Lesson) -> Preview:
    """What an agent would get from this text, were it approved and alone in the library."""
    request = storable(request.strip())
    _check(request, None, configuration.current())
    fit = blanks.fit(request, lesson)
    (scored,), differences = matching.judged(request, {0: lesson})
    reason = (
        "" if scored.fits else differences.get(0, "The request is not close enough to any of its wordings.")
    )
    source = Source(0, fit, scored.score)
    has_steps = scored.fits and source.has_steps
    uncovered = outlines.outline(request, [source]).uncovered if has_steps else []
    return Preview(fit.filling, scored.fits, reason, uncovered)


def _with_reason(made: Plan, answer: Answer) -> Plan:
    if made.steps:
        return made
    passed_over = (outlines.refusal(match.source) for match in answer.matches if match.source.has_steps)
    return replace(made, note=answer.reason or next(passed_over, NO_STEPS))


def _search_in_parts(question: Question, explain: bool) -> Answer:
    """Adds what fits each part of the request, as far as the plan will use it."""
    answer = _search(question, explain)
    found = {(match.revision.experience_id, question.request): match for match in answer.matches}

    def search(part: str) -> list[Source]:
        matches = _search(replace(question, request=part), explain).matches
        found.update(((match.revision.experience_id, match.asked.text), match) for match in matches)
        return [match.source for match in matches]

    def with_team(match: Match) -> Source:
        team = subtasks.team_of(match.revision, match.fit, question.app) if match.source.has_steps else ()
        for source, revision in filter(None, team):
            found.setdefault((source.id, question.request), Match(revision, match.score, asked=match.asked))
        return replace(match.source, team=tuple(member and member[0] for member in team))

    answer.outline = outlines.outline(question.request, list(map(with_team, answer.matches)), search)
    used = [found[source.id, source.fit.asked.text] for source in answer.outline.sources]
    by_revision: dict[int, Match] = {}
    for match in [*used, *answer.matches]:
        by_revision.setdefault(match.revision.pk, match)
    answer.matches = list(by_revision.values())
    answer.reason = "" if answer.matches else answer.reason
    answer.near_misses = [miss for miss in answer.near_misses if miss.revision.pk not in by_revision]
    return answer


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
    servable, asked = _servable(verdict.chosen), blanks.Request(request)
    for scored in verdict.chosen:
        if revision := servable.get(scored.id):
            wording = matching.closest_wording(request, revision.lesson) if explain else scored.wording
            shared = shared_words(request, wording)
            answer.matches.append(
                Match(revision, scored.score, scored.meaning, scored.words, wording, shared, asked)
            )
    if not answer.matches:
        answer.reason = _why_nothing(question, verdict)
    if explain:
        answer.near_misses = _near_misses(question, verdict)
    return answer


_servable_of = Prepared(lambda *ids: approved_index.servable_among(Revision.objects.filter(pk__in=ids)))


def _servable(found: Sequence[Scored]) -> dict[int, Revision]:
    if not found:
        return {}
    return {revision.pk: revision for revision in _servable_of(*{scored.id for scored in found})}


def _why_nothing(question: Question, verdict: Verdict) -> str:
    if verdict.passed_over or verdict.chosen:
        aside = " Only words could be compared, as the embedding model or its index is not ready."
        return "No approved experience fits this request." + (aside if verdict.by_words_only else "")
    if question.app and Revision.objects.servable().exists():
        return f"No approved experience is for {question.app}."
    return NOTHING_APPROVED


def _near_misses(question: Question, verdict: Verdict) -> list[Miss]:
    missed = sorted(verdict.passed_over, key=lambda miss: -miss[0].score)[:NEAR_MISSES]
    # What would have been served but for the application.
    elsewhere = matching.decide(replace(question, app="")).chosen if question.app else []
    servable = _servable([*elsewhere, *(scored for scored, _ in missed)])
    misses = [
        Miss(servable[scored.id], scored.score, why, verdict.differences.get(scored.id, ""))
        for scored, why in missed
        if scored.id in servable
    ]
    misses += [
        Miss(servable[scored.id], scored.score, "application")
        for scored in elsewhere
        if scored.id in servable
        and not matching.is_for(servable[scored.id].lesson.applications, question.app)
    ]
    return sorted(misses, key=lambda miss: -miss.score)[:NEAR_MISSES]
