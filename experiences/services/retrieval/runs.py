"""What each run was served."""

import hashlib
from collections.abc import Mapping
from functools import partial

from django.db import transaction
from django.db.models import Q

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
    TrialRun,
)
from experiences.models.prepared import Prepared
from experiences.readers.records import SessionRecord
from experiences.services import configuration
from experiences.services.retrieval import approved_index, audiences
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
    trials: Mapping[int, bool] | None = None,
) -> Retrieval:
    """Write down one answer to an agent. It is withheld if `found` is None, or the run is a control.

    `trials` are those that the request puts its run in, each with whether the run gets the new text.
    """
    run, trials = None, trials or {}
    if run_id:
        run = next(iter(_locked_run(key.pk, run_id)), None) or Run.objects.locked(key, run_id)
        if run.shown != Run.Shown.RECORDED:
            run.shown, run.arm = Run.Shown.RECORDED, _draw_arm(key, run_id, control_percent)
            run.save(update_fields=["shown", "arm"])
        if run.arm == Run.Arm.CONTROL:
            found, trials = None, {}
        _note(run, app, [revision for revision, _ in found or []], trials)
    results = Retrieval.Result
    # A trial's comparison is no gap in the library, so nobody is asked to write a lesson for it.
    result = results.HIT if found else results.WITHHELD if found is None or trials else results.MISS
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


def _note(run: Run, app: str, revisions: list[Revision], trials: Mapping[int, bool]) -> None:
    """Record what a run got. UFO repeats its request at every step, so this process writes it only once."""
    noted = (run.pk, run.created_at, app, frozenset(trials), *(revision.pk for revision in revisions))
    if noted in _noted:
        return
    if app and not _application_of(run.pk, application_key(app)):
        run.applications.add(*Application.objects.named([app]))
    _record_exposures(run, revisions)
    sides = [TrialRun(trial_id=trial, run=run, has_new_text=is_new) for trial, is_new in trials.items()]
    TrialRun.objects.bulk_create(sides, ignore_conflicts=True)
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


def _fit(example: Shown, revision: Revision) -> tuple[int, bool, bool, int]:
    """If several revisions match what was shown, the one with the most steps and tips is preferred."""
    lesson = revision.lesson
    # A text that has only ever been on trial was in no store.
    for_all_runs = Q(verdict=Decision.Verdict.APPROVED, trial=None) | Q(verdict=Decision.Verdict.PROMOTED)
    was_in_stores = revision.decisions.filter(for_all_runs).exists()
    return len(lesson.tips) + len(lesson.plan), example.is_as_served(lesson), was_in_stores, revision.pk


def note_inferred(run: Run, revisions: list[Revision] | None) -> None:
    if revisions is not None and Run.objects.filter(pk=run.pk).exclude(shown=Run.Shown.RECORDED).update(
        shown=Run.Shown.INFERRED
    ):
        _record_exposures(run, [_own_copy(revision, run.key) for revision in revisions])


def _own_copy(revision: Revision, key: AgentKey | None) -> Revision:
    """Two groups may each have a lesson with the same words. A machine's store holds that of its own."""
    if key is None or revision.experience.reach_id is None:
        return revision
    same = Revision.objects.asking(revision.request).filter(advice_digest=revision.advice_digest)
    own = list(approved_index.servable_among(same, audiences.groups_of(key)).order_by("pk"))
    return own[-1] if own and revision not in own else revision


def _record_exposures(run: Run, revisions: list[Revision]) -> None:
    rows = [Exposure(run=run, revision=r, experience_id=r.experience_id) for r in revisions]
    Exposure.objects.bulk_create(rows, ignore_conflicts=True)
