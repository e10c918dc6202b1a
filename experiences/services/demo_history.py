"""Two made-up weeks of agents asking and reporting, so that the demo's Overview has something to show."""

import random
from collections.abc import Iterator
from dataclasses import replace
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
    ModelCall,
    Revision,
    Run,
    Session,
    Trial,
    User,
)
from experiences.services import accounts, demo_runs
from experiences.services.demo_runs import MadeUpRun
from experiences.services.desk import changes, drafting, review
from experiences.services.feedback import alarms, following, trial_results

GROUP = "Finance"
# The sessions whose lessons have a story.
HARMFUL, ON_TRIAL, NOT_FOLLOWED, FOR_THE_GROUP = (
    "close-workbook",
    "bookmark-page",
    "table-of-contents",
    "chart-to-slide",
)
# An update has moved the command.
OLD_WAY = ["References", "Table of Contents", "Automatic Table 1"]
NEW_WAY = ["Insert", "Document Parts", "Table of Contents", "Automatic Table 1"]
GOOD_TIP = "If 'Favorites bar' is not in the list, press Ctrl+Shift+B to show the bar, then try again."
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
    keys = [accounts.add_key(f"demo-pc-{n}", groups=[GROUP] * (n < 3))[0] for n in range(1, 7)]
    AgentKey.objects.update(created_at=now - timedelta(days=14), last_seen_at=now)
    Event.objects.filter(verb=Event.Verb.ADMINISTERED).update(created_at=now - timedelta(days=14))
    bad, tried, outdated = map(_lesson_from, (HARMFUL, ON_TRIAL, NOT_FOLLOWED))
    good = [e.current for e in Experience.objects.approved().exclude(pk=bad.pk).order_by("pk")]
    good.sort(key=lambda revision: revision.experience in (tried, outdated))
    approved_at = {revision: now - timedelta(days=13 - place, hours=3) for place, revision in enumerate(good)}
    for revision, when in approved_at.items():
        _backdate(revision.experience, when)
    _backdate(bad, now - timedelta(days=3))
    # The runs of the other two have stories of their own.
    usual = {r: when for r, when in approved_at.items() if r.experience not in (tried, outdated)}
    runs = [*_everyday_runs(usual, keys, chance, now), *_runs_of_a_trial(tried, user, keys[:-1], now)]

    bad = review.approve(
        bad, by=user, seen=bad.version, edited=bad.current.lesson.changed(tips=[Tip(text=BAD_TIP)])
    )
    AgentKey.objects.filter(pk=keys[3].pk).update(pulled_version=bad.version)
    closing = [
        _got(bad.current, keys[n % 3], f"close-{n}", now - timedelta(minutes=78 - 3 * n), n % 12 == 5, 3)
        for n in range(25)
    ]
    ways = [OLD_WAY] * 2 + [NEW_WAY] * 4
    recorded = [
        _got(
            outdated.current,
            keys[n % 5],
            f"contents-{n}",
            now - timedelta(hours=125 - 23 * n),
            True,
            len(way),
        )
        for n, way in enumerate(ways)
    ]
    demo_runs.store([*runs, *closing, *recorded])
    for key in keys:
        last = key.runs.latest("created_at").created_at
        AgentKey.objects.filter(pk=key.pk).update(last_seen_at=last)

    for run, way in zip(recorded, ways, strict=True):
        demo_runs.send_session(run, way)
        demo_runs.file_waiting_beside(outdated)
        _backdate(outdated, run.when)
    demo_runs.send_session(closing[5], ["Close", "Don't Save"], "Close the budget workbook")
    drafting.summarise_next(fold=False)
    _spread_review_work(user, chance, now)
    _backdate(bad, now - timedelta(minutes=80))
    following.catch_up()
    trial_results.check(Trial.objects.get())
    _put_log_in_order()
    alarms.check(bad)


def _lesson_from(session_name: str) -> Experience:
    return Experience.objects.get(head__episode__session__name=session_name)


def _everyday_runs(
    approved_at: dict[Revision, datetime], keys: list[AgentKey], chance: random.Random, now: datetime
) -> Iterator[MadeUpRun]:
    for number in range(420):
        when = now - timedelta(days=13) * (1 - number / 420) - timedelta(hours=2)
        revision = chance.choice([each for each, moment in approved_at.items() if moment <= when])
        is_covered = chance.random() < 0.55 + 0.3 * number / 420
        asked = (revision.request, revision.lesson.applications[0])
        request, app = asked if is_covered else chance.choices(UNCOVERED, weights=[5, 4, 2, 1])[0]
        # The group has the first two machines. The last machine went silent some days ago.
        is_for_the_group = is_covered and revision.experience.reach_id
        key = chance.choice(keys[:2] if is_for_the_group else keys if number < 300 else keys[:-1])
        arm = Run.Arm.CONTROL if chance.random() < 0.2 else Run.Arm.SERVED
        got = revision if is_covered and arm == Run.Arm.SERVED else None
        succeeded = chance.random() < (0.84 if got else 0.55)
        steps = chance.randint(3, 7 if got else 13)
        yield MadeUpRun(key, f"run-{number}", when, request, app, got, succeeded, steps, arm)


def _runs_of_a_trial(
    item: Experience, user: User, keys: list[AgentKey], now: datetime
) -> Iterator[MadeUpRun]:
    """A reviewer adds a tip, and tries it on half of the runs."""
    chance, previous, started = random.Random(7), item.current, now - timedelta(days=5)
    edited = previous.lesson.changed(tips=[*previous.lesson.tips, Tip(text=GOOD_TIP)])
    item = review.approve(item, by=user, seen=item.version, edited=edited, trial_percent=50)
    _backdate(item, started)
    for number in range(140):
        key, is_new = chance.choice(keys), chance.random() < 0.5
        when = started + timedelta(minutes=50 * (number + 1))
        succeeded, steps = (
            chance.random() < (0.86 if is_new else 0.52),
            chance.randint(4, 7 if is_new else 11),
        )
        run = _got(item.current if is_new else previous, key, f"favorite-{number}", when, succeeded, steps)
        yield replace(run, trial=item.trial)


def _got(
    revision: Revision, key: AgentKey, name: str, when: datetime, succeeded: bool, steps: int
) -> MadeUpRun:
    """A run that asked for just this task. It is outside the comparison with the control group."""
    app = revision.lesson.applications[0]
    return MadeUpRun(key, name, when, revision.request, app, revision, succeeded, steps, Run.Arm.NONE)


def _backdate(experience: Experience, when: datetime) -> None:
    """Move all that has happened to it since then, so that its history, the log and the Overview agree."""
    sessions = Session.objects.filter(episodes__evidence__experience=experience)
    for rows in (
        Experience.objects.filter(pk=experience.pk),
        experience.revisions.all(),
        experience.trials.all(),
        Decision.objects.filter(revision__experience=experience),
        Event.objects.filter(Q(experience=experience) | Q(session__in=sessions)),
        Run.objects.filter(sessions__in=sessions),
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
