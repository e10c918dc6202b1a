"""Looking through what has changed, for rivals and for pitfalls that are outlived."""

import time
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max

from experiences.models import Concern, Evidence, Experience, Library, Revision, Run
from experiences.models.experiences import ExperienceQuerySet
from experiences.services.desk import other_ways, outlived, rivals
from experiences.services.desk.neighbours import Neighbours
from experiences.services.faults import passed_over
from experiences.services.retrieval import review_index, vectors

AT_ONCE = 50
# What a command compares by itself, where no worker has done so yet.
MOST_AT_A_GLANCE, SECONDS_OF_A_GLANCE = 200, 2

_EXPERIENCES = Experience.objects.select_related("head", "live", "reach")


@dataclass
class Search:
    """Goes through the changes in order. The database holds the last version that it has finished."""

    at_once: int = AT_ONCE
    # The last one looked at. A bulk change gives thousands one version, so a batch may end within it.
    last_version: int = 0
    last_id: int = 0

    def look_further(self) -> bool:
        """Look through the next changes. Returns whether more are left. It runs the embedding model."""
        library = Library.get()
        start = library.looked_to_version
        ahead = _changed(start).filter(version__lte=library.version)
        ahead = ahead.exclude(version=self.last_version, pk__lte=self.last_id)
        upcoming = list(ahead.order_by("version", "pk")[: self.at_once + 1])
        batch, left = upcoming[: self.at_once], upcoming[self.at_once :]
        if batch:
            look_at(batch)
            self.last_version, self.last_id = batch[-1].version, batch[-1].pk
        end = left[0].version - 1 if left else library.version
        if end > start:
            Library.objects.filter(looked_to_version=start).update(looked_to_version=end)
        return _look_at_new_runs(library) or bool(left)


def catch_up() -> None:
    search = Search()
    while search.look_further():
        pass


def look_at_latest(since: int) -> None:
    """What was just approved need not wait for the search through a large library."""
    if _changed(Library.get().looked_to_version)[AT_ONCE:].exists():
        look_at(_changed(since).order_by("-version")[:AT_ONCE])


def look_at(changed: Iterable[Experience]) -> None:
    changed = list(changed)
    if requests := [each.live.request for each in changed if each.served_id and each.live]:
        review_index.embed_missing()
        vectors.for_texts(requests, vectors.search_embedder())
    _check(changed, Neighbours())


def glance(*, has_worker: bool = False) -> int:
    """Compare the latest changes by their words, with no model or index. Returns how many it left out.

    The worker still looks at all of them, and one that is busy with a long backlog is left to it.
    """
    library, neighbours = Library.get(), Neighbours(by_words=True)
    changed = _changed(library.looked_to_version)
    left, until = changed.count(), time.process_time() + SECONDS_OF_A_GLANCE
    if has_worker and left > MOST_AT_A_GLANCE:
        return left
    for experience in changed.order_by("-version")[:MOST_AT_A_GLANCE]:
        if time.process_time() > until:
            return left
        _check([experience], neighbours)
        left -= 1
    links = Evidence.objects.filter(pk__gt=library.looked_to_evidence or 0).order_by("-pk")
    _check_pitfalls_beside(links.values_list("experience", flat=True)[:AT_ONCE], neighbours)
    return left


def look_at_outcomes(since: datetime) -> None:
    """An outcome may come, or be corrected, long after its run was filed."""
    judged = Run.objects.filter(judged_at__gte=since)
    if not (judged.exists() and _has_pitfalls()):
        return
    got = Revision.objects.filter(kind="pitfall", exposures__run__in=judged).values_list("experience")
    listed = Concern.objects.open().filter(kind=outlived.KIND)
    # Few runs have a session that is listed, so the others cost nothing here.
    sessions = set(judged.values_list("sessions", flat=True))
    ids = {pk for (pk,) in got}
    ids |= {pk for pk, facts in listed.values_list("experience", "facts") if sessions & {*facts["sessions"]}}
    _check_pitfalls(_EXPERIENCES.in_bulk(ids).values(), Neighbours())


def _changed(since: int) -> ExperienceQuerySet:
    """A draft that was never approved competes with nothing."""
    return _EXPERIENCES.filter(version__gt=since).exclude(live=None)


def _check(changed: list[Experience], neighbours: Neighbours) -> None:
    for overtaken in other_ways.replaced_by(changed):
        with passed_over(f"the runs of experience {overtaken.pk}"):
            other_ways.check(overtaken)
    for experience in changed:
        partners = rivals.partners_of(experience)
        _check_pitfalls([experience], neighbours)
        with passed_over(f"the rivals of experience {experience.pk}"):
            rivals.check(experience, neighbours)
            # One that has lost a rival may have room for another.
            freed = partners and partners - rivals.partners_of(experience, still_listed=True)
            for each in _EXPERIENCES.in_bulk(freed).values():
                rivals.check(each, neighbours)


def _look_at_new_runs(library: Library) -> bool:
    start = library.looked_to_evidence
    if start is None:
        # The first search takes in every pitfall, so the runs before it need no look of their own.
        last = Evidence.objects.aggregate(last=Max("pk", default=0))["last"]
        Library.objects.filter(looked_to_evidence=None).update(looked_to_evidence=last)
        return False
    links = dict(
        Evidence.objects.filter(pk__gt=start).order_by("pk").values_list("pk", "experience")[:AT_ONCE]
    )
    if links:
        _check_pitfalls_beside(links.values(), Neighbours())
        Library.objects.filter(looked_to_evidence=start).update(looked_to_evidence=max(links))
    return len(links) == AT_ONCE


def _check_pitfalls_beside(ids: Iterable[int], neighbours: Neighbours) -> None:
    if _has_pitfalls():
        pitfalls: set[Experience] = set()
        for home in _EXPERIENCES.in_bulk(set(ids)).values():
            with passed_over(f"the pitfalls beside experience {home.pk}"):
                pitfalls.update(outlived.pitfalls_beside(home, neighbours))
        _check_pitfalls(pitfalls, neighbours)


def _check_pitfalls(pitfalls: Iterable[Experience], neighbours: Neighbours) -> None:
    for pitfall in pitfalls:
        with passed_over(f"the runs since pitfall {pitfall.pk}"):
            outlived.check(pitfall, neighbours)


def _has_pitfalls() -> bool:
    """`Experience.kind` has an index, but is the head's: a procedure may be proposed in a pitfall's place."""
    approved = Experience.objects.approved()
    proposals = approved.filter(waiting_since__isnull=False, live__kind="pitfall")
    return approved.filter(kind="pitfall").exists() or proposals.exists()
