"""What each run was served."""

import hashlib
from functools import partial

from django.db import transaction

from experiences.lesson import application_key
from experiences.lib.textfiles import decode
from experiences.models import (
    AgentKey,
    Application,
    Decision,
    Exposure,
    Library,
    Retrieval,
    Revision,
    Run,
    Served,
)
from experiences.models.prepared import Prepared
from experiences.readers.records import SessionRecord
from experiences.services import configuration
from experiences.ufo.shown import Shown, shown_in

_locked_run = Prepared(
    lambda key, name: Run.objects.select_for_update(no_key=True).filter(key=key, name=name)
)
_application_of = Prepared(lambda run, key: Application.objects.filter(runs=run, key=key))
MOST_NOTED = 2000
_noted: set[tuple[object, ...]] = set()


@transaction.atomic
def record(
    key: AgentKey,
    run_id: str,
    request: str,
    app: str,
    found: list[tuple[Revision, float]] | None,
    control_percent: int = 0,
) -> Retrieval:
    """Write down one answer to an agent. It is withheld if `found` is None, or the run is a control."""
    run = None
    if run_id:
        run = next(iter(_locked_run(key.pk, run_id)), None) or Run.objects.locked(key, run_id)
        if run.shown != Run.Shown.RECORDED:
            run.shown, run.arm = Run.Shown.RECORDED, _draw_arm(key, run_id, control_percent)
            run.save(update_fields=["shown", "arm"])
        if run.arm == Run.Arm.CONTROL:
            found = None
        _note(run, app, [revision for revision, _ in found or []])
    results = Retrieval.Result
    result = results.WITHHELD if found is None else results.HIT if found else results.MISS
    retrieval = Retrieval.objects.create(
        key=key, run=run, request=request, application=app[:200], result=result
    )
    Served.objects.bulk_create(
        Served(retrieval=retrieval, revision=revision, rank=rank, score=score)
        for rank, (revision, score) in enumerate(found or [], start=1)
    )
    if key.retrieved_version != (served_version := Library.get().served_version):
        AgentKey.objects.filter(pk=key.pk).update(retrieved_version=served_version)
    return retrieval


def _note(run: Run, app: str, revisions: list[Revision]) -> None:
    """Record what a run got. UFO repeats its request at every step, so this process writes it only once."""
    noted = (run.pk, run.created_at, app, *(revision.pk for revision in revisions))
    if noted in _noted:
        return
    if app and not _application_of(run.pk, application_key(app)):
        run.applications.add(*Application.objects.named([app]))
    _record_exposures(run, revisions)
    if len(_noted) > MOST_NOTED:
        _noted.clear()
    transaction.on_commit(lambda: _noted.add(noted))


def _draw_arm(key: AgentKey, run_id: str, control_percent: int) -> str:
    """Choose the served or control group at a run's first request. Later settings do not change it."""
    if not control_percent:
        return Run.Arm.NONE
    draw = int(hashlib.sha256(f"{key.digest} {run_id}".encode()).hexdigest(), 16) % 100
    return Run.Arm.CONTROL if draw < control_percent else Run.Arm.SERVED


def infer_shown(record: SessionRecord) -> list[Revision] | None:
    """What a machine with a pulled store showed its agent, or None if its logs cannot tell."""
    log = next((original for original in record.originals if original.name == "request.log"), None)
    if log is None or record.is_earlier_run:
        return None
    shown = shown_in(decode(log.read()), configuration.current().limits)
    if shown is None:
        return None
    once_approved = Revision.objects.filter(decisions__verdict=Decision.Verdict.APPROVED)
    found = []
    for example in shown:
        fitting = [r for r in once_approved.asking(example.request) if example.is_of(r.lesson)]
        if fitting:
            found.append(max(fitting, key=partial(_fit, example)))
    return found


def _fit(example: Shown, revision: Revision) -> tuple[int, bool, int]:
    """If several revisions match what was shown, the one with the most steps and tips is preferred."""
    lesson = revision.lesson
    return len(lesson.tips) + len(lesson.plan), example.is_as_served(lesson), revision.pk


def note_inferred(run: Run, revisions: list[Revision] | None) -> None:
    if revisions is not None and Run.objects.filter(pk=run.pk).exclude(shown=Run.Shown.RECORDED).update(
        shown=Run.Shown.INFERRED
    ):
        _record_exposures(run, revisions)


def _record_exposures(run: Run, revisions: list[Revision]) -> None:
    rows = [Exposure(run=run, revision=r, experience_id=r.experience_id) for r in revisions]
    Exposure.objects.bulk_create(rows, ignore_conflicts=True)
