"""`review.suspend` for thousands at once."""

import time
from collections.abc import Iterable

from django.db import connection, transaction
from django.db.models import F

from experiences.lib.textfiles import storable
from experiences.models import Alarm, Decision, Evidence, Experience, Library, User
from experiences.services.desk import actions, changes, decisions, review

State = Experience.State

# SQLite's writers do not queue: each tries again ten times a second. This leaves them a gap.
SECONDS_BETWEEN_BATCHES = 0.1
AT_ONCE = 1000


@actions.together()
def suspend_served(ids: Iterable[int], *, by: User, reason: str) -> list[int]:
    """Suspend those that are still approved, as one action, and return their ids.

    Each batch is committed by itself, so that agents are answered meanwhile.
    """
    decisions.require_reviewer(by)
    reason, ordered = review.required(reason), sorted(set(ids))
    batches = []
    for first in range(0, len(ordered), AT_ONCE):
        if first and not connection.in_atomic_block:
            time.sleep(SECONDS_BETWEEN_BATCHES)
        batches.append(_suspend_some(ordered[first : first + AT_ONCE], by, reason))
    for batch in batches:
        copied = Evidence.objects.filter(
            experience__in=batch, episode__session__run__exposures__experience=F("experience")
        )
        for pk in set(copied.values_list("experience", flat=True)):
            changes.recount(Experience(pk=pk))
    return [pk for batch in batches for pk in batch]


@transaction.atomic
def _suspend_some(ids: list[int], by: User, reason: str) -> list[int]:
    Library.lock()
    needed = "state reach waiting_since endorsed_by live__number trial__percent".split()
    rows = Experience.objects.filter(pk__in=ids).select_related("live", "trial").only(*needed)
    items = [item for item in rows.order_by("pk") if item.served_id]
    # Undo must open an alarm again, which only the way for a single experience records.
    alarmed = set(
        Alarm.objects.filter(experience__in=ids, closed_at=None).values_list("experience", flat=True)
    )
    for item in items:
        if item.pk in alarmed:
            review.suspend(item, by=by, reason=reason)
    if plain := [item for item in items if item.pk not in alarmed]:
        columns: dict[str, object] = {"state": State.SUSPENDED, "claimed_by": None, "claimed_until": None}
        verdict = Decision.Verdict.SUSPENDED
        decisions.decide_all(plain, verdict, by, columns=columns, detail=storable(reason), reason=reason)
    return [item.pk for item in items]
