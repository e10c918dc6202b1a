"""Which runs and machines got an experience, whether they followed it, and how those runs went."""

from dataclasses import dataclass

from django.db.models import Count

from experiences.lib.statistics import Rate
from experiences.models import Alarm, Experience
from experiences.services.feedback import alarms, recall


@dataclass(frozen=True)
class Following:
    """Of the runs that got the advice that was last approved."""

    followed: int = 0
    other_way: int = 0
    # They sent no session, or theirs could not be compared with the plan.
    unknown: int = 0
    # How many of the latest runs in a row went another way.
    lately: int = 0

    @property
    def compared(self) -> int:
        return self.followed + self.other_way


@dataclass(frozen=True)
class Usage:
    run_count: int
    # Of the runs that it is credited with.
    success: Rate
    # The success of the other runs in its applications.
    baseline: Rate
    machines: list[recall.Machine]
    alarm: Alarm | None
    # None if no run has been compared with its plan.
    following: Following | None = None


def usage_of(item: Experience) -> Usage | None:
    """None for an experience that no agent can have got."""
    if not (item.live_id or item.exposures.exists()):
        return None
    return Usage(
        run_count=item.exposures.values("run").distinct().count(),
        success=alarms.success_of(item),
        baseline=alarms.baseline_of(item),
        machines=recall.machines_of(item),
        alarm=item.alarms.open().first(),
        following=following_of(item),
    )


def following_of(item: Experience) -> Following | None:
    if not item.live:
        return None
    same_advice = item.revisions.filter(advice_digest=item.live.advice_digest)
    ids = list(same_advice.values_list("pk", flat=True))
    rows = item.exposures.filter(revision__in=ids)
    # A run has one row for each revision, and counting rows is much quicker.
    runs = Count("run", distinct=True) if len(ids) > 1 else Count("*")
    counts = dict(rows.values_list("was_followed").annotate(runs=runs).order_by())
    followed, other_way = counts.get(True, 0), counts.get(False, 0)
    if not (followed or other_way):
        return None
    # It is counted from the last run that followed it, as the rows of a popular text are too many to sort.
    last = rows.filter(was_followed=True).order_by("-run").values_list("run", flat=True).first()
    lately = rows.filter(was_followed=False, run__gt=last or 0).aggregate(runs=runs)["runs"]
    return Following(followed, other_way, counts.get(None, 0), lately)


# Their names when this module was `reach`.
Reach, reach_of = Usage, usage_of
