"""A step at which the runs that follow a plan keep failing or stopping."""

from collections import Counter

from django.db import transaction

from experiences.models import Concern, Experience, Library
from experiences.services.desk import concerns

FAILING_STEP = Concern.Kind.FAILING_STEP
RUNS_WEIGHED = 10
# Of the last few runs that followed it, this many must have failed at one step.
FEWEST_RUNS, LAST_FEW = 3, 6
# This many runs in a row that get past the step take the concern back.
PASSED_AGAIN = 3


@transaction.atomic
def check(experience: Experience) -> None:
    """Raise, update or take back its concern."""
    followed = experience.exposures.of_served_advice().filter(was_followed=True)
    standing = Concern.objects.open().filter(kind=FAILING_STEP, experience=experience)
    Library.lock()
    if looked_at := concerns.looked_at(FAILING_STEP, experience):
        followed = followed.filter(created_at__gt=looked_at)
    rows = followed.latest_runs(RUNS_WEIGHED)
    steps = [row.failed_step for row in rows]
    step, count = next(iter(Counter(filter(None, steps)).most_common(1)), (None, 0))
    keeps_failing = count >= FEWEST_RUNS and step in steps[:PASSED_AGAIN]
    if not keeps_failing:
        standing.delete()
    elif standing.exists() or steps[:LAST_FEW].count(step) >= FEWEST_RUNS:
        failed = [row for row in rows if row.failed_step == step]
        facts = {
            "step": step,
            "runs": [row.run_id for row in failed],
            "sessions": [row.episode.session_id for row in failed if row.episode],
            "failed": count,
            "followed": len(rows),
        }
        experience.refresh_from_db()
        if experience.served_id:
            concerns.note(FAILING_STEP, experience, facts)
