"""However often a task is run, its experience keeps the screenshots of a few sessions."""

import base64
from datetime import timedelta

import pytest
from django.utils import timezone

from experiences.models import Episode, Experience, Screenshot, Session
from experiences.services.desk import improving, review
from experiences.services.intake import kept_screenshots, retention
from tests.site.helpers import summarise_all
from tests.ufo_logs import png

pytestmark = pytest.mark.usefixtures("embedder")

FREEZE = "Freeze the top row"


def run(agent, name, controls=("View", "Freeze Panes"), screen=None):
    agent.retrieve(FREEZE, run_id=name)
    picture = base64.b64encode(png(screen or name)).decode()
    steps = [{"action": "click", "control": control, "screenshot": picture} for control in controls]
    agent.post(
        "sessions", request=FREEZE, app="excel", steps=steps, outcome="success", run_id=name, save=True
    )
    summarise_all()


def sweep_later():
    Screenshot.objects.update(sent_at=timezone.now() - timedelta(days=31))
    list(retention.sweep())
    pictured = Session.objects.filter(episodes__steps__screenshot__isnull=False)
    return set(pictured.values_list("run__name", flat=True))


@pytest.mark.parametrize("is_approved", [True, False])
def test_those_that_its_page_links_to_are_kept_first(agent, reviewer, configure, monkeypatch, is_approved):
    monkeypatch.setattr(retention, "SCREENSHOTS_AT_ONCE", 2)
    run(agent, "first")
    item = Experience.objects.get()
    if is_approved:
        review.approve(item, by=reviewer, seen=item.version)
    for number in range(6):
        run(agent, f"repeat {number}")
    run(agent, "other route", ["Window", "Panes", "Top Row"])
    run(agent, "same screen", screen="first")
    assert item.evidence.count() == 9
    assert len(sweep_later()) == 9

    configure(EXPERIENCE_SCREENSHOT_DAYS=30)
    kept = {"first", "other route", "repeat 0", "repeat 1", "repeat 2", "same screen"}
    assert sweep_later() == sweep_later() == kept
    assert Screenshot.objects.count() == kept_screenshots.SESSIONS_KEPT


def test_those_of_the_text_that_a_trial_may_go_back_to_are_kept(agent, reviewer, configure):
    run(agent, "first")
    item = Experience.objects.get()
    review.approve(item, by=reviewer, seen=item.version)
    for number in range(5):
        run(agent, f"repeat {number}")
    for name, percent in (("Panes", None), ("Lock", 50)):
        run(agent, name, ["Window", name, "Top Row"])
        item.refresh_from_db()
        episode = Episode.objects.get(session__run__name=name)
        item = improving.take_route(item, episode.pk, by=reviewer, seen=item.version)
        item = review.approve(item, by=reviewer, seen=item.version, trial_percent=percent)
    # It is no longer among the routes that the page lists.
    item.evidence.filter(episode=item.trial.previous.episode).delete()
    configure(EXPERIENCE_SCREENSHOT_DAYS=30)
    assert "Panes" in sweep_later()
