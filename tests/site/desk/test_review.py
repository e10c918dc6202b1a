import pytest

from experiences.lesson import FirstStep
from experiences.models import Decision
from experiences.services.desk import review
from experiences.services.errors import Refused
from tests.site.helpers import approved, draft, form_data, lesson


def post(client, item, action, **changes):
    response = client.post(item.get_absolute_url(), form_data(item, action=action, **changes))
    item.refresh_from_db()
    return response


def test_approving_records_the_decision_and_opens_the_next_draft(desk, reviewer):
    item, following = draft(), draft("Another")
    assert post(desk, item, "approve").url == following.get_absolute_url()
    decision = Decision.objects.get()
    assert (item.state, decision.revision, decision.by) == ("approved", item.live, reviewer)


def test_text_that_only_passed_through_the_form_makes_no_revision(desk):
    step = FirstStep(thought="一\n二", args={"text": " B7\n", "n": 1.5})
    item = draft(app="Docs, Sheets", first_step=step)
    post(desk, item, "approve", thought="一\r\n二")
    assert (item.state, item.revisions.count()) == ("approved", 1)


def test_an_edit_is_a_new_revision_and_leaves_the_old_one_as_it_was(desk, reviewer):
    item = draft(tips=["one", "two"])
    post(desk, item, "save", tip=["two", "", "three"], tip_step=["2", "", ""], plan=["a", "b"])
    assert [(tip.text, tip.step) for tip in item.current.lesson.tips] == [("two", 2), ("three", None)]
    assert item.current.lesson.example["Plan"] == ["b"]
    assert (item.current.author, item.state) == (reviewer, "pending")
    assert item.revisions.get(number=1).lesson.tip_texts == ["one", "two"]


@pytest.mark.parametrize("action", ["save", "approve", "reject"])
def test_a_stale_form_shows_the_conflict_and_keeps_what_was_typed(desk, admin, action):
    item = draft()
    stale = form_data(item, action=action, tip=["我的提示"], reason="no")
    review.edit(item, lesson(tips=["Theirs"]), by=admin, seen=item.version)
    response = desk.post(item.get_absolute_url(), stale)
    assert response.status_code == 409
    assert "我的提示</textarea>" in response.text
    assert "<ins>Theirs</ins>" in response.text
    assert not Decision.objects.exists()


def test_an_approval_does_not_overrule_a_rejection_it_has_not_seen(desk, admin):
    item = draft()
    review.reject(item, by=admin, seen=item.version, reason="Wrong")
    assert post(desk, item, "approve").status_code == 409
    assert item.state == "rejected"


@pytest.mark.parametrize(
    ("action", "changes", "cause"),
    [
        ("reject", {"reason": " "}, "Give a reason"),
        ("approve", {"args": "{oops"}, "not JSON"),
        ("save", {"args": "[1]"}, "as an object"),
        ("save", {"request": ""}, "required"),
    ],
)
def test_a_refusal_names_its_cause_and_keeps_what_was_typed(desk, action, changes, cause):
    item = draft()
    response = post(desk, item, action, tip=["typed"], **changes)
    assert (response.status_code, item.state, item.revisions.count()) == (422, "pending", 1)
    assert cause in response.text
    assert "typed</textarea>" in response.text


def test_rejecting_a_proposal_leaves_the_experience_as_it_was(desk, reviewer):
    item = approved(reviewer)
    post(desk, item, "save", tip=["Worse"])
    assert item.waiting_since
    post(desk, item, "reject", reason="Worse")
    assert (item.state, item.head, item.waiting_since) == ("approved", item.live, None)
    assert item.live.number == 1


def test_a_viewer_can_neither_edit_nor_decide(as_user, viewer):
    item = draft()
    assert post(as_user(viewer), item, "approve").status_code == 403
    with pytest.raises(Refused):
        review.approve(item, by=viewer, seen=item.version)
    assert 'value="approve"' not in as_user(viewer).get(item.get_absolute_url()).text


def test_suspending_keeps_typed_edits_as_a_proposal(desk, reviewer):
    item = approved(reviewer)
    post(desk, item, "suspend", suspend_reason="Harmful", tip=["Fixed"])
    assert (item.state, item.current.lesson.tip_texts, item.live.number) == ("suspended", ["Fixed"], 1)
