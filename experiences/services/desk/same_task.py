"""Which experiences are for the same task as a new run, whatever its values, route and outcome."""

from experiences import blanks
from experiences.lesson import Lesson, application_key
from experiences.likeness import Route, is_for_task, likeness
from experiences.models import Experience, Revision
from experiences.readers.records import EpisodeRecord
from experiences.services.retrieval import review_index, vectors


def look_alikes(record: EpisodeRecord, route: Route, draft: Lesson | None = None) -> list[Experience]:
    """The experiences for the same task, nearest first. It runs the model: keep it out of transactions."""
    vector = vectors.for_texts([record.request], vectors.search_embedder())[record.request]
    review_index.embed_missing()
    found = review_index.near(record.request, vector, next(iter(record.applications), ""))
    found.sort(key=lambda near: -likeness(record.request, near.experience.current.request, near.meaning))
    return [near.experience for near in found if near.is_same_task or _actions_confirm(near, record, route)]


def asking_the_same(record: EpisodeRecord) -> list[Experience]:
    """Stands in for `look_alikes` while the embedding model is being downloaded, or cannot be had."""
    found = Experience.objects.filter(
        head__in=Revision.objects.asking(record.request.strip()), folded_into=None
    )
    for name in record.applications[:1]:
        found = found.filter(applications__key=application_key(name))
    return list(found.select_related("head", "live").order_by("pk")[: review_index.CANDIDATES])


def _actions_confirm(near: review_index.Neighbour, record: EpisodeRecord, route: Route) -> bool:
    """Whether the requests are fairly alike, and the runs' actions confirm that they are one task."""
    head = near.experience.current
    agree = head.route.resembles(route) if head.route else route.is_told_by(head.lesson)
    asked = blanks.Request(record.request[: review_index.LONGEST_COMPARED])
    return route.is_telling and agree and is_for_task(asked, head.lesson, near.meaning, lenient=True)
