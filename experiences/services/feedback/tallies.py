"""Keeping each experience's `Tally` level with its runs."""

from dataclasses import dataclass, field
from datetime import datetime, timedelta

from django.db.models import Count, Max, Q
from django.utils import timezone

from experiences.models import Experience, Exposure, Outcome, Run, Served, Tally

AT_ONCE = 500
BETWEEN_LOOKS = timedelta(seconds=1)
# A row gets its time a moment before it is committed.
OVERLAP = timedelta(seconds=5)
BETWEEN_SWEEPS = timedelta(hours=6)
FIGURES = ("runs", "strayed", "judged", "successes", "low", "high", "last_served_at")


@dataclass
class Keeper:
    """The worker's job. It counts what has just changed, and between that it sweeps the whole library.

    The sweep finds what happened while no worker ran, and what leaves no trace, such as a deleted run.
    """

    looked_at: datetime = field(default_factory=timezone.now)
    sweep_due: datetime = field(default_factory=timezone.now)
    # The id that the sweep has got to.
    swept_to: int = 0

    def __call__(self) -> bool:
        now = timezone.now()
        if now - self.looked_at >= BETWEEN_LOOKS:
            count_since(self.looked_at - OVERLAP)
            self.looked_at = now
        if now < self.sweep_due:
            return False
        self.swept_to = _count_after(self.swept_to)
        if not self.swept_to:
            self.sweep_due = now + BETWEEN_SWEEPS
        return bool(self.swept_to)


def count_all() -> None:
    last = 0
    while last := _count_after(last):
        pass


def count_since(moment: datetime) -> None:
    """Count again those that were served since then, or have a run that was judged or compared since."""
    judged = Run.objects.filter(judged_at__gte=moment)
    changed: set[int] = set()
    for since in (Q(created_at__gte=moment), Q(compared_at__gte=moment), Q(run__in=judged)):
        changed.update(Exposure.objects.filter(since).values_list("experience", flat=True))
    unnamed = _last_without_a_run(Q(retrieval__created_at__gte=moment))
    ids = sorted({*changed, *unnamed})
    for first in range(0, len(ids), AT_ONCE):
        _count(ids[first : first + AT_ONCE], unnamed)


def _count_after(last: int) -> int:
    """Count the next few by id. Returns the last one's id, or 0 if none was left."""
    ids = list(Experience.objects.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:AT_ONCE])
    if not ids:
        return 0
    _count(ids, _last_without_a_run(Q(revision__experience__in=ids)))
    return ids[-1]


def _last_without_a_run(which: Q) -> dict[int, datetime]:
    """When each was last served to a request that had no `run_id`."""
    # As a negation, it keeps SQLite from reading every such request through the index of runs.
    served = Served.objects.filter(which, ~Q(retrieval__run__isnull=False)).order_by()
    return dict(served.values_list("revision__experience").annotate(Max("retrieval__created_at")))


def _count(ids: list[int], unnamed: dict[int, datetime]) -> None:
    stored = Tally.objects.in_bulk(ids)
    counted = _from_runs(ids)
    changed = []
    for pk in ids:
        tally, old = counted.get(pk) or Tally(experience_id=pk), stored.get(pk)
        # Old retrievals are deleted, so the stored time may be the only trace of the last one.
        times = (tally.last_served_at, unnamed.get(pk), old.last_served_at if old else None)
        tally.last_served_at = max(filter(None, times), default=None)
        if _figures(tally) != _figures(old or Tally()):
            changed.append(tally)
    Tally.objects.bulk_create(
        changed, update_conflicts=True, update_fields=FIGURES, unique_fields=["experience"]
    )


def _from_runs(ids: list[int]) -> dict[int, Tally]:
    """A run counts once, however many of an experience's texts it got."""
    got = Exposure.objects.filter(experience__in=ids)
    used = got.values("experience_id").annotate(
        runs=Count("run", distinct=True),
        strayed=Count("run", distinct=True, filter=Q(was_followed=False)),
        last_served_at=Max("created_at"),
    )
    tallies = {figures["experience_id"]: Tally(**figures) for figures in used}
    credited = got.credited().exclude(run__outcome=Outcome.UNKNOWN).values_list("experience")
    succeeded = Count("run", distinct=True, filter=Q(run__outcome=Outcome.SUCCESS))
    for pk, judged, successes in credited.annotate(all=Count("run", distinct=True), succeeded=succeeded):
        # One that got its first run between the two queries is counted at the next look.
        if tally := tallies.get(pk):
            tally.judged, tally.successes = judged, successes
            tally.low, tally.high = tally.success.low, tally.success.high
    return tallies


def _figures(tally: Tally) -> list[object]:
    return [getattr(tally, name) for name in FIGURES]
