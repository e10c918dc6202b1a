"""Which texts in service are not for everyone, so that a search can leave them out before it chooses.

Each process holds a copy, and applies whatever changed since before it answers. The copy only steers the
search: `Revision.objects.servable` still has the last word.
"""

import threading
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.db.models import Q, QuerySet

from experiences.models import Audience, Experience, Library
from experiences.search import Ids


class RunningTrial(NamedTuple):
    id: int
    experience_id: int
    # The revision on trial, and the one that the other runs get.
    new: int
    previous: int | None
    percent: int
    salt: str


class Restriction(NamedTuple):
    # `Reach.group_ids`, or None for everyone.
    group_ids: str | None
    texts: tuple[int, ...]
    trial: RunningTrial | None


@dataclass(frozen=True)
class Restrictions:
    by_experience: dict[int, Restriction] = field(default_factory=dict)

    @cached_property
    def trials(self) -> dict[int, RunningTrial]:
        return {each.trial.id: each.trial for each in self.by_experience.values() if each.trial}

    @cached_property
    def trial_of(self) -> dict[int, int]:
        """The trial's id, for the texts on both sides of it."""
        return {text: t.id for t in self.trials.values() for text in (t.new, t.previous) if text}

    def hidden_from(self, audience: Audience) -> Ids:
        """The revisions in service that this audience may not get."""
        other_sides = [t.previous if t.id in audience.trials else t.new for t in self.trials.values()]
        out_of_reach = [
            texts for group_ids, texts in self._by_reach.items() if not _reaches(group_ids, audience)
        ]
        return np.concatenate([np.fromiter(filter(None, other_sides), np.int64), *out_of_reach])

    def on_trial_for(self, audience: Audience) -> list[int]:
        """The new texts of the trials that its groups take part in."""
        trials = self.trials.values()
        return [t.new for t in trials if _reaches(self.by_experience[t.experience_id].group_ids, audience)]

    @cached_property
    def _by_reach(self) -> dict[str, Ids]:
        found: dict[str, list[int]] = defaultdict(list)
        for each in self.by_experience.values():
            if each.group_ids:
                found[each.group_ids] += each.texts
        return {group_ids: np.array(texts, np.int64) for group_ids, texts in found.items()}


_lock = threading.Lock()
_held = Restrictions()
# The database that `_held` was read from, and its version.
_read_at: tuple[UUID | None, int] = (None, 0)


def current() -> Restrictions:
    """As of every decision committed so far."""
    global _held, _read_at
    with _lock:
        library, (identity, version) = Library.get(), _read_at
        if identity != library.identity or version > library.version:
            _held = _updated(Restrictions(), Experience.objects.filter(~Q(reach=None) | ~Q(trial=None)))
        elif version < library.version:
            _held = _updated(_held, Experience.objects.filter(version__gt=version))
        _read_at = library.identity, library.version
        return _held


def _updated(held: Restrictions, changed: QuerySet[Experience]) -> Restrictions:
    """A new object if anything differs, since other threads may be reading the old one."""
    columns = "pk state live reach__group_ids trial trial__previous trial__percent trial__salt".split()
    found: dict[int, Restriction | None] = {}
    for pk, state, live, group_ids, trial_id, previous, percent, salt in changed.values_list(*columns):
        found[pk] = None
        if state == Experience.State.APPROVED and (group_ids or trial_id):
            trial = RunningTrial(trial_id, pk, live, previous, percent, salt) if trial_id else None
            found[pk] = Restriction(group_ids, (live, previous) if previous else (live,), trial)
    if all(held.by_experience.get(pk) == restriction for pk, restriction in found.items()):
        return held
    return Restrictions({pk: each for pk, each in (held.by_experience | found).items() if each})


def _reaches(group_ids: str | None, audience: Audience) -> bool:
    return not group_ids or not audience.groups.isdisjoint(map(int, group_ids.split()))
