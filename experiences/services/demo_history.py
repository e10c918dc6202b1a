"""Two made-up weeks of agents asking and reporting, so that the demo's Overview has something to show."""

import random
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from experiences.lesson import Lesson, Tip
from experiences.models import (
    AgentKey,
    Decision,
    Event,
    Experience,
    Exposure,
    ModelCall,
    Retrieval,
    Revision,
    Run,
    Session,
    User,
)
from experiences.readers import Limits
from experiences.readers.plain import read_session
from experiences.services import accounts
from experiences.services.desk import changes, drafting, review
from experiences.services.feedback import alarms
from experiences.services.intake import ingest
from experiences.services.retrieval import runs

BAD_TIP = "If it asks whether to save, choose Don't Save to close the dialog."
UNCOVERED = [
    ("Merge two PDF files into one", "Acrobat.exe"),
    ("Export the document as a PDF", "WINWORD.EXE"),
    ("Add a drop-down list to a cell", "EXCEL.EXE"),
    ("给演示文稿添加页脚", "POWERPNT.EXE"),
]
JUNK = [
    "Click the window",
    "Wait for the page",
    "Scroll down",
    "Open it again",
    "Press Escape",
    "Try once more",
]


@transaction.atomic
def make_up(user: User) -> None:
    chance, now = random.Random(7), timezone.now()
    keys = [accounts.add_key(f"demo-pc-{number}")[0] for number in range(1, 7)]
    AgentKey.objects.update(created_at=now - timedelta(days=14), last_seen_at=now)
    Event.objects.filter(verb=Event.Verb.ADMINISTERED).update(created_at=now - timedelta(days=14))
    bad = Experience.objects.get(head__episode__session__name="close-workbook")
    good = [e.current for e in Experience.objects.approved().exclude(pk=bad.pk).order_by("pk")]
    approved_at = [now - timedelta(days=13 - place, hours=3) for place in range(len(good))]
    for revision, when in zip(good, approved_at, strict=True):
        _backdate(revision.experience, when)
    _backdate(bad, now - timedelta(days=3))

    for number in range(420):
        when = now - timedelta(days=13) * (1 - number / 420) - timedelta(hours=2)
        # The last machine went silent some days ago.
        key = chance.choice(keys if number < 300 else keys[:-1])
        revision = chance.choices(good, weights=[moment <= when for moment in approved_at])[0]
        is_covered = chance.random() < 0.55 + 0.3 * number / 420
        asked = (revision.request, revision.lesson.applications[0])
        request, app = asked if is_covered else chance.choices(UNCOVERED, weights=[5, 4, 2, 1])[0]
        arm = Run.Arm.CONTROL if chance.random() < 0.2 else Run.Arm.SERVED
        served = None if arm == Run.Arm.CONTROL else [(revision, 0.9)] * is_covered
        _run(
            key,
            f"run-{number}",
            arm,
            request,
            app,
            served,
            chance.random() < (0.84 if served else 0.55),
            when,
        )

    bad = review.approve(
        bad, by=user, seen=bad.version, edited=bad.current.lesson.changed(tips=[Tip(text=BAD_TIP)])
    )
    AgentKey.objects.filter(pk=keys[3].pk).update(pulled_version=bad.version)
    for number in range(25):
        when = now - timedelta(minutes=78 - 3 * number)
        served = [(bad.current, 0.9)]
        _run(
            keys[number % 3],
            f"close-{number}",
            Run.Arm.SERVED,
            str(bad),
            "EXCEL.EXE",
            served,
            number % 12 == 5,
            when,
        )
    _send_draft_that_followed_the_tip(keys[5 % 3], "close-5")
    _spread_review_work(user, chance, now)
    _backdate(bad, now - timedelta(minutes=80))
    _put_log_in_order()
    alarms.check(bad)


def _run(
    key: AgentKey,
    run_id: str,
    arm: str,
    request: str,
    app: str,
    served: list[tuple[Revision, float]] | None,
    succeeded: bool,
    when: datetime,
) -> None:
    retrieval = Retrieval.objects.filter(pk=runs.record(key, run_id, request, app, served).pk)
    retrieval.update(created_at=when)
    run = Run.objects.filter(key=key, name=run_id)
    outcome = "success" if succeeded else "failure"
    run.update(created_at=when, judged_at=when, outcome=outcome, outcome_source="checker", is_reported=True)
    run.update(arm=arm)
    Exposure.objects.filter(run__in=run).update(created_at=when)
    AgentKey.objects.filter(pk=key.pk).update(last_seen_at=when)


def _send_draft_that_followed_the_tip(key: AgentKey, run_id: str) -> None:
    steps = [{"action": "click", "control": control} for control in ("Close", "Don't Save")]
    session = {"request": "Close the budget workbook", "app": "EXCEL.EXE", "steps": steps}
    ingest.import_records([read_session(session, Limits())], ingest.Delivery(key=key, run_id=run_id))
    drafting.summarise_next(fold=False)


def _backdate(experience: Experience, when: datetime) -> None:
    """Move all that has happened to it since then, so that its history, the log and the Overview agree."""
    sessions = Session.objects.filter(episodes__evidence__experience=experience)
    for rows in (
        Experience.objects.filter(pk=experience.pk),
        experience.revisions.all(),
        Decision.objects.filter(revision__experience=experience),
        Event.objects.filter(Q(experience=experience) | Q(session__in=sessions)),
        sessions,
    ):
        rows.filter(created_at__gt=when).update(created_at=when)
    Experience.objects.in_queue().filter(pk=experience.pk).update(waiting_since=when)


def _put_log_in_order() -> None:
    """The log is listed in the order in which it was written."""
    events = list(Event.objects.order_by("created_at", "pk"))
    Event.objects.all().delete()
    for event in events:
        event.pk = None
    Event.objects.bulk_create(events)


def _spread_review_work(user: User, chance: random.Random, now: datetime) -> None:
    for request in JUNK:
        junk = changes.create(
            Lesson(request=request, plan=[request]), changes.Authorship(Revision.Origin.BUILTIN)
        )
        review.reject(junk, by=user, seen=junk.version, reason="Not worth keeping")
        _backdate(junk, now - timedelta(days=chance.randrange(13), hours=2))
    for days, draft in zip((8, 4, 2, 1), Experience.objects.in_queue().order_by("pk"), strict=False):
        _backdate(draft, now - timedelta(days=days, hours=1))
    for _ in range(150):
        sent, received = chance.randrange(2500, 6000), chance.randrange(250, 500)
        ModelCall.objects.create(
            model="made-up-model",
            input_tokens=sent,
            output_tokens=received,
            cost=(2.5 * sent + 10 * received) / 1e6,
            created_at=now - timedelta(days=13.5 * chance.random()),
        )
