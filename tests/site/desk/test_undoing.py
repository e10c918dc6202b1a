import re
from datetime import timedelta
from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from experiences.models import Action, Change, Decision, Event, Evidence, Experience, Library, Suggestion
from experiences.services.desk import folding, improving, review, undoing, wordings
from experiences.services.errors import Refused
from experiences.services.feedback import recall
from experiences.services.intake import erasing
from tests.site.desk.snapshots import snapshot
from tests.site.helpers import approved, draft, form_data, lesson, summarise_all, taught, with_blanks

pytestmark = pytest.mark.usefixtures("embedder")

AGAIN = "Freeze the top row please"
WITH_A_FAILURE = ("!Split", "View", "Freeze Panes")
LONG_WAY = ("View", "Zoom", "Freeze Panes")


def queue():
    return list(Experience.objects.in_queue())


def fresh(item):
    return Experience.objects.get(pk=item.pk)


def approve(item, by):
    return review.approve(item, by=by, seen=fresh(item).version)


def merge(item, into, by):
    return folding.merge(item, into, by=by, seen=fresh(item).version)


def undo_route(desk):
    return re.search(r'id="undo" method="post" action="([^"]+)"', desk.get("/review/").text)[1]


def press_u(desk):
    return desk.post(undo_route(desk), follow=True).text


def test_u_after_a_merge_undoes_the_merge_and_nothing_earlier(desk, reviewer):
    earlier, kept, other = approved(reviewer, "Print it"), approved(reviewer), draft("Lock it", tips=["Two"])
    before = snapshot()
    merging = {"into": kept.pk, "version": other.version}
    assert "Undo the merge <kbd>" in desk.post(f"/experiences/{other.pk}/merge/", merging, follow=True).text
    assert "Undid the merge of “Lock it”." in press_u(desk)
    assert "you have undone the merge of “Lock it” already" in press_u(desk)
    assert snapshot() == before and fresh(earlier).state == "approved"


@pytest.mark.parametrize(("action", "name"), [("approve", "approval"), ("reject", "rejection")])
def test_u_undoes_a_whole_bulk_decision(action, name, desk, agent):
    taught(agent), taught(agent, AGAIN), draft("Print it"), draft("Sort it")
    before, shown = snapshot(), [f"{item.pk}:{item.version}" for item in queue()]
    page = desk.post(
        "/review/decide/", {"item": shown * 2, "action": action, "reason": "No"}, follow=True
    ).text
    assert f"Undo the {name} of 3 " in page and "Left" not in page and queue() == []
    assert f"Undid the {name} of 3 experiences." in press_u(desk)
    assert snapshot() == before and agent.retrieve(AGAIN) == []


def test_a_bulk_decision_that_decides_nothing_says_so_and_offers_no_undo(desk, reviewer):
    item = approved(reviewer)
    for shown, said in (([], "Nothing was selected."), ([f"{item.pk}:1"], "Nothing was approved. Left 1")):
        page = desk.post("/review/decide/", {"item": shown, "action": "approve"}, follow=True).text
        assert said in page and '<button form="undo"' not in page


def test_nothing_is_undone_if_any_part_has_changed_since(desk, reviewer, admin):
    items = [draft("Print it"), draft("Sort it")]
    review.decide_many([(item.pk, item.version) for item in items], by=reviewer)
    review.suspend(items[1], by=admin, reason="Harmful")
    before = snapshot()
    assert f"approval of 2 experiences: experience {items[1].pk} has changed since." in press_u(desk)
    assert snapshot() == before


def test_u_never_reaches_past_a_later_action(desk, reviewer):
    first = approved(reviewer, "Print it")
    old_page = undo_route(desk)
    second = approved(reviewer)
    assert "older than your last action" in desk.post(old_page, follow=True).text
    desk.post(f"/experiences/{first.pk}/comment/", {"text": "Good"})
    assert "(commented on “Print it”) is not one that can be undone" in press_u(desk)
    assert set(Experience.objects.approved()) == {first, second}


def test_nobody_undoes_anothers_action(reviewer, admin, as_user):
    approved(reviewer)
    page = as_user(admin).post(f"/review/undo/action/{Action.objects.get().pk}/", follow=True).text
    assert "only your own" in page and Experience.objects.approved().exists()


def test_an_old_action_is_undone_after_a_question(desk, reviewer):
    item = approved(reviewer)
    assert "hx-confirm" not in desk.get("/review/").text
    Event.objects.update(created_at=timezone.now() - timedelta(days=3))
    Action.objects.update(finished_at=timezone.now() - timedelta(days=2))
    assert 'hx-confirm="Undo the approval of “Freeze the top row”?' in desk.get("/review/").text
    press_u(desk)
    assert queue() == [item]


def test_edits_outlast_the_undoing_of_their_approval(desk, agent):
    item = draft()
    before = snapshot()
    desk.post(item.get_absolute_url(), form_data(item, action="approve", tip=["Typed."]))
    assert "Your edits are kept" in press_u(desk)
    assert (queue()[0].current.lesson.tip_texts, agent.retrieve(str(item))) == (["Typed."], [])
    assert "Undid the edit of" in press_u(desk)
    assert snapshot() == before


def test_undoing_a_suspension_lifts_the_recall_and_reopens_the_alarm(desk, reviewer, agent):
    item = approved(reviewer)
    item.alarms.create(revision=item.live, summary="Failing")
    before = snapshot()
    desk.post(item.get_absolute_url(), form_data(item, action="suspend", suspend_reason="Oops", tip=["New"]))
    agent.key.pulled_version = Library.get().version
    agent.key.save()
    assert "Agents will get that text again" in desk.get("/review/").text
    press_u(desk)
    assert agent.retrieve(str(item))[0]["tips"] == ["Scroll to the top first."]
    press_u(desk)
    assert (snapshot(), fresh(item).last_reason) == (before, "")
    review.suspend(item, by=reviewer, reason="After all")
    assert not any(machine.holds_stale for machine in recall.machines_of(fresh(item)))


def test_reinstating_is_called_so_and_its_undo_restores_the_recall(desk, reviewer):
    suspended = review.suspend(approved(reviewer), by=reviewer, reason="Harmful")
    before = snapshot()
    assert review.result_of_approval(suspended, approve(suspended, reviewer)) == "Reinstated"
    assert str(Decision.objects.latest("pk")) == "Reinstated by reviewer"
    assert "reinstated" in desk.get("/review/activity/").text.casefold()
    assert "Undid the reinstatement of" in press_u(desk)
    assert snapshot() == before and before["recalled"]


@pytest.mark.parametrize("answer", ["yes", "no"])
def test_an_answer_to_a_wording_is_undone(answer, desk, reviewer):
    wordings.suggest(approved(reviewer), ["Lock the header"])
    before = snapshot()
    desk.post(f"/review/wordings/{Suggestion.objects.get().pk}/", {"accept": answer})
    assert snapshot() != before
    press_u(desk)
    assert snapshot() == before


def test_an_undone_rejection_does_not_decline_later_runs(agent, reviewer):
    taught(agent)
    item = approve(queue()[0], reviewer)
    taught(agent, controls=WITH_A_FAILURE)
    review.reject(item, by=reviewer, seen=fresh(item).version, reason="Noise")
    review.undo(reviewer.decisions.latest("pk"), by=reviewer)
    review.restore(item.live, by=reviewer, seen=fresh(item).version)
    taught(agent, controls=WITH_A_FAILURE)
    assert not item.evidence.filter(how="declined").exists()


def test_a_split_is_not_undone_once_a_run_has_joined_it(agent, reviewer):
    taught(agent)
    taught(agent, "Insert a chart", ["Chart"])
    kept, other = queue()
    merge(other, kept, reviewer)
    folding.split(other, by=reviewer)
    other.evidence.create(episode=taught(agent, "Print it", ["Print"]).episodes.get(), how="repeat")
    with pytest.raises(Refused, match="another run has joined"):
        undoing.undo(undoing.last_action(reviewer), by=reviewer)


def test_erasing_a_session_leaves_none_of_its_words_in_what_undo_keeps(agent, reviewer, admin, desk):
    taught(agent)
    approve(queue()[0], reviewer)
    session = taught(agent, AGAIN)
    folding.bring_back(Evidence.objects.get(how="repeat"), by=reviewer)
    assert AGAIN in str(list(Change.objects.values()))
    erasing.erase(session, by=admin)
    assert AGAIN not in str(list(Change.objects.values()))
    assert "a session has been erased since" in press_u(desk)


def as_stored_by_the_first_release():
    Action.objects.all().delete()
    Decision.objects.update(undoes=None)
    Experience.objects.update(came_with=None)


@pytest.mark.parametrize("reason", [None, "No"])
def test_a_decision_of_the_first_release_is_undone(reason, agent, reviewer, desk):
    taught(agent), taught(agent, AGAIN)
    before = snapshot()
    review.decide_named([queue()[0].pk], by=reviewer, reject_reason=reason)
    as_stored_by_the_first_release()
    route = f"/review/undo/{Decision.objects.get().pk}/"
    assert "Undid the" in desk.post(route, follow=True).text
    assert "has changed since" in desk.post(route, follow=True).text
    assert snapshot() == before


def test_the_migration_finds_what_earlier_undos_and_merges_belonged_to(agent, reviewer):
    taught(agent), taught(agent, AGAIN)
    (group,) = queue()
    approve(group, reviewer)
    review.undo(Decision.objects.get(), by=reviewer)
    merge(group, draft("Lock the header"), reviewer)
    before = snapshot(), list(Decision.objects.order_by("pk").values_list("undoes"))
    as_stored_by_the_first_release()
    migration = import_module("experiences.migrations.0008_earlier_undos_and_merges")
    migration.forwards(apps, SimpleNamespace(connection=connection))
    assert (snapshot(), list(Decision.objects.order_by("pk").values_list("undoes"))) == before


def test_approving_a_large_group_takes_no_more_queries(agent, reviewer):
    counts = []
    for size in (2, 5):
        for _ in range(size):
            taught(agent, app=f"app{size}")
        (item,) = queue()
        with CaptureQueriesContext(connection) as queries:
            review.approve(item, by=reviewer, seen=item.version)
        counts.append(len(queries))
    assert counts[0] == counts[1] <= 22


@pytest.mark.parametrize("by_link", [False, True])
@pytest.mark.parametrize("state", ["pending", "approved", "suspended", "rejected"])
def test_a_merged_group_comes_back_whole_and_as_it_was(state, by_link, agent, reviewer):
    taught(agent), taught(agent, AGAIN, WITH_A_FAILURE), taught(agent)
    (group,) = queue()
    if state == "rejected":
        review.reject(group, by=reviewer, seen=group.version, reason="No")
    elif state != "pending":
        approve(group, reviewer)
        taught(agent), taught(agent)
    if state == "suspended":
        review.suspend(group, by=reviewer, reason="Harmful")
    kept = approved(reviewer, "Lock the header", app="Calc")
    before = snapshot()
    assert len(merge(group, kept, reviewer).current.lesson.applications) == 2
    if by_link:
        folding.bring_back(kept.evidence.get(draft=group), by=reviewer)
    else:
        folding.split(group, by=reviewer)
    assert snapshot() | {"episodes": []} == before | {"episodes": []}
    assert [found["id"] for found in agent.retrieve(AGAIN, app="excel")] == [group.pk] * (state == "approved")


def test_merges_within_merges_come_apart_in_turn(agent, reviewer):
    taught(agent), taught(agent)
    first, second, third = queue()[0], draft("Lock it", tips=["Two"]), draft("Pin it", tips=["Three"])
    merge(first, second, reviewer), merge(second, third, reviewer)
    assert folding.split(second, by=reviewer).members.count() == 2
    assert folding.split(first, by=reviewer).members.get().state == "pending"
    texts = [
        (fresh(item).current.lesson.tip_texts, fresh(item).current.lesson.wordings)
        for item in (second, third)
    ]
    assert texts == [(["Two"], []), (["Three"], [])]
    assert [fresh(item).session_count for item in (first, second, third)] == [2, 0, 0]


def test_one_run_of_a_merged_group_takes_its_own_words_out(agent, reviewer):
    taught(agent), taught(agent, AGAIN, WITH_A_FAILURE)
    group, kept = queue()[0], draft("Lock it", tips=["Own"])
    member = group.members.get()
    assert len(merge(group, kept, reviewer).current.lesson.tips) == 2
    folding.split(member, by=reviewer)
    text = fresh(kept).current.lesson
    assert (text.wordings, text.tip_texts) == (["Freeze the top row"], ["Own"])


def test_what_was_merged_into_something_since_suspended_comes_back_as_a_draft(agent, reviewer):
    other, kept = approved(reviewer), approved(reviewer, "Print it")
    merge(other, kept, reviewer)
    review.suspend(kept, by=reviewer, reason="Harmful")
    assert (folding.split(other, by=reviewer).state, agent.retrieve(str(other))) == ("pending", [])
    assert queue() == [other]


def test_bringing_back_keeps_what_a_person_typed_or_another_merge_gave(reviewer):
    kept = draft(tips=["Own"])
    review.edit(kept, lesson(tips=["Own", "Typed"]), by=reviewer, seen=kept.version)
    one, two = draft("Lock it", tips=["Typed", "Shared", "Only"]), draft("Pin it", tips=["Shared"])
    merge(one, kept, reviewer), merge(two, kept, reviewer)
    folding.split(one, by=reviewer)
    assert fresh(kept).current.lesson.tip_texts == ["Own", "Typed", "Shared"]


@pytest.mark.parametrize("controls", [LONG_WAY, ("!Split", *LONG_WAY), ("View", "Freeze Panes")], ids=str)
def test_a_repeat_takes_its_wording_and_its_proposed_change_with_it(controls, agent, reviewer):
    taught(agent, controls=LONG_WAY)
    item = approve(queue()[0], reviewer)
    taught(agent, AGAIN, controls)
    assert item.suggestions.exists() and fresh(item).has_proposal == (controls != LONG_WAY)
    folding.bring_back(Evidence.objects.get(how="repeat"), by=reviewer)
    summarise_all()
    assert (fresh(item).head, item.suggestions.count()) == (item.live, 0)
    assert [(str(back), back.state) for back in queue()] == [(AGAIN, "pending")]


def test_a_wording_stays_while_another_repeat_asks_it(agent, reviewer):
    taught(agent)
    item = approve(queue()[0], reviewer)
    taught(agent, AGAIN), taught(agent, AGAIN)
    for left in (1, 0):
        folding.bring_back(Evidence.objects.filter(how="repeat").first(), by=reviewer)
        assert item.suggestions.count() == left


@pytest.mark.parametrize("is_rejected", [False, True])
def test_a_member_takes_its_plan_out_of_a_draft_that_somebody_has_open(is_rejected, agent, reviewer, desk):
    taught(agent, controls=LONG_WAY)
    own = queue()[0].current.lesson
    taught(agent, AGAIN)
    (main,) = queue()
    assert main.current.lesson.plan != own.plan
    desk.get(main.get_absolute_url())
    if is_rejected:
        review.reject(main, by=reviewer, seen=main.version, reason="No")
    folding.split(main.members.get(), by=reviewer)
    assert (fresh(main).current.lesson, main in queue()) == (own, not is_rejected)


def test_approving_a_rejected_group_after_all_settles_its_members(agent, reviewer):
    taught(agent), taught(agent, AGAIN)
    (main,) = queue()
    review.reject(main, by=reviewer, seen=main.version, reason="No")
    assert approve(main, reviewer).members.get().state == "merged"


def test_the_same_text_again_changes_nothing(desk, reviewer):
    item = draft(**with_blanks())
    text, version = item.current.lesson, Library.get().version
    review.edit(item, text, by=reviewer, seen=item.version)
    review.edit(item, text.changed(blanks=[*text.blanks, {"name": "unused"}]), by=reviewer, seen=item.version)
    page = desk.post(f"/experiences/{item.pk}/restore/", {"number": 1, "version": item.version}, follow=True)
    assert "No change" in page.text
    assert (Library.get().version, Action.objects.count()) == (version, 0)


def test_a_suspension_still_counts_after_the_suspended_one_was_merged_on(reviewer):
    first, second, third = (approved(reviewer, name, tips=[name]) for name in ("One", "Two", "Three"))
    approve(merge(first, second, reviewer), reviewer)
    review.suspend(second, by=reviewer, reason="One's tip is harmful")
    merge(second, third, reviewer)
    assert folding.split(first, by=reviewer).served_id is None


def test_u_does_not_reach_past_an_import(desk, reviewer):
    item = approved(reviewer)
    desk.post("/library/import/")
    desk.post(undo_route(desk))
    assert fresh(item).state == "approved"


def test_undoing_a_change_of_route_counts_its_runs_again(agent, reviewer):
    for _ in range(3):
        taught(agent)
    risky = taught(agent, controls=("View", "Delete all", "Freeze Panes")).episodes.get()
    [item] = queue()
    assert fresh(improving.take_route(item, risky.pk, by=reviewer, seen=item.version)).session_count == 1
    undoing.undo(undoing.last_action(reviewer), by=reviewer)
    assert fresh(item).session_count == 3
