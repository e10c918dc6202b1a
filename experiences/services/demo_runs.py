"""Made-up runs for the demo. They are only what agents would have sent: no figure is made up."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from experiences.models import (
    AgentKey,
    Application,
    Experience,
    Exposure,
    Outcome,
    OutcomeSource,
    Retrieval,
    Revision,
    Run,
    Served,
    Session,
    Trial,
    TrialRun,
)
from experiences.readers import Limits
from experiences.readers.plain import read_session
from experiences.services.desk import drafting, filing, task_runs
from experiences.services.desk.changes import Authorship
from experiences.services.intake import ingest


@dataclass(frozen=True)
class MadeUpRun:
    key: AgentKey
    name: str
    when: datetime
    request: str
    app: str
    got: Revision | None
    succeeded: bool
    steps: int
    arm: str = Run.Arm.SERVED
    trial: Trial | None = None

    @property
    def result(self) -> str:
        results = Retrieval.Result
        return results.HIT if self.got else results.WITHHELD if self.arm == Run.Arm.CONTROL else results.MISS


def store(made_up: Sequence[MadeUpRun]) -> None:
    """As if each had asked once and reported its outcome. One by one, they would double the demo's start."""
    made_up = sorted(made_up, key=lambda each: each.when)
    runs = Run.objects.bulk_create(map(_run, made_up))
    pairs = list(zip(made_up, runs, strict=True))
    apps = {name: Application.objects.named([name])[0] for name in sorted({each.app for each in made_up})}
    link = Run.applications.through
    link.objects.bulk_create(link(run=run, application=apps[each.app]) for each, run in pairs)
    retrievals = Retrieval.objects.bulk_create(_retrieval(each, run) for each, run in pairs)
    Served.objects.bulk_create(
        Served(retrieval=retrieval, revision=each.got, rank=1, score=0.9)
        for each, retrieval in zip(made_up, retrievals, strict=True)
        if each.got
    )
    Exposure.objects.bulk_create(
        Exposure(run=run, revision=each.got, experience_id=each.got.experience_id, created_at=each.when)
        for each, run in pairs
        if each.got
    )
    TrialRun.objects.bulk_create(
        TrialRun(trial=each.trial, run=run, has_new_text=each.got == each.trial.revision)
        for each, run in pairs
        if each.trial
    )


def send_session(run: MadeUpRun, controls: Sequence[str], request: str = "") -> Session:
    click = {"action": "click_input", "arguments": {"button": "left", "double": False}}
    steps = [click | {"control": control} for control in controls]
    record = read_session({"request": request or run.request, "app": run.app, "steps": steps}, Limits())
    ingest.import_records([record], ingest.Delivery(key=run.key, run_id=run.name, save=True))
    return Session.objects.get(run__key=run.key, run__name=run.name)


def file_waiting_beside(experience: Experience) -> None:
    """As the worker would, but told which lesson is alike, since the embedding model may not be here yet."""
    while episode := drafting.claim():
        sketch = task_runs.sketch_of(episode)
        authorship = Authorship(Revision.Origin.BUILTIN, episode=episode, route=sketch.route)
        filing.finish(episode, sketch.lesson, authorship, [Experience.objects.get(pk=experience.pk)], sketch)


def _run(made_up: MadeUpRun) -> Run:
    return Run(
        key=made_up.key,
        name=made_up.name,
        shown=Run.Shown.RECORDED,
        arm=made_up.arm,
        outcome=Outcome.SUCCESS if made_up.succeeded else Outcome.FAILURE,
        outcome_source=OutcomeSource.CHECKER,
        is_reported=True,
        steps=made_up.steps,
        created_at=made_up.when,
        judged_at=made_up.when,
    )


def _retrieval(made_up: MadeUpRun, run: Run) -> Retrieval:
    return Retrieval(
        key=made_up.key,
        run=run,
        request=made_up.request,
        application=made_up.app,
        result=made_up.result,
        created_at=made_up.when,
    )
