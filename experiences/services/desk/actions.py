"""Recording what a person's action changes. `undoing` puts it back."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db import transaction
from django.db.models import Model, Q, QuerySet
from django.utils import timezone

from experiences.models import (
    Action,
    Alarm,
    Change,
    Concern,
    Decision,
    Episode,
    Evidence,
    Experience,
    Library,
    Suggestion,
    TipSource,
    User,
)
from experiences.models.actions import Columns

Kind = Action.Kind
Rows = dict[int, Columns]

# The columns that an action may change. Claims and counts are left out, since they follow from other things.
COLUMNS: dict[type[Model], str] = {
    Experience: (
        "version state head_id live_id reach_id trial_id waiting_since folded_into_id came_with_id "
        "endorsed_by_id"
    ),
    Evidence: "experience_id episode_id how draft_id came_with_id created_at",
    Suggestion: "experience_id text by_id dismissed",
    TipSource: "experience_id text episode_id success_id key_id",
    Episode: "state redraft_of_id instruction is_improving error released kept_apart awaits_folding",
    Alarm: "closed_at",
    Concern: "closed_at",
}
TABLES = {model.__name__.lower(): model for model in COLUMNS}
# What an action changes when it moves runs from one experience to another.
RUNS = (Evidence, Suggestion, TipSource)
ROWS_AT_ONCE = 500


@dataclass
class Recording:
    # An approval learns only as it goes whether it is the first of two.
    kind: Kind


@dataclass
class _Batch:
    action_id: int | None = None
    subjects: set[int] = field(default_factory=set)


_batch: ContextVar[_Batch | None] = ContextVar("batch", default=None)
_is_recording = ContextVar("is_recording", default=False)


@contextmanager
def together() -> Iterator[None]:
    """All that is recorded inside is one action, although each part may have its own transaction."""
    token = _batch.set(_batch.get() or _Batch())
    try:
        yield
    finally:
        _batch.reset(token)


@contextmanager
def recording(by: User, kind: Kind, *ids: int, also: Collection[type[Model]] = ()) -> Iterator[Recording]:
    """A transaction whose changes to these experiences and their members can be undone.

    The action is named after the first. `also` names the further tables in which it changes their rows.
    """
    record = Recording(kind)
    if _is_recording.get():
        yield record
        return
    token = _is_recording.set(True)
    try:
        with transaction.atomic():
            start = Library.lock().version
            watched = _watched(ids, also)
            before = {rows.model: _read(rows) for rows in watched}
            yield record
            changes = [change for rows in watched for change in _changes(rows, before[rows.model], ids)]
            if any(change.before != change.after for change in changes):
                action_id = _keep(by, record.kind, ids[:1], changes)
                Decision.objects.filter(revision__experience__in=ids, version__gt=start).update(
                    action=action_id
                )
    finally:
        _is_recording.reset(token)


def keep_each(by: User, kind: Kind, before: Rows) -> int:
    """`recording`, for many experiences of which only their own rows changed. Returns the action's id."""
    after = read(Experience, before)
    changes = [Change(table="experience", row=pk, before=before[pk], after=after[pk]) for pk in before]
    return _keep(by, kind, list(before), changes)


def read(model: type[Model], ids: Collection[int]) -> Rows:
    """Those of the rows that exist."""
    rows: Rows = {}
    ordered = sorted(ids)
    for first in range(0, len(ordered), ROWS_AT_ONCE):
        rows |= _read(model._default_manager.filter(pk__in=ordered[first : first + ROWS_AT_ONCE]))
    return rows


def _watched(ids: Collection[int], also: Collection[type[Model]]) -> list[QuerySet[Any]]:
    members, episodes = Q(folded_into__in=ids), Q(redraft_of__in=ids)
    if Evidence in also:
        episodes |= Q(pk__in=Evidence.objects.filter(experience__in=ids).values("episode"))
    else:
        # There may be thousands of merged members, and a decision changes none of them.
        members &= ~Q(state=Experience.State.MERGED)
    return [
        Experience.objects.filter(Q(pk__in=ids) | members),
        Episode.objects.filter(episodes),
        *(model._default_manager.filter(experience__in=ids) for model in also),
    ]


def _read(rows: QuerySet[Any]) -> Rows:
    names = COLUMNS[rows.model].split()
    return {
        pk: {
            name: value.isoformat() if isinstance(value, datetime) else value
            for name, value in zip(names, values, strict=True)
        }
        for pk, *values in rows.order_by().values_list("pk", *names)
    }


def _changes(rows: QuerySet[Any], before: Rows, ids: Collection[int]) -> Iterator[Change]:
    after = _read(rows) if rows.model in RUNS else read(rows.model, before)
    for pk in sorted({*before, *after}):
        # A named experience is kept even if it is unchanged, so that a later change to it stops the undo.
        if before.get(pk) != after.get(pk) or (rows.model is Experience and pk in ids):
            yield Change(
                table=rows.model.__name__.lower(), row=pk, before=before.get(pk), after=after.get(pk)
            )


def _keep(by: User, kind: Kind, subjects: Sequence[int], changes: list[Change]) -> int:
    batch = _batch.get() or _Batch()
    batch.subjects.update(subjects)
    begun = Action.objects.filter(pk=batch.action_id or 0, by=by)
    if not (batch.action_id and begun.update(count=len(batch.subjects), finished_at=timezone.now())):
        action = Action.objects.create(by=by, kind=kind, experience_id=subjects[0], count=len(subjects))
        batch.action_id, batch.subjects = action.pk, set(subjects)
    for change in changes:
        change.action_id = batch.action_id
    Change.objects.bulk_create(changes, ROWS_AT_ONCE)
    return batch.action_id
