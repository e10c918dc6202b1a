"""Searches for people, over every state, ranked as an agent's would be."""

from experiences.models import Revision
from experiences.services.retrieval import matching, review_index, serving
from experiences.services.retrieval.serving import Answer, Miss

CANDIDATES = 50
# A person can pass over a poor match, which an agent cannot.
WORTH_LISTING = 0.25
MOST_MISSES = 6


def best_first(text: str, exact: list[int], app: str) -> list[int]:
    """The ids of those that fit in meaning, and of the first of `exact`, which hold the very words."""
    exact = exact[:CANDIDATES]
    heads = _heads([*exact, *_nearest(text, app)])
    scored = serving.score(text, {pk: head.lesson for pk, head in heads.items()})
    return [found.id for found in scored if found.fits or found.score >= WORTH_LISTING or found.id in exact]


def near_misses(answer: Answer, app: str) -> list[Miss]:
    """What was passed over, with the texts that would have fitted if they were approved."""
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
