import csv
import io
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from experiences.models import Decision, Event, Experience, Session
from experiences.services import activity
from experiences.services.desk import review, save_policy
from experiences.services.intake import erasing
from tests.site.helpers import approved, lesson, taught

STORY = [
    ("drafted", "First"),
    ("approved", "First"),
    ("edited", "Second"),
    ("commented", "Second"),
    ("rejected", "Second"),
    ("commented", "First"),
    ("edited", "Third"),
    ("approved", "Third"),
    ("undone", "Third"),
    ("edited", "First"),
    ("edited", "Fourth"),
    ("suspended", "First"),
    ("commented", "Fourth"),
]


def exported(desk, **filters):
    text = desk.get("/review/activity.csv", filters).getvalue().decode("utf-8-sig")
    return [(row["what"], row["request"]) for row in csv.DictReader(io.StringIO(text))][::-1]


@pytest.fixture
def item(reviewer):
    pk = approved(reviewer, "First").pk

    def now():
        return Experience.objects.get(pk=pk)

    def edit(request):
        review.edit(now(), lesson(request), by=reviewer, seen=now().version)

    edit("Second")
    activity.comment(now(), "Revision 1. was better", by=reviewer)
    review.reject(now(), by=reviewer, seen=now().version, reason="Worse")
    activity.comment(now(), "Agreed", by=reviewer)
    edit("Third")
    review.approve(now(), by=reviewer, seen=now().version)
    review.undo(Decision.objects.latest("pk"), by=reviewer)
    edit("First")
    edit("Fourth")
    review.suspend(now(), by=reviewer, reason="Loses work")
    activity.comment(now(), "Fix it", by=reviewer)
    return now()


def test_each_line_shows_the_text_of_its_time(desk, item):
    assert exported(desk, experience=item.pk) == STORY
    page = desk.get("/review/activity/", {"verb": "approved"}).text
    assert [f">{request}</a>" in page for request in ("First", "Third", "Fourth")] == [True, True, False]
    assert exported(desk, q="second") == STORY[2:5]


def test_events_of_the_released_version_get_their_text_back(desk, item):
    Event.objects.update(revision=None)
    migration = import_module("experiences.migrations.0005_text_of_earlier_events")
    migration.link_events(apps, SimpleNamespace(connection=connection))
    assert exported(desk, experience=item.pk) == STORY


def test_erasing_a_session_takes_its_text_from_the_log(desk, agent, admin, embedder):
    session = taught(agent, "Print the zebra file")
    item = Experience.objects.get()
    review.approve(item, by=admin, seen=item.version, edited=lesson("Print a file"))
    assert exported(desk, q="zebra") == [(verb, session.request) for verb in ("imported", "drafted")]
    erasing.erase(session, by=admin)
    assert "zebra" not in str(exported(desk)) + desk.get("/review/activity/").text
    assert ("approved", "Print a file") in exported(desk)


def test_an_answer_for_several_sessions_says_what_was_answered(desk, agent, reviewer):
    for request in ("One", "Two"):
        taught(agent, request, outcome="failure", save=None)
    save_policy.answer(Session.objects.all(), save=False, by=reviewer)
    assert "reviewer</strong> answered Save" in desk.get("/review/activity/").text
