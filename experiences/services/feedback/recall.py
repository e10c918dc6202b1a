"""Tracing a bad experience, and taking many out of service at once."""

from dataclasses import dataclass
from datetime import datetime

from django.db import transaction
from django.db.models import Count, Max, Q, QuerySet

from experiences.lesson import application_key
from experiences.models import (
    AgentKey,
    Decision,
    Experience,
    Exposure,
    Library,
    Revision,
    Served,
    TipSource,
    User,
)
from experiences.models.experiences import ExperienceQuerySet
from experiences.services.desk import merges, review


@dataclass
class Machine:
    key: AgentKey
    runs: int = 0
    last_served: datetime | None = None
    # Its pulled store has a text of this experience that is no longer served.
    holds_stale: bool = False


def exposures_of(experiences: list[Experience]) -> QuerySet[Exposure]:
    """One row for each run that got each of them, newest first."""
    latest = (
        Exposure.objects.filter(experience__in=experiences)
        .values("run", "experience")
        .annotate(last=Max("pk"))
    )
    rows = Exposure.objects.filter(pk__in=latest.values("last"))
    return rows.select_related("run__key", "revision").order_by("-pk")


def machines_of(experience: Experience) -> list[Machine]:
    """The machines that were served it, and those whose pulled store holds a text no longer served."""
    machines = {key.pk: Machine(key) for key in AgentKey.objects.order_by("name")}
    by_key = experience.exposures.exclude(run__key=None).values_list("run__key")
    for pk, runs, last in by_key.annotate(Count("run", distinct=True), Max("created_at")):
        machines[pk].runs, machines[pk].last_served = runs, last
    unnamed = Served.objects.filter(revision__experience=experience, retrieval__run=None)
    for pk, last in unnamed.values_list("retrieval__key").annotate(Max("retrieval__created_at")):
        machines[pk].last_served = max(last, machines[pk].last_served or last)
    decisions = list(Decision.objects.filter(revision__experience=experience).order_by("version"))
    for machine in machines.values():
        if machine.key.pulled_version is not None:
            # The first decision after the pull records what was served until then.
            before = next((d.before for d in decisions if d.version > machine.key.pulled_version), None)
            was_served = before and before["state"] == Experience.State.APPROVED
            machine.holds_stale = bool(before and was_served and before["live"] != experience.served_id)
    return [machine for machine in machines.values() if machine.last_served or machine.holds_stale]


def matching(*, app: str = "", key: str = "", approver: str = "") -> ExperienceQuerySet:
    """The approved experiences that match every filter given. With no filter, nothing matches."""
    found = Experience.objects.approved()
    if key:
        sent = Revision.objects.filter(key__name=key).values_list("experience", flat=True)
        lent = TipSource.objects.filter(key__name=key).values_list("experience", flat=True)
        found = found.filter(Q(pk__in=sent) | Q(pk__in=lent) | Q(pk__in=merges.merged_into([*sent, *lent])))
    if approver:
        verdicts = [Decision.Verdict.APPROVED, Decision.Verdict.ENDORSED]
        vouched = Decision.objects.filter(verdict__in=verdicts, by__username__iexact=approver)
        # Any revision counts, because whoever approved a later small edit may not have checked the rest.
        ids = vouched.values_list("revision__experience", flat=True)
        found = found.filter(Q(pk__in=ids) | Q(pk__in=merges.merged_into(ids)))
    if app:
        # `applications` follows the latest text. If that is an unapproved change, the served text is used.
        changing = found.filter(waiting_since__isnull=False).values_list("pk", "live__content__applications")
        served_for_it = [pk for pk, names in changing if application_key(app) in map(application_key, names)]
        listed = Experience.applications.through.objects.filter(application__key=application_key(app))
        found = found.filter(
            Q(pk__in=listed.values("experience"), waiting_since=None) | Q(pk__in=served_for_it)
        )
    return found.select_related("head", "live").order_by("pk") if app or key or approver else found.none()


@transaction.atomic
def suspend_all(experiences: list[Experience], *, by: User, reason: str) -> list[Experience]:
    """An experience that is already suspended is skipped."""
    review.required(reason)
    Library.lock()
    for experience in experiences:
        experience.refresh_from_db()
        if experience.state != Experience.State.SUSPENDED:
            review.suspend(experience, by=by, reason=reason)
    return experiences
