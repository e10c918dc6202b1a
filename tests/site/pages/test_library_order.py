"""Sorting and filtering the Library, and the tallies behind that."""

import math
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from experiences.lib.statistics import Rate
from experiences.models import Exposure, Reach, Retrieval, Run, Tally
from experiences.services import groups, worker
from experiences.services.desk import reach, review
from experiences.services.feedback import alarms, outcomes, tallies
from experiences.services.retrieval import listing, runs, serving, text_filter
from experiences.views import lists
from tests.site.helpers import approved, lesson


@pytest.fixture(autouse=True)
def no_meanings(monkeypatch):
    monkeypatch.setattr(serving, "query_vector", lambda text: None)


def served(item, successes=0, failures=0, unjudged=0, days_ago=0):
    verdicts = ["success"] * successes + ["failure"] * failures + ["unknown"] * unjudged
    made = Run.objects.bulk_create(Run(outcome=verdict) for verdict in verdicts)
    when = timezone.now() - timedelta(days=days_ago)
    Exposure.objects.bulk_create(
        Exposure(run=run, experience=item, revision=item.live, created_at=when) for run in made
    )
    return item


def limit(item, by, *names):
    return reach.change(item, Reach.objects.of(groups.named(names)), by=by, seen=item.version)


def listed(client, query):
    return " ".join(str(item).split()[0] for item in client.get(f"/library/?{query}").context["page"])


@pytest.fixture
def library(reviewer):
    served(approved(reviewer, "proven sheet"), 95, 5, days_ago=1)
    limit(served(approved(reviewer, "lucky sheet"), 1, days_ago=10), reviewer, "Sales")
    limit(
        served(approved(reviewer, "poor page", "WINWORD.EXE"), 4, 16, days_ago=40),
        reviewer,
        "Finance",
        "Sales",
    )
    served(approved(reviewer, "unlucky sheet"), 0, 1, 1, days_ago=100)
    fresh = approved(reviewer, "fresh sheet")
    review.approve(
        fresh, by=reviewer, seen=fresh.version, edited=lesson("fresh sheet", tips=["New"]), trial_percent=20
    )
    tallies.count_all()


def test_each_order_and_filter_alone_and_together(library, desk):
    expected = {
        "sort=most-used": "proven poor unlucky lucky fresh",
        "sort=least-used": "fresh lucky unlucky poor proven",
        "sort=best": "proven lucky poor unlucky fresh",
        "sort=worst": "poor unlucky proven lucky fresh",
        "sort=last-served": "proven lucky poor unlucky fresh",
        "sort=longest-unserved": "fresh unlucky poor lucky proven",
        "sort=group": "poor lucky fresh unlucky proven",
        "use=never": "fresh",
        "use=few": "unlucky lucky",
        "use=10": "poor proven",
        "use=100": "proven",
        "success=high": "proven",
        "success=low": "poor",
        "success=untold": "fresh unlucky lucky",
        "served=7": "proven",
        "served=not-30": "fresh unlucky poor",
        "served=not-90": "fresh unlucky",
        "group=FINANCE": "poor",
        "group=sales": "poor lucky",
        "group=everyone": "fresh unlucky proven",
        "group=nobody": "",
        "trial=yes": "fresh",
        "trial=answered": "",
        "q=sheet&sort=best": "proven lucky unlucky fresh",
        "q=sheet&sort=least-used&served=not-30&app=excel&group=everyone": "fresh unlucky",
        "use=lots&sort=%00&success=low": "poor",
    }
    assert {query: listed(desk, query) for query in expected} == expected
    assert desk.get("/library/?use=few").context["facets"]["approved"][1] == 2


def test_rows_show_their_figures_and_reach_and_trial_only_where_there_is_one(library, desk):
    page = desk.get("/library/?sort=best").text
    assert "95% success</span> (89% to 98%)" in page and "1 of 1 succeeded" in page
    assert (page.count("On trial, 20%"), page.count("badge groups")) == (1, 2)
    assert "For Finance, Sales" in page


def test_a_team_with_no_groups_or_trials_is_offered_neither(reviewer, desk):
    approved(reviewer)
    assert listed(desk, "sort=group") == "Freeze"
    page = desk.get("/library/").text
    assert not any(sign in page for sign in ('name="group"', 'name="trial"', 'name="item"', "By group"))


def test_a_sorted_search_is_not_limited_to_the_newest_matches(library, desk, monkeypatch):
    monkeypatch.setattr(listing, "MOST_MATCHES", 2)
    monkeypatch.setattr(text_filter, "BATCH", 1)
    assert listed(desk, "q=sheet&sort=most-used") == "proven unlucky"


@pytest.mark.parametrize(("sort", "size"), [("best", 3), ("least-used", 2), ("group", 1)])
def test_pages_follow_on_from_each_other(library, desk, monkeypatch, sort, size):
    whole = listed(desk, f"sort={sort}")
    monkeypatch.setattr(lists, "PAGE_SIZE", size)
    assert " ".join(listed(desk, f"sort={sort}&page={n + 1}") for n in range(math.ceil(5 / size))) == whole


def test_the_queries_do_not_grow_with_the_rows(library, desk, reviewer):
    def queries():
        with CaptureQueriesContext(connection) as made:
            desk.get("/library/?sort=best")
        return len(made)

    queries()
    before = queries()
    for name in "abc":
        limit(served(approved(reviewer, name), 1), reviewer, name)
    tallies.count_all()
    assert queries() == before


def test_the_worker_fills_an_old_library_and_then_follows_every_change(reviewer, agent, monkeypatch):
    monkeypatch.setattr(tallies, "AT_ONCE", 1)
    monkeypatch.setattr(tallies, "BETWEEN_LOOKS", timedelta())
    monkeypatch.setattr(tallies, "OVERLAP", timedelta())
    unused, item = approved(reviewer, "Unused"), served(approved(reviewer), 2, 1, days_ago=400)
    job = worker.jobs()["count runs"]

    def counted():
        while job():
            pass
        tally = Tally.objects.get()
        assert tally.success == alarms.success_of(item)
        return tally.runs, tally.success

    assert counted() == (3, Rate(2, 3))
    runs.record(agent.key, "new", "Freeze", "", [(item.live, 1.0)])
    assert counted() == (4, Rate(2, 3))
    run = outcomes.report(agent.key, "new", "success", "agent")
    assert counted() == (4, Rate(3, 4))
    item = review.approve(item, by=reviewer, seen=item.version, edited=lesson(tips=["Newer"]))
    runs.record(agent.key, "new", "Freeze", "", [(item.live, 1.0)])
    outcomes.correct(run, "failure", by=reviewer)
    assert counted() == (4, Rate(2, 4))
    run.exposures.update(was_followed=False, compared_at=timezone.now())
    assert counted() == (4, Rate(2, 3))
    assert Tally.objects.get().strayed == 1
    run.delete()
    job.sweep_due = timezone.now()
    assert counted() == (3, Rate(2, 3))

    asked = runs.record(agent.key, "", "Unused", "", [(unused.live, 1.0)])
    job()
    Retrieval.objects.all().delete()
    tallies.count_all()
    assert (unused.tally.runs, unused.tally.last_served_at) == (0, asked.created_at)
