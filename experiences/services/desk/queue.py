"""The order of the review queue, and who is looking at what."""

from collections import Counter
from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from experiences.models import Experience, Library, Retrieval, User
from experiences.models.experiences import ExperienceQuerySet
from experiences.services.desk.changes import PRIORITY
from experiences.services.retrieval import review_index, vectors

CLAIM = timedelta(minutes=5)
DEMAND_WINDOW = timedelta(days=14)
MOST_GAPS = 200


def claim(experience: Experience, user: User) -> bool:
    """Make the Next button skip it for other reviewers for a few minutes. A person holds one at a time."""
    with transaction.atomic():
        Library.lock()  # Two rows change in no fixed order, which could deadlock.
        free = Experience.objects.free_for(user).filter(pk=experience.pk)
        if not free.update(claimed_by=user, claimed_until=timezone.now() + CLAIM):
            return False
        user.claims.exclude(pk=experience.pk).update(claimed_by=None, claimed_until=None)
    return True


def claim_next(user: User, beside: Experience | None = None, *, backwards: bool = False) -> Experience | None:
    """The nearest item after `beside` that nobody else holds, wrapping around at the end."""
    found = _free_items(user, beside, backwards=backwards)
    return next((item for item in found if not user.can_review or claim(item, user)), None)


def peek_next(user: User, beside: Experience) -> Experience | None:
    return next(_free_items(user, beside, backwards=False), None)


def _free_items(user: User, beside: Experience | None, *, backwards: bool) -> Iterator[Experience]:
    free = Experience.objects.free_for(user)
    candidates = [free]
    if beside and beside.waiting_since:
        free = free.exclude(pk=beside.pk)
        earlier = _ahead_of(beside)
        candidates = (
            [free.filter(earlier).reverse(), free.reverse()] if backwards else [free.exclude(earlier), free]
        )
    for items in candidates:
        yield from items[:10]


def place_of(experience: Experience) -> int:
    return Experience.objects.in_queue().filter(_ahead_of(experience)).count() + 1


def _ahead_of(item: Experience) -> Q:
    older = Q(waiting_since__lt=item.waiting_since) | Q(waiting_since=item.waiting_since, pk__lt=item.pk)
    return Q(priority__gt=item.priority) | (Q(priority=item.priority) & older)


def count_demand() -> None:
    """Move up the drafts that agents have asked for and not got."""
    gaps = list(Retrieval.objects.filter(created_at__gt=timezone.now() - DEMAND_WINDOW).gaps()[:MOST_GAPS])
    found = vectors.for_texts([gap["request"] for gap in gaps], vectors.search_embedder())
    asked: Counter[int] = Counter()
    for gap in gaps:
        for neighbour in review_index.near(
            gap["request"], found[gap["request"]], gap["application"], count=5
        ):
            if neighbour.is_same_task:
                asked[neighbour.experience.pk] += gap["runs"]
    for pk, before in list(Experience.objects.in_queue().values_list("pk", "asked")):
        if asked[pk] != before:
            Experience.objects.filter(pk=pk).update(asked=asked[pk])
            Experience.objects.filter(pk=pk).update(priority=PRIORITY)


def casts_doubt(other: Experience, kind: str) -> bool:
    """On a draft of its task. That a warning was rejected says nothing against steps that worked."""
    is_dropped_warning = (other.state, other.kind, kind) == (
        Experience.State.REJECTED,
        "pitfall",
        "procedure",
    )
    return other.is_turned_down and not is_dropped_warning


def mark_look_alikes(changed: ExperienceQuerySet) -> None:
    """Mark the waiting drafts that resemble an experience which was just rejected or suspended."""
    for experience in changed.turned_down().filter(folded_into=None).select_related("head"):
        alike = [n.experience.pk for n in review_index.of(experience) if n.is_same_task]
        drafts = Experience.objects.in_queue().filter(pk__in=alike)
        doubted = [draft.pk for draft in drafts if casts_doubt(experience, draft.kind)]
        drafts.filter(pk__in=doubted).update(resembles=experience)
