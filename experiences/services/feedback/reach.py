"""Which runs and machines got an experience, and how those runs went."""

from dataclasses import dataclass

from experiences.lib.statistics import Rate
from experiences.models import Alarm, Experience
from experiences.services.feedback import alarms, recall


@dataclass(frozen=True)
class Reach:
    run_count: int
    success: Rate
    # The success of the other runs in its applications.
    baseline: Rate
    machines: list[recall.Machine]
    alarm: Alarm | None


def reach_of(item: Experience) -> Reach | None:
    """None for an experience that no agent can have got."""
    if not (item.live_id or item.exposures.exists()):
        return None
    return Reach(
        run_count=item.exposures.values("run").distinct().count(),
        success=alarms.success_of(item),
        baseline=alarms.baseline_of(item),
        machines=recall.machines_of(item),
        alarm=item.alarms.open().first(),
    )
