import re
from datetime import UTC, datetime, timedelta

import pytest
from django.core.cache import cache
from django.utils import timezone
from django.utils.html import strip_tags

from experiences.models import Alarm, Decision, Episode, Event, Experience, Run
from experiences.services import worker
from experiences.services.desk import review
from experiences.services.feedback import alarms, outcomes
from experiences.services.operations import overview
from experiences.services.retrieval import runs
from experiences.views import slow
from tests.site.helpers import approved, command, draft, lesson, taught

pytestmark = pytest.mark.usefixtures("embedder")


def words(page):
    return " ".join(strip_tags(page.text).split())


def ran(agent, item, name, *results):
    """Runs that got `item`, or nothing."""
    for number, outcome in enumerate(results):
        runs.record(agent.key, f"{name} {number}", "Do it", "excel", [(item.live, 1)] if item else [])
        outcomes.report(agent.key, f"{name} {number}", outcome, "agent")


@pytest.mark.parametrize("is_large", [False, True])
def test_counts_agree_everywhere(as_user, admin, agent, monkeypatch, request, is_large):
    browser = as_user(admin)
    if is_large:
        monkeypatch.setattr(slow, "_is_large", lambda: True)
        request.addfinalizer(cache.clear)
        browser.get("/")
    taught(agent), taught(agent), taught(agent, "Sort it", outcome="failure", save=None)
    broken = taught(agent, "Zoom in", ["Zoom"], save=False)
    broken.episodes.update(state=Episode.State.FAILED)
    changed = approved(admin, "Print the sheet")
    review.edit(changed, lesson("Print it all"), by=admin, seen=changed.version)
    approved(admin, "Add a chart"), approved(admin, "Hide a column")
    review.suspend(approved(admin, "Close it"), by=admin, reason="Loses work")

    status, metrics = command("status", "--json"), browser.get("/metrics").text
    home, queue, library = (browser.get(url) for url in ("/", "/review/", "/library/?state=approved"))

    def metric(name):
        return float(re.search(rf"^experience_{re.escape(name)} (.+)", metrics, re.MULTILINE)[1])

    def shown(pattern, page):
        return int(re.search(pattern, words(page))[1])

    assert {
        status["queue"],
        metric("queue"),
        shown(r"Backlog by age (\d+)", home),
        shown(r"Review (\d+)", home),
        shown(r"In review (\d+)", library),
        sum(count for _, count in home.context["backlog"]),
        len(queue.context["page"]),
    } == {2}
    assert {
        status["experiences"]["approved"],
        metric('experiences{state="approved"}'),
        shown(r"(\d+) approved", home),
        shown(r"Approved (\d+)", library),
        len(library.context["page"]),
    } == {3}
    assert {
        status["experiences"]["suspended"],
        metric('experiences{state="suspended"}'),
        shown(r"Suspended (\d+)", library),
    } == {1}
    sessions = len(browser.get("/sessions/").context["page"])
    assert {status["sessions"], metric("sessions"), shown(r"(\d+) sessions", home), sessions} == {4}
    assert {status["awaiting_answer"], shown(r"(\d+) session waits", queue)} == {1}
    assert {status["failed_summaries"], metric("failed_summaries"), shown(r"(\d+) episode could", queue)} == {
        1
    }


def test_a_success_rate_says_how_many_runs_were_judged(desk, agent, reviewer):
    item = approved(reviewer)
    ran(agent, item, "run", *["success"] * 7, *["failure"] * 3, *["unknown"] * 9)
    review.edit(item, lesson("Never served"), by=reviewer, seen=item.version)
    assert "Freeze the top row 19 runs, 7 of 10 judged succeeded" in words(desk.get("/"))


def test_an_undone_decision_is_not_counted_on_the_day_it_was_made(reviewer):
    item = approved(reviewer)
    Decision.objects.update(created_at=timezone.now() - timedelta(days=1))
    assert overview.figures()["decisions"][-2:] == [1, 0]
    review.undo(Decision.objects.get(), by=reviewer)
    assert overview.figures()["decisions"][-2:] == [0, 0]
    item.refresh_from_db()
    review.approve(item, by=reviewer, seen=item.version)
    assert overview.figures()["decisions"][-2:] == [0, 1]


def test_today_starts_at_midnight(monkeypatch):
    now = datetime(2026, 3, 10, 0, 30, tzinfo=UTC)
    for hours in (0.25, 1, 48, 49, 24 * 6 + 1):
        Experience.objects.filter(pk=draft().pk).update(waiting_since=now - timedelta(hours=hours))
    monkeypatch.setattr(timezone, "now", lambda: now)
    assert overview.figures()["backlog"] == [("Today", 1), ("1–2 d", 2), ("3–6 d", 1), ("Older", 1)]


def test_a_missed_request_offers_what_is_left_to_do(desk, agent, reviewer):
    agent.retrieve("Freeze the top row", app="excel")
    assert "Write one" in words(desk.get("/"))
    item = draft()
    worker.drain()
    assert f'href="{item.get_absolute_url()}">Open its draft' in desk.get("/").text
    review.approve(item, by=reviewer, seen=item.version)
    page = words(desk.get("/"))
    assert "1 request that found nothing has an answer now" in page
    assert "Write one" not in page
    review.suspend(item, by=reviewer, reason="Loses work")
    assert "Write one" in words(desk.get("/"))


def test_requests_that_were_withheld_are_not_said_never_to_have_come(desk, agent, configure):
    configure(RAG_EXPERIENCE=False)
    agent.retrieve("Freeze the top row")
    assert "all requests were withheld" in desk.get("/").text


@pytest.fixture
def harmful(agent, reviewer):
    item = approved(reviewer)
    ran(agent, None, "usual", *["success"] * 24)
    ran(agent, item, "bad", *["failure"] * 12)
    alarms.check(item)
    return item


def test_an_alarm_follows_corrections_and_goes_when_they_clear_it(desk, harmful, reviewer):
    def correct(name, outcome):
        outcomes.correct(Run.objects.get(name=name), outcome, by=reviewer)

    correct("bad 0", "success")
    assert "1 of its last 12 runs succeeded, against 100%" in desk.get("/").text
    correct("usual 0", "failure")
    correct("bad 1", "unknown")
    assert "1 of its last 11 judged runs succeeded, against 96%" in desk.get(harmful.get_absolute_url()).text
    for number in range(2, 10):
        correct(f"bad {number}", "success")
    assert "looks harmful" not in desk.get("/").text
    assert Event.objects.filter(verb="cleared").get().experience == harmful
    for number in range(10):
        correct(f"bad {number}", "failure")
    alarms.check(harmful)
    assert "0 of its last 12" in Alarm.objects.open().get().summary


def test_an_alarm_outlasts_a_few_successes_but_not_a_recovery(agent, harmful):
    raised = Alarm.objects.get()
    ran(agent, harmful, "lucky", *["success"] * 3)
    alarms.check_since(raised.created_at)
    assert "3 of its last 15" in Alarm.objects.get(pk=raised.pk).summary
    ran(agent, harmful, "mended", *["success"] * 7)
    alarms.check_since(raised.created_at)
    assert not Alarm.objects.open().exists()


def test_a_pitfall_shows_its_tips_and_never_the_steps_that_failed(desk, reviewer):
    approved(reviewer, kind="pitfall", plan=["Click 'Split'"], tips=["Splitting freezes nothing."])
    waiting = draft()
    worker.drain()
    for page in (desk.get("/try/", {"q": "Freeze the top row"}), desk.get(waiting.get_absolute_url())):
        assert "Splitting freezes nothing." in page.text
        assert "Split&#x27;" not in page.text
    assert "Scroll to the top first." not in desk.get("/try/", {"q": "Freeze the top row"}).text
