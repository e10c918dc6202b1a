"""Recall where there are groups and trials, and suspending many at once."""

import csv

import pytest
from django.db import transaction
from django.urls import reverse

from experiences.models import (
    Action,
    AgentKey,
    Alarm,
    Change,
    Decision,
    Event,
    Experience,
    Library,
    Reach,
    Run,
)
from experiences.services import accounts, groups
from experiences.services.desk import actions, reach, review, suspending, trials, undoing
from experiences.services.errors import Refused
from experiences.services.feedback import recall
from experiences.services.retrieval import runs
from tests.site.helpers import approved, draft, lesson


def limited(item, by, *names):
    return reach.change(item, Reach.objects.of(groups.named(names)), by=by, seen=item.version)


def on_trial(item, by, **text):
    return review.approve(
        item, by=by, seen=item.version, edited=lesson(tips=["New"], **text), trial_percent=50
    )


def pulled(name, *group_names):
    key, _ = accounts.add_key(name, groups=group_names)
    ids = [group.pk for group in key.groups.all()]
    AgentKey.objects.filter(pk=key.pk).update(pulled_version=Library.get().served_version, pulled_groups=ids)
    return key


def stale(item):
    return [m.key.name for m in recall.machines_of(Experience.objects.get(pk=item.pk)) if m.holds_stale]


def test_a_run_that_outlasts_a_trial_is_listed_with_both_texts(desk, reviewer):
    item = on_trial(approved(reviewer), reviewer)
    key, old, new = pulled("pc"), item.trial.previous, item.live
    for name, text in [("both", new), ("one", old), ("both", old)]:
        runs.record(key, name, "Freeze", "", [(text, 1.0)])
    address = reverse("runs", args=[item.pk])
    assert desk.get(address).text.count("revision 1, and before it 2") == 1
    sheet = b"".join(desk.get(reverse("runs-csv", args=[item.pk])).streaming_content).decode()
    rows = {row["run_id"]: row["earlier_revisions"] for row in csv.DictReader(sheet.splitlines())}
    assert rows == {"both": "2", "one": ""}


def test_only_a_store_that_could_hold_it_is_stale(reviewer):
    item = approved(reviewer)
    pulled("early")
    item = limited(item, reviewer, "Finance")
    pulled("ledger", "Finance"), pulled("sales", "Sales")
    moved = pulled("moved", "Finance")
    assert stale(item) == ["early"]
    moved.groups.clear()
    assert stale(item) == ["early", "moved"]
    review.suspend(item, by=reviewer, reason="Bad")
    assert stale(item) == ["early", "ledger", "moved"]


def test_a_store_holds_the_text_before_a_trial_and_never_the_one_on_trial(reviewer):
    item, new = approved(reviewer), on_trial(draft(), reviewer)
    pulled("before")
    item = on_trial(item, reviewer)
    pulled("during")
    assert stale(item) == []
    trials.promote(item, by=reviewer, seen=item.version)
    assert stale(item) == ["before", "during"]
    assert stale(review.suspend(new, by=reviewer, reason="Bad")) == []


def test_runs_are_listed_on_both_sides_followed_or_not(reviewer, desk):
    item = on_trial(approved(reviewer), reviewer)
    for name, text, followed in (("new", item.live, False), ("old", item.trial.previous, True)):
        run = Run.objects.create(name=name)
        item.exposures.create(run=run, revision=text, was_followed=followed)
        item.trial.runs.create(run=run, has_new_text=text == item.live)
    lines = desk.get(f"/experiences/{item.pk}/runs.csv").getvalue().decode().splitlines()
    assert [line.split(",")[-3:-1] for line in lines[1:]] == [["True", "comparison"], ["False", "trial"]]
    page = desk.get(f"/experiences/{item.pk}/runs/").text
    assert "got the text on trial" in page and "trial's comparison" in page


def test_an_approver_is_also_whoever_widened_or_promoted(reviewer, admin):
    narrowed = limited(approved(reviewer, "Narrowed"), admin, "Finance")
    widened = limited(limited(approved(reviewer, "Widened"), reviewer, "Finance"), admin)
    moved = limited(limited(approved(reviewer, "Moved"), reviewer, "Finance"), admin, "Sales")
    promoted = on_trial(draft(), reviewer)
    trials.promote(promoted, by=admin, seen=promoted.version)
    assert list(recall.matching(approver="Admin")) == [widened, moved, promoted]
    assert narrowed in recall.matching(approver="reviewer")


def test_an_application_is_found_on_either_side_of_a_trial(reviewer):
    item = on_trial(approved(reviewer), reviewer, app="WINWORD.EXE")
    assert list(recall.matching(app="excel")) == list(recall.matching(app="word")) == [item]


def test_suspending_together_leaves_what_suspending_singly_does(reviewer, admin, monkeypatch):
    monkeypatch.setattr(suspending, "AT_ONCE", 3)
    items = [approved(reviewer, f"Task {number}") for number in range(4)]
    limited(on_trial(items[0], reviewer), reviewer, "Finance")
    review.edit(items[1], lesson(tips=["Proposed"]), by=reviewer, seen=items[1].version)
    items[2].alarms.create(revision=items[2].live, summary="Failing")

    def rows(model, *unsteady):
        values = model.objects.values()
        return sorted(str({k: v for k, v in row.items() if k not in ("id", *unsteady)}) for row in values)

    def stored():
        return [
            rows(Experience, "version"),
            rows(Decision, "version", "created_at", "action_id"),
            rows(Event, "created_at"),
            rows(Change, "before", "after", "action_id"),
            list(Action.objects.order_by("pk").values_list("kind", "count")),
            Alarm.objects.filter(closed_at=None).count(),
        ]

    before = rows(Experience, "version")
    with transaction.atomic(), actions.together():
        for item in items:
            review.suspend(item, by=admin, reason=" 坏 ")
        singly = stored()
        transaction.set_rollback(True)
    recall.suspend_all(items, by=admin, reason=" 坏 ")
    assert stored() == singly
    assert Library.get().served_version == Library.get().version
    undoing.undo_last(undoing.last_action(admin), by=admin)
    assert (rows(Experience, "version"), Alarm.objects.open().count()) == (before, 1)


def test_naming_a_draft_suspends_nothing(reviewer):
    with pytest.raises(Refused, match="is pending"):
        recall.suspend_all([approved(reviewer), draft("Other")], by=reviewer, reason="Bad")
    assert Experience.objects.approved().exists()
