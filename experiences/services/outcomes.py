"""How runs ended."""

from django.db import transaction

from experiences.models import AgentKey, Library, Outcome, Run
from experiences.textfiles import storable


@transaction.atomic
def report(key: AgentKey, run_id: str, outcome: str, source: str, steps: int | None = None) -> Run:
    Library.lock()
    run, _ = Run.objects.get_or_create(key=key, name=storable(run_id.strip()))
    if outcome != Outcome.UNKNOWN:
        run.judge(outcome, source)
    run.steps = run.steps if steps is None else steps
    run.save()
    return run
