"""Who asks: the groups of an agent's key, and the side of each trial that its run is drawn for."""

import hashlib
from collections.abc import Iterable

from experiences.models import AgentKey, Audience, KeyGroup
from experiences.models.prepared import Prepared
from experiences.services.retrieval import restrictions
from experiences.services.retrieval.restrictions import RunningTrial

_groups_of = Prepared(lambda key: KeyGroup.objects.filter(keys=key).order_by())


def groups_of(key: AgentKey) -> Audience:
    """Read for each request, so that a change holds at once in every process."""
    return of_groups(_groups_of(key.pk))


def of_groups(groups: Iterable[KeyGroup]) -> Audience:
    return Audience(frozenset(group.pk for group in groups))


def draw(key: AgentKey, run_id: str) -> dict[RunningTrial, bool]:
    """For each running trial, whether this run gets its new text. The same run always draws the same.

    A request with no `run_id` is in no trial, since nobody could tell how it went.
    """
    trials = restrictions.current().trials.values() if run_id else ()
    return {trial: _lot(trial.salt, key, run_id) < trial.percent for trial in trials}


def in_trials(audience: Audience, sides: dict[RunningTrial, bool]) -> Audience:
    return Audience(audience.groups, frozenset(trial.id for trial, is_new in sides.items() if is_new))


def in_every_trial(audience: Audience) -> Audience:
    """For a person who wants to see the texts on trial. It is never an agent's audience."""
    return Audience(audience.groups, frozenset(restrictions.current().trials))


def _lot(salt: str, key: AgentKey, run_id: str) -> int:
    """From 0 to 99."""
    return int.from_bytes(hashlib.sha256(f"{salt} {key.pk} {run_id}".encode()).digest()[:8]) % 100
