"""How a set of runs went: their success and their steps."""

from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, IntegerField, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from experiences.lib.statistics import Mean, Rate
from experiences.models import Outcome, Run, Session

_FULLEST_SESSION = Session.objects.filter(run=OuterRef("pk"), step_count__gt=0).order_by("-step_count")
# The steps that a run reported, or else those of its session. Null if it has neither.
STEPS_TAKEN = Coalesce(
    "steps", Subquery(_FULLEST_SESSION.values("step_count")[:1]), output_field=IntegerField()
)


@dataclass(frozen=True)
class RunFigures:
    success: Rate
    # Of the judged runs only, as the others may still be under way.
    steps: Mean
    unjudged: int

    @property
    def runs(self) -> int:
        return self.success.runs + self.unjudged


def figures_of(runs: QuerySet[Run]) -> RunFigures:
    outcomes: Counter[str] = Counter()
    steps: Counter[int] = Counter()
    rows = runs.annotate(taken=STEPS_TAKEN).values_list("outcome", "taken").annotate(count=Count("*"))
    for outcome, taken, count in rows:
        outcomes[outcome] += count
        if taken is not None and outcome != Outcome.UNKNOWN:
            steps[taken] += count
    successes = outcomes[Outcome.SUCCESS]
    success = Rate(successes, successes + outcomes[Outcome.FAILURE])
    return RunFigures(success, Mean.of(steps), unjudged=outcomes[Outcome.UNKNOWN])
