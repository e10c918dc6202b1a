"""Success rates of the runs that got an experience, and alarms for experiences that look harmful."""

import json
import urllib.request
from datetime import datetime

from django.db.models import Count, F, Q, QuerySet
from django.utils import timezone

from experiences.lib.statistics import (
    BASELINE_RUNS,
    FEWEST_BASELINE_RUNS,
    RECENT_RUNS,
    Difference,
    Rate,
    looks_harmful,
)
from experiences.models import Alarm, Experience, Outcome, Run, User
from experiences.services import activity, configuration, hosts
from experiences.services.errors import Refused


def rate_of(runs: QuerySet[Run]) -> Rate:
    succeeded, failed = Q(outcome=Outcome.SUCCESS), Q(outcome=Outcome.FAILURE)
    return Rate(
        **runs.aggregate(successes=Count("pk", filter=succeeded), runs=Count("pk", filter=succeeded | failed))
    )


def success_of(experience: Experience) -> Rate:
    return rate_of(Run.objects.filter(pk__in=experience.exposures.values("run")))


def baseline_of(experience: Experience, *, anywhere: bool = False) -> Rate:
    """The latest runs in its applications that are not known to have got it."""
    runs = Run.objects.judged().exclude(pk__in=experience.exposures.values("run"))
    if not anywhere and (applications := list(experience.applications.all())):
        runs = runs.in_any(applications)
    outcomes = list(runs.order_by("-pk").values_list("outcome", flat=True)[:BASELINE_RUNS])
    return Rate(outcomes.count(Outcome.SUCCESS), len(outcomes))


def effect(runs: QuerySet[Run]) -> Difference:
    """Compares the randomly drawn served and control groups, including runs for which nothing was found."""
    return Difference(rate_of(runs.filter(arm=Run.Arm.SERVED)), rate_of(runs.filter(arm=Run.Arm.CONTROL)))


def check_since(moment: datetime) -> None:
    """Look again at every served experience that has had an outcome since then."""
    judged = Run.objects.filter(judged_at__gte=moment).values("exposures__experience")
    for experience in Experience.objects.approved().filter(pk__in=judged):
        check(experience)


def check(experience: Experience) -> None:
    """Raise an alarm if the experience looks harmful. Only a person can suspend it."""
    # A new wording makes a new revision, but not new advice.
    same_advice = Q(revision__advice_digest=F("experience__live__advice_digest"))
    last = experience.alarms.filter(same_advice).order_by("pk").last()
    if last and last.closed_at is None:
        return
    exposures = experience.exposures.filter(same_advice)
    runs = Run.objects.judged().filter(pk__in=exposures.values("run"))
    if last:
        runs = runs.filter(created_at__gt=last.closed_at)  # A person has reviewed the earlier runs.
    latest = runs.order_by("-pk").values_list("outcome", flat=True)[:RECENT_RUNS]
    outcomes = [outcome == Outcome.SUCCESS for outcome in latest][::-1]
    if all(outcomes):
        return
    baseline = baseline_of(experience)
    if baseline.runs < FEWEST_BASELINE_RUNS:
        baseline = baseline_of(experience, anywhere=True)
    if looks_harmful(outcomes, baseline):
        lately = outcomes[-25:]
        summary = f"{sum(lately)} of its last {len(lately)} runs succeeded, "
        summary += f"against {baseline.share:.0%} of other runs."
        # Two workers may get here at once; the database keeps one.
        alarm = Alarm(experience=experience, revision_id=experience.live_id or 0, summary=summary)
        Alarm.objects.bulk_create([alarm], ignore_conflicts=True)


def dismiss(alarm: Alarm, *, by: User) -> None:
    Alarm.objects.filter(pk=alarm.pk, closed_at=None).update(closed_at=timezone.now())
    activity.record(by, activity.Verb.KEPT, alarm.experience, alarm.summary)


def notify() -> None:
    """Send open alarms to the webhook. One that fails to arrive is sent again later."""
    url = configuration.current().EXPERIENCE_WEBHOOK_URL
    unsent = Alarm.objects.open().filter(is_notified=False).select_related("revision")
    if url and unsent.exists():
        with hosts.one_at_a_time("webhook"):
            _send(unsent, url)


def _send(alarms: QuerySet[Alarm], url: str) -> None:
    for alarm in alarms:
        link = configuration.server_address() + alarm.experience.get_absolute_url()
        body = {
            "event": "needs_attention",
            "text": f"Experience {alarm.experience_id} looks harmful. {alarm.summary} {link}",
            "id": alarm.experience_id,
            "revision": alarm.revision.number,
            "request": alarm.revision.request,
            "url": link,
        }
        request = urllib.request.Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        try:
            urllib.request.urlopen(request, timeout=10).close()
        except OSError as error:
            raise Refused(f"The webhook did not accept an alarm: {error}") from None
        Alarm.objects.filter(pk=alarm.pk).update(is_notified=True)
