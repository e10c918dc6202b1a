from datetime import UTC, datetime

import pytest

from experiences.models import Event
from experiences.services import activity
from experiences.services.operations import activity_search
from tests.site.helpers import approved, draft, taught


def rows(client, url, **filters):
    return list(client.get(url, filters).context["page"])


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("/review/activity/", "experience"),
        ("/review/activity/", "since"),
        ("/review/folded/", "into"),
        ("/sessions/", "show"),
        ("/library/", "page"),
    ],
)
def test_a_value_that_cannot_be_read_is_ignored(desk, agent, reviewer, embedder, url, name):
    taught(agent), taught(agent), approved(reviewer, "Sort by date")
    everything = rows(desk, url)
    assert everything
    for value in ("", "abc", "-7", "+7", "7.5", "0", "²", "9" * 30, "2999-13-45", "12/31/2999", "\0"):
        assert rows(desk, url, **{name: value}) == everything, value


@pytest.mark.parametrize(
    ("url", "names"),
    [
        ("/library/", ["app", "kind", "state"]),
        ("/sessions/", ["app", "outcome"]),
        ("/review/activity/", ["actor", "verb"]),
        ("/library/suspend/", ["app", "key", "approver"]),
    ],
)
def test_an_unknown_name_matches_nothing(desk, agent, reviewer, url, names):
    taught(agent), approved(reviewer, "Sort by date")
    assert rows(desk, url, app=" EXCEL.exe ")
    for name in names:
        assert rows(desk, url, **{"app": "excel", name: "没有"}) == [], name


def test_a_bad_value_leaves_the_other_filters_in_force_on_the_page_and_in_the_csv(desk, reviewer):
    approved(reviewer)
    filters = {"verb": "approved", "since": "yesterday", "experience": "x"}
    assert [event.verb for event in rows(desk, "/review/activity/", **filters)] == ["approved"]
    assert len(desk.get("/review/activity.csv", filters).getvalue().splitlines()) == 2


@pytest.mark.parametrize(("since", "count"), [("2026-01-31", 1), ("20260131", 1), (" 2026-02-01 ", 0)])
def test_since_counts_from_midnight_utc(desk, since, count):
    draft()
    Event.objects.update(created_at=datetime(2026, 1, 31, tzinfo=UTC))
    assert len(rows(desk, "/review/activity/", since=since, verb="drafted")) == count


def test_the_activity_page_searches_recent_events_and_the_csv_all(desk, monkeypatch):
    monkeypatch.setattr(activity_search, "SEARCHED", 1)
    draft("Feed the zebra"), draft("Print")
    assert "covers recent activity only" in desk.get("/review/activity/", {"q": "zebra"}).text
    assert rows(desk, "/review/activity/", q="zebra") == []
    assert b"zebra" in desk.get("/review/activity.csv", {"q": "zebra"}).getvalue()


def test_the_form_shows_what_the_url_chose(desk):
    draft()
    page = desk.get("/library/", {"q": '"><b>', "app": "excel", "kind": "pitfall"}).text
    for text in ('value="&quot;&gt;&lt;b&gt;"', 'value="excel" selected', 'value="pitfall" selected'):
        assert text in page


@pytest.mark.parametrize("typed", ["создать", '"Änderungen prüfen"?'])
def test_activity_is_searched_in_any_alphabet_and_with_quotes(desk, reviewer, typed):
    item = draft()
    activity.comment(item, "Создать. Änderungen prüfen", by=reviewer)
    assert [event.verb for event in desk.get("/review/activity/", {"q": typed}).context["page"]] == [
        "commented"
    ]
