"""Which runs and machines got an experience, whether they followed it, and how those runs went."""

from dataclasses import dataclass

from django.db.models import Count, Q

from experiences.lib.statistics import Rate
from experiences.models import Alarm, Experience
from experiences.services.feedback import alarms, recall

RECENT_RUNS = 20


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
    same_advice = item.revisions.filter(advice_digest=item.live.advice_digest).values_list("pk", flat=True)
    rows = item.exposures.filter(revision__in=list(same_advice))
    counts = rows.aggregate(
        followed=Count("run", distinct=True, filter=Q(was_followed=True)),
        other_way=Count("run", distinct=True, filter=Q(was_followed=False)),
        unknown=Count("run", distinct=True, filter=Q(was_followed=None)),
    )
    if not (counts["followed"] or counts["other_way"]):
        return None
    latest = rows.exclude(was_followed=None).latest_runs(RECENT_RUNS) if counts["other_way"] else []
    lately = next((place for place, row in enumerate(latest) if row.was_followed), len(latest))
    return Following(**counts, lately=lately)


# Their names when this module was `reach`.
Reach, reach_of = Usage, usage_of
