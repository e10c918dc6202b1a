"""Approving for some groups or on trial, and all that can follow."""

import pytest
from django.core.management import CommandError
from django.db import connection
from django.test.utils import CaptureQueriesContext

from experiences.models import Audience, Change, Concern, Decision, Event, Experience, Reach, Revision, Trial
from experiences.services import accounts, groups
from experiences.services.desk import (
    actions,
    concerns,
    folding,
    history,
    reach,
    review,
    rivals,
    secrets,
    trials,
    undoing,
)
from experiences.services.errors import Conflict, Refused
from tests.site.desk.snapshots import snapshot
from tests.site.helpers import approved, command, draft, lesson

RISKY = {"plan": ["Run `rm -rf /data`"]}


def of(*names):
    return Reach.objects.of(groups.named(names))


def approve(item, by, tip=None, **terms):
    item.refresh_from_db()
    edited = item.current.lesson.changed(tips=[{"text": tip}]) if tip else None
    return review.approve(item, by=by, seen=item.version, edited=edited, **terms)


def edit(item, by, tip):
    return review.edit(item, lesson(tips=[tip]), by=by, seen=item.version)


def settle(how, item, by):
    return how(item, by=by, seen=item.version)


def sides():
    """The tip that runs in any trial get, and the tip that the other runs get."""
    in_trials = Audience(trials=frozenset(Trial.objects.values_list("pk", flat=True)))
    texts = [Revision.objects.servable(audience).first() for audience in (in_trials, Audience())]
    return tuple(text and text.lesson.tip_texts[0] for text in texts)


def undo(by):
    return undoing.undo_last(undoing.last_action(by), by=by)


@pytest.fixture
def on_trial(reviewer):
    return approve(approved(reviewer, tips=["Old"]), reviewer, "New", trial_percent=20)


def test_a_change_to_a_text_on_trial_goes_on_trial_against_the_same_previous_text(on_trial, reviewer):
    item = approve(on_trial, reviewer, "Newer")
    assert (sides(), item.trial.percent) == (("Newer", "Old"), 20)
    assert item.trial != on_trial.trial
    edit(item, reviewer, "Newest")
    command("approve", "--all", "--as", reviewer)
    assert sides() == ("Newest", "Old")
    approve(item, reviewer, "For all", trial_percent=None)
    assert sides() == ("For all", "For all")


def test_a_new_wording_keeps_the_trial_and_its_runs(on_trial, reviewer):
    worded = on_trial.current.lesson.changed(wordings=["Lock the header"])
    item = review.approve(on_trial, by=reviewer, seen=on_trial.version, edited=worded)
    assert (item.trial_id, Trial.objects.get().revision) == (on_trial.trial_id, item.live)
    undo(reviewer)
    assert Trial.objects.get().revision == on_trial.live


def test_approving_the_previous_text_again_leaves_nothing_to_compare(on_trial, reviewer):
    item = review.restore(on_trial.trial.previous, by=reviewer, seen=on_trial.version)
    with pytest.raises(Refused, match="nothing to compare"):
        approve(item, reviewer, trial_percent=20)
    assert (approve(item, reviewer).trial, sides()) == (None, ("Old", "Old"))


@pytest.mark.parametrize(("how", "tip"), [(trials.promote, "New"), (trials.end, "Old")])
def test_settling_a_trial_answers_its_concern_and_can_be_undone(on_trial, reviewer, how, tip):
    concerns.note(Concern.Kind.TRIAL, on_trial, {})
    before = snapshot()
    with pytest.raises(Conflict):
        how(on_trial, by=reviewer, seen=on_trial.version - 1)
    item = settle(how, on_trial, reviewer)
    assert (sides(), item.has_proposal, Concern.objects.open().count()) == ((tip, tip), False, 0)
    with pytest.raises(Refused, match="not on trial"):
        settle(how, item, reviewer)
    undo(reviewer)
    assert (snapshot(), sides(), Concern.objects.open().count()) == (before, ("New", "Old"), 1)


def test_a_new_lesson_whose_trial_is_ended_is_not_served_recalled_or_queued_and_can_come_back(reviewer):
    item = settle(trials.end, approve(draft(tips=["New"]), reviewer, trial_percent=50), reviewer)
    assert (item.state, item.last_reason, sides()) == ("rejected", "Its trial was ended", (None, None))
    assert not (Revision.objects.recalled() or Experience.objects.in_queue())
    approve(item, reviewer, trial_percent=10)
    assert sides() == ("New", None)


def test_ending_a_trial_names_the_lesson_that_it_had_replaced(reviewer):
    old, new = approved(reviewer), approve(draft(tips=["New"]), reviewer, trial_percent=50)
    rivals.replace(old, new, by=reviewer)
    new.refresh_from_db()
    ended = settle(trials.end, new, reviewer)
    assert f"Experience {old.pk}, which it replaced" in trials.result_of_ending(ended)
    assert folding.split(old, by=reviewer).served_id


def test_a_proposal_outlasts_the_end_of_a_trial_but_is_not_approved_in_bulk(on_trial, reviewer):
    item = settle(trials.end, edit(on_trial, reviewer, "Newer"), reviewer)
    assert "It builds on revision 2, whose trial was ended." in command("approve", "--all", "--as", reviewer)
    assert (sides(), item.current.number) == (("Old", "Old"), 3)


def test_rejecting_a_proposal_leaves_the_trial_running(on_trial, reviewer):
    item = edit(on_trial, reviewer, "Newer")
    assert review.reject(item, by=reviewer, seen=item.version, reason="No").trial == on_trial.trial
    assert sides() == ("New", "Old")


@pytest.mark.parametrize("tip", [None, "Mended"])
def test_after_a_suspension_the_trial_goes_on_without_the_recalled_previous_text(on_trial, reviewer, tip):
    review.suspend(on_trial, by=reviewer, reason="Harmful")
    assert sides() == (None, None)
    approve(on_trial, reviewer, tip)
    assert sides() == (tip or "New", None)


def test_an_edit_after_an_ended_trial_is_compared_with_the_text_that_came_back(on_trial, reviewer):
    item = settle(trials.end, on_trial, reviewer)
    item = edit(item, reviewer, "Third")
    Change.objects.all().delete()
    assert history.latest(item, 5)[0][1].number == 1


def test_the_scan_finds_a_secret_that_only_the_other_runs_get(reviewer, admin):
    item = approved(reviewer, tips=["The password is hunter2!x"])
    approve(item, reviewer, "Ask for the password", trial_percent=50)
    assert secrets.scan(by=admin).in_trials == [{"id": item.pk, "kinds": ["password"]}]


def test_a_second_reviewer_completes_only_what_the_first_agreed_to(reviewer, admin, configure):
    configure(EXPERIENCE_SECOND_REVIEWER=True)
    item = approve(draft(**RISKY), reviewer, reach=of("Finance"), trial_percent=10)
    for wider in ({"reach": None}, {"reach": of("Finance", "Sales")}, {"trial_percent": 20}):
        assert approve(item, admin, **wider).served_id is None
        undo(admin)
    item = approve(item, admin)
    assert (item.state, item.reach, item.trial.percent) == ("approved", of("Finance"), 10)


def test_widening_and_promoting_flagged_text_need_two_and_narrowing_one(reviewer, admin, configure):
    item = approve(draft(**RISKY), reviewer, reach=of("Finance", "Sales"), trial_percent=10)
    configure(EXPERIENCE_SECOND_REVIEWER=True)

    def change(by, *names):
        item.refresh_from_db()
        return reach.change(item, of(*names), by=by, seen=item.version)

    assert change(reviewer, "Finance").reach == of("Finance")
    assert change(reviewer).reach == of("Finance")
    with pytest.raises(Refused, match="second reviewer"):
        change(reviewer)
    item = change(admin)
    assert item.reach is None
    item = settle(trials.promote, item, admin)
    assert item.trial
    assert settle(trials.promote, item, reviewer).trial is None


def test_a_change_of_reach_is_a_reviewers_decision_on_what_they_saw(reviewer, viewer):
    item = approve(draft(), reviewer, reach=of("Finance"))
    for by, seen, why in [(viewer, item.version, "not a reviewer"), (reviewer, 0, "changed while")]:
        with pytest.raises(Refused, match=why):
            reach.change(item, None, by=by, seen=seen)
    reach.change(item, None, by=reviewer, seen=item.version)
    assert list(Event.objects.order_by("pk").values_list("verb", "detail"))[-2:] == [
        ("approved", "Revision 1. For Finance."),
        ("reach", "Revision 1. Now for everyone."),
    ]
    undo(reviewer)
    assert sides() == (None, None)


def test_a_bulk_change_says_what_it_left_and_is_undone_whole(reviewer, monkeypatch):
    monkeypatch.setattr("experiences.services.desk.actions.ROWS_AT_ONCE", 2)
    narrow = [approve(draft(name), reviewer, reach=of(name)) for name in ("Finance", "Sales", "Legal")]
    risky, same, waiting = approve(draft(**RISKY), reviewer, reach=of("Sales")), approved(reviewer), draft()
    shown = [(item.pk, item.version) for item in (*narrow, risky, same, waiting)]
    before = snapshot()
    report = reach.change_many([*shown, (999, 1)], None, by=reviewer)
    assert report == reach.Report([item.pk for item in narrow], [same.pk], [999], [waiting.pk], [risky.pk])
    assert Revision.objects.servable().count() == 4
    assert undo(reviewer).name == "the change of reach of 3 experiences"
    assert snapshot() == before
    assert not Decision.objects.standing().filter(verdict="reach").exists()


def test_a_bulk_change_and_its_undo_write_what_single_ones_do_in_a_fixed_number_of_queries(reviewer):
    def written(count, change):
        items = [approve(draft(), reviewer, trial_percent=10) for _ in range(count)]
        with CaptureQueriesContext(connection) as queries:
            change(items)
            undo(reviewer)
        item, rows = items[0], Decision.objects.filter(revision__experience=items[0]).order_by("pk")[1:]
        ids = {"live": item.live_id, "trial": item.trial_id}
        decided = [(d.verdict, d.reason, d.reach, d.percent, d.before | dict.fromkeys(ids)) for d in rows]
        assert all(ids.items() <= d.before.items() and d.trial == item.trial for d in rows)
        return decided, list(item.events.order_by("pk").values_list("verb", "detail")), len(queries)

    def in_bulk(items):
        reach.change_many([(item.pk, item.version) for item in items], finance, by=reviewer)

    finance = of("Finance")
    single = written(1, lambda items: reach.change(items[0], finance, by=reviewer, seen=items[0].version))
    few, more = written(2, in_bulk), written(6, in_bulk)
    assert few[:2] == single[:2]
    assert few == more


def test_many_suspensions_are_undone_together_with_their_trials(on_trial, reviewer):
    items, before = [on_trial, approve(draft(), reviewer, reach=of("Finance"))], snapshot()
    with actions.together():
        for item in items:
            review.suspend(item, by=reviewer, reason="Harmful")
    undo(reviewer)
    assert (snapshot(), sides()) == (before, ("New", "Old"))
    undone = Decision.objects.filter(verdict="undone")
    assert [(each.reason, each.before["state"]) for each in undone] == [("Was suspended.", "suspended")] * 2


def test_an_action_that_an_earlier_release_recorded_can_be_undone(reviewer):
    approved(reviewer)
    change = Change.objects.get()
    for row in (change.before, change.after):
        del row["reach_id"], row["trial_id"]
    change.save()
    undo(reviewer)
    assert sides() == (None, None)


def test_the_command_approves_for_groups_on_trial_then_changes_reach_and_promotes(reviewer):
    accounts.add_key("pc", groups=["Finance", "财务"])
    item = draft()

    def run(*words):
        return command("approve", item.pk, "--as", reviewer, *words)

    assert "for Finance, 财务, on trial in 20% of runs" in run(
        "--group=财务", "--group=finance", "--trial=20%"
    )
    assert "for Finance, on trial in 20% of runs" in run("--group", "Finance")
    with pytest.raises(CommandError, match="approved already, for Finance, on trial in 20%"):
        run("--trial", 50)
    assert run("--everyone", "--no-trial").endswith(f"{item.pk}: for everyone\n")
    assert None not in sides()


@pytest.mark.parametrize(
    ("words", "why"),
    [
        *((["--trial", share], f"from 1 to 99, not “{share}”") for share in ("0", "100", "abc", "0.5", "")),
        (["--group", "Finanse"], "no group “Finanse”. The groups are: Finance"),
        (["--group", "Finance", "--everyone"], "either --group or --everyone"),
        (["--trial", "5", "--no-trial"], "either --trial or --no-trial"),
    ],
)
def test_the_command_names_a_bad_choice_and_approves_nothing(reviewer, words, why):
    of("Finance"), draft()
    with pytest.raises(CommandError, match=f"{why}.* Nothing was approved"):
        command("approve", "--all", "--as", reviewer, *words)
    assert not Decision.objects.exists()
