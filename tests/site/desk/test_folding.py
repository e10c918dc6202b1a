from contextlib import contextmanager
from itertools import permutations

import pytest
from django.utils import timezone

from experiences.models import Evidence, Experience, Suggestion
from experiences.services import activity, worker
from experiences.services.desk import drafting, folding, review
from experiences.services.desk.queue import claim_next
from experiences.services.retrieval import vectors
from tests.fake_model import FakeModel
from tests.site.helpers import approved, draft, summarise_all, taught

pytestmark = pytest.mark.usefixtures("embedder")

AGAIN = "Freeze the top row please"
WITH_A_FAILURE = ("!Split", "View", "Freeze Panes")


def queue():
    return list(Experience.objects.in_queue())


def approve_first(by):
    item = queue()[0]
    return review.approve(item, by=by, seen=item.version)


def test_drafts_that_teach_the_same_are_one_item_with_all_their_tips_and_wordings(agent, desk):
    taught(agent)
    taught(agent, AGAIN, WITH_A_FAILURE)
    taught(agent)
    (face,) = queue()
    assert (face.session_count, len(face.current.lesson.tips), face.members.count()) == (3, 1, 2)
    assert face.current.lesson.all_wordings == ["Freeze the top row", AGAIN]
    page = desk.get(face.get_absolute_url()).text
    assert "seen in 3 sessions" in page
    assert "<ins> please</ins>" in page


def test_nothing_is_folded_across_applications(agent):
    taught(agent), taught(agent, app="word")
    assert [item.session_count for item in queue()] == [1, 1]


@pytest.mark.parametrize(("reason", "states"), [(None, ["approved", "merged"]), ("No", ["rejected"] * 2)])
def test_one_decision_settles_the_group_and_undo_unsettles_it(agent, reviewer, reason, states):
    taught(agent), taught(agent, AGAIN)
    review.decide_many([(item.pk, item.version) for item in queue()], by=reviewer, reject_reason=reason)
    assert (queue(), sorted(Experience.objects.values_list("state", flat=True))) == ([], states)
    review.undo(reviewer.decisions.get(), by=reviewer)
    assert (len(queue()), Experience.objects.filter(state="pending").count()) == (1, 2)
    assert agent.retrieve(AGAIN) == []


def test_splitting_gives_the_draft_and_its_wording_back(agent, desk):
    taught(agent), taught(agent, AGAIN)
    desk.post(f"/experiences/{queue()[0].members.get().pk}/split/")
    assert [(item.session_count, item.current.lesson.wordings) for item in queue()] == [(1, []), (1, [])]


@pytest.mark.parametrize("run_id", "ab")
def test_a_late_failure_stays_with_its_task_and_is_no_longer_its_plan(run_id, agent):
    for each in "abc":
        taught(agent, run_id=each)
    failed = taught(agent, run_id=run_id, outcome="failure")
    (item,) = queue()
    assert (item.current.kind, item.current.lesson.tips, item.session_count) == ("procedure", [], 3)
    assert (item.failing, item.current.episode.session != failed) == (1, True)


def test_a_repeat_is_evidence_before_any_model_is_paid_and_can_be_brought_back(
    agent, reviewer, desk, configure
):
    taught(agent)
    item = approve_first(reviewer)
    with FakeModel() as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        taught(agent, AGAIN)
        item.refresh_from_db()
        assert (model.requests, queue(), item.session_count, item.head) == ([], [], 2, item.live)
        assert AGAIN in desk.get("/review/folded/").text
        desk.post(f"/review/folded/{Evidence.objects.get(how='repeat').pk}/")
        summarise_all()
    assert [str(waiting) for waiting in queue()] == [AGAIN]


def test_a_repeat_of_an_imported_experience_is_recognised_by_its_plan(agent, reviewer):
    item = approved(reviewer)
    taught(agent)
    assert (queue(), item.evidence.count()) == ([], 1)


def test_a_new_wording_is_a_suggestion_that_one_click_approves(agent, reviewer, desk):
    taught(agent)
    item = approve_first(reviewer)
    taught(agent, AGAIN), taught(agent, AGAIN)
    desk.post(f"/review/wordings/{Suggestion.objects.get().pk}/", {"accept": "yes"})
    item.refresh_from_db()
    assert (item.live.lesson.wordings, item.live.decisions.get().by, queue()) == ([AGAIN], reviewer, [])


def test_a_draft_that_adds_something_is_a_proposed_change_and_is_proposed_once(agent, reviewer, desk):
    taught(agent)
    item = approve_first(reviewer)
    taught(agent, controls=WITH_A_FAILURE), taught(agent, controls=WITH_A_FAILURE)
    assert (queue(), item.revisions.count()) == ([item], 2)
    assert "<ins>This step failed: Click &#x27;Split&#x27;" in desk.get(item.get_absolute_url()).text
    assert agent.retrieve("Freeze the top row")[0]["tips"] == []


def test_a_look_alike_of_something_turned_down_says_so_whichever_came_first(agent, reviewer, desk):
    earlier = draft()
    bad = approved(reviewer, AGAIN)
    review.suspend(bad, by=reviewer, reason="Loses work")
    worker.KeepQueueOrdered()()
    assert [item.resembles for item in queue()] == [bad]
    assert "Loses work" in desk.get(earlier.get_absolute_url()).text
    review.reject(earlier, by=reviewer, seen=earlier.version, reason="The same")
    taught(agent)
    assert queue()[0].resembles in (bad, earlier)


def test_the_queue_puts_what_is_asked_for_frequent_or_failing_first(agent):
    taught(agent, "Insert a chart", ["Chart"])
    taught(agent, "Print the sheet", ["!Quick Print", "Print"])
    for _ in range(3):
        taught(agent)
    taught(agent, "Rename the sheet", ["Rename"])
    for run_id in "abbb":
        agent.retrieve("Rename the sheet", run_id=run_id)
    worker.KeepQueueOrdered()()
    assert [str(item).split()[0] for item in queue()] == ["Rename", "Freeze", "Print", "Insert"]


def test_merging_proposes_the_others_tips_and_serves_nothing_new(agent, reviewer):
    kept, other = approved(reviewer, tips=["one"]), draft("Lock the header", tips=["One", "two"])
    kept = folding.merge(other, kept, by=reviewer, seen=other.version)
    assert (kept.current.lesson.tip_texts, kept.current.lesson.wordings) == (
        ["one", "two"],
        ["Lock the header"],
    )
    assert (queue(), agent.retrieve("Freeze the top row")[0]["tips"]) == ([kept], ["one"])
    assert folding.split(other, by=reviewer).state == "pending"
    assert queue() == [other]


def test_a_rejected_change_does_not_come_back(agent, reviewer, desk):
    taught(agent)
    approve_first(reviewer)
    taught(agent, controls=WITH_A_FAILURE)
    review.reject(queue()[0], by=reviewer, seen=queue()[0].version, reason="Noise")
    taught(agent, controls=WITH_A_FAILURE)
    assert queue() == []
    assert "a change that was rejected" in desk.get("/review/folded/").text


def test_bringing_a_repeat_back_after_a_merge_leaves_the_merge_and_loses_no_session(agent, reviewer):
    taught(agent)
    other = approve_first(reviewer)
    taught(agent), taught(agent)
    kept = folding.merge(other, approved(reviewer, "Lock the header"), by=reviewer, seen=other.version)
    folding.bring_back(kept.evidence.filter(how="repeat").first(), by=reviewer)
    summarise_all()
    assert Experience.objects.get(pk=other.pk).state == "merged"
    assert Evidence.objects.filter(experience__folded_into=None).values("episode").distinct().count() == 3


@contextmanager
def no_embedding_model():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(vectors.search_embedder(), "is_ready", lambda **_: False)
        patch.setattr(vectors.search_embedder(), "embed", pytest.fail)
        yield


def test_identical_requests_fold_while_the_embedding_model_is_on_its_way(agent):
    with no_embedding_model():
        taught(agent), taught(agent), taught(agent, app="word"), taught(agent, AGAIN)
        assert not drafting.fold_next()
    assert [item.session_count for item in queue()] == [2, 1, 1]


@pytest.mark.parametrize("order", list(permutations(range(3))), ids=str)
def test_other_repeats_fold_once_the_model_has_come(order, agent, reviewer):
    runs = [{}, {"request": AGAIN}, {"request": "Please freeze the top row", "controls": WITH_A_FAILURE}]
    with no_embedding_model():
        for number in order * 2:
            taught(agent, **runs[number])
        taught(agent, AGAIN, outcome="failure"), taught(agent, AGAIN, app="word")
    assert len(queue()) == 4

    worker.drain()

    face, *others = queue()
    assert [item.session_count for item in (face, *others)] == [7, 1]
    assert (len(face.current.lesson.tips), len(face.current.lesson.all_wordings)) == (1, 3)
    assert face.members.count() == Experience.objects.exclude(folded_into=None).count() == 6
    for member in face.members.all():
        assert folding.split(member, by=reviewer).evidence.count() == 1
    assert [item.session_count for item in queue()] == [1] * 8


def test_an_early_draft_that_repeats_approved_text_becomes_evidence(agent, reviewer, desk):
    with no_embedding_model():
        taught(agent)
        item = approve_first(reviewer)
        taught(agent, AGAIN)
    served = item.live

    worker.drain()

    item.refresh_from_db()
    assert (queue(), item.session_count, item.head, item.live) == ([], 2, served, served)
    assert (item.members.get().state, item.suggestions.get().text) == ("merged", AGAIN)
    desk.post(f"/review/folded/{Evidence.objects.get(how='grouped').pk}/")
    worker.drain()
    assert [(str(back), back.state) for back in queue()] == [(AGAIN, "pending")]


def test_early_drafts_that_people_have_worked_on_stay_apart(agent, reviewer):
    with no_embedding_model():
        taught(agent), taught(agent, AGAIN)
    for item in queue():
        activity.comment(item, "Checking this one.", by=reviewer)
    worker.drain()
    assert len(queue()) == 2 and not drafting.fold_next()


@pytest.mark.parametrize("repeats_approved_text", [False, True])
def test_what_a_person_brought_back_early_is_not_folded_again(repeats_approved_text, agent, reviewer):
    with no_embedding_model():
        taught(agent)
        if repeats_approved_text:
            approve_first(reviewer)
        taught(agent)
        folding.bring_back(Evidence.objects.exclude(how="origin").get(), by=reviewer)
        summarise_all()
    before = queue()
    worker.drain()
    assert queue() == before and Experience.objects.filter(folded_into=None).count() == 2


def test_an_early_draft_that_repeats_a_rejected_change_is_declined(agent, reviewer):
    with no_embedding_model():
        taught(agent)
        item = approve_first(reviewer)
        taught(agent, controls=WITH_A_FAILURE)
        review.reject(item, by=reviewer, seen=queue()[0].version, reason="A fluke")
        session = taught(agent, AGAIN, WITH_A_FAILURE)
    worker.drain()
    assert (queue(), item.suggestions.count()) == ([], 0)
    link = item.evidence.get(how="declined", episode__session=session)
    assert [folding.bring_back(link, by=reviewer)] == queue()


def test_an_early_draft_that_somebody_has_open_is_folded_afterwards(agent, reviewer):
    with no_embedding_model():
        taught(agent)
        approve_first(reviewer)
        taught(agent, AGAIN)
    claim_next(reviewer)
    worker.drain()
    assert len(queue()) == 1
    Experience.objects.update(claimed_until=timezone.now())
    worker.drain()
    assert queue() == []


def test_drain_waits_for_the_model_that_early_drafts_need(agent, monkeypatch):
    with no_embedding_model():
        taught(agent), taught(agent, AGAIN)
    embedder = vectors.search_embedder()
    monkeypatch.setattr(embedder, "is_ready", lambda wait_for_download=False: wait_for_download)
    worker.drain()
    assert len(queue()) == 1
