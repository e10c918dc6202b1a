"""Searches that people make. They cover every state, and are ranked as an agent's search is."""

from django.db.models import Case, Q, When

from experiences.lesson import application_key
from experiences.models import Experience, Revision
from experiences.services.retrieval import listing, matching, review_index, serving
from experiences.services.retrieval.serving import Answer, Miss

CANDIDATES = 50
# Lower than the score that an agent's answer needs, because a person can ignore a poor match.
WORTH_LISTING = 0.25
MOST_MISSES = 6


def search(text: str = "", *, app: str = "", kind: str = "", state: str = "") -> listing.Listing:
    """The best matches first, then the most recently changed."""
    found = Experience.objects.all()
    if app:
        found = found.filter(applications__key=application_key(app))
    if kind:
        found = found.filter(kind=kind)
    order: list[Case | str] = ["-version"]
    exact: list[int] = []
    if words := listing.words_of(text):
        with_words = found.filter(*(Q(search_text__contains=word) for word in words))
        exact = listing.latest_ids(with_words, state=state)
        ranked = best_first(text, exact, app)
        found = found.filter(pk__in={*ranked, *exact})
        rank = Case(*(When(pk=pk, then=place) for place, pk in enumerate(ranked)), default=len(ranked))
        order.insert(0, rank)
    found = found.order_by(*order)
    return listing.in_tabs(found, "state", Experience.State.choices, chosen=state, matches=exact)


def best_first(text: str, exact: list[int], app: str) -> list[int]:
    """Ranks the experiences that are near in meaning together with the first `exact` (word for word) ones."""
    exact = exact[:CANDIDATES]
    heads = _heads([*exact, *_nearest(text, app)])
    scored = serving.score(text, {pk: head.lesson for pk, head in heads.items()})
    return [found.id for found in scored if found.fits or found.score >= WORTH_LISTING or found.id in exact]


def near_misses(answer: Answer, app: str) -> list[Miss]:
    """The experiences that were nearly served, and those that would have been if they were approved."""
    served = {match.revision.experience_id for match in answer.matches}
    heads = _heads([pk for pk in _nearest(answer.request, app) if pk not in served])
    scored, _ = matching.judged(answer.request, {pk: head.lesson for pk, head in heads.items()})
    unapproved = [
        Miss(heads[found.id], found.score, "unapproved")
        for found in scored
        if found.fits and heads[found.id].experience.served_id != heads[found.id].pk
    ]
    return sorted([*answer.near_misses, *unapproved], key=lambda miss: -miss.score)[:MOST_MISSES]


def _nearest(text: str, app: str) -> list[int]:
    vector = serving.query_vector(text)
    return [] if vector is None else list(review_index.nearest_ids(vector, CANDIDATES, app))


def _heads(ids: list[int]) -> dict[int, Revision]:
    return {
        head.experience_id: head
        for head in Revision.objects.filter(head_of__in=ids).select_related("experience")
    }
