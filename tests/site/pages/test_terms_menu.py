"""The menu beside Approve, and the question about a rival."""

import pytest

from experiences.models import Concern, Experience, Reach
from experiences.services import accounts, groups
from experiences.services.desk import changes, reach, review, undoing
from tests.site.desk.snapshots import snapshot
from tests.site.helpers import Agent, approved, command, draft, form_data, lesson, taught
from tests.site.pages.forms import post_forms

pytestmark = pytest.mark.usefixtures("embedder")
BROWSER = {"HX-Request": "true", "HX-Boosted": "true"}


def of(*names):
    return Reach.objects.of(groups.named(names))


def press(desk, item, action="approve", headers=None, **fields):
    return desk.post(item.get_absolute_url(), form_data(item, action=action, **fields), headers=headers)


def chosen(page):
    return page.context["menu"].names, page.context["menu"].percent


@pytest.fixture
def from_finance():
    agent = Agent("pc")
    agent.key.groups.set(groups.named(["Finance"]))
    taught(agent)
    return Experience.objects.get()


def test_a_draft_from_a_groups_machine_is_approved_for_that_group_and_says_why(desk, from_finance):
    page = desk.get(from_finance.get_absolute_url())
    assert "Finance is suggested because the draft came from a machine there" in page.text
    assert "would reach" not in page.text
    check = desk.post(f"/editor/check/?experience={from_finance.pk}&groups=approval", {"everyone": "yes"})
    assert "Text from Finance would reach everyone" in check.text
    assert "Approved for Finance: " in desk.get(press(desk, from_finance).url).text


def test_bulk_approval_leaves_a_groups_text_that_would_reach_others(reviewer, from_finance):
    caution = f"{from_finance.pk}: Text from Finance would reach everyone."
    assert f"left     {caution}" in command("approve", "--all", "--everyone", "--as", reviewer)
    assert f"warning  {caution}" in command("approve", from_finance.pk, "--everyone", "--as", reviewer)


def test_a_conflict_keeps_what_was_chosen_and_takes_the_rest_from_the_newer_decision(desk, reviewer):
    item = approved(reviewer)
    reach.change(item, of("Finance"), by=reviewer, seen=item.version)
    untouched = {"everyone": "yes", "offered_groups": "", "trial": "", "offered_trial": "", "tip": ["Mine"]}
    page = press(desk, item, **untouched | {"trial": "20"})
    assert (page.status_code, chosen(page)) == (409, ("Finance", 20))
    assert "Mine" in page.text
    of("Sales")
    assert chosen(press(desk, item, **untouched | {"group": "Sales"})) == ("Sales", None)


def test_a_late_reviewer_is_told_the_terms_that_were_chosen(desk, reviewer, from_finance):
    review.approve(from_finance, by=reviewer, seen=from_finance.version, trial_percent=20)
    page = press(desk, from_finance, everyone="yes").text
    assert "It is now approved for Finance, on trial in 20% of runs, at revision 1." in page
    # There is nothing left to approve, so the warning waits with the menu for an edit.
    assert 'id="crossings" class="crossings-for if-edited"' in page


def test_the_queue_says_whom_bulk_approval_would_serve(desk, reviewer, from_finance):
    assert "For Finance" in desk.get("/review/").text
    item = review.approve(from_finance, by=reviewer, seen=from_finance.version, trial_percent=20)
    review.edit(item, lesson(tips=["Mine"]), by=reviewer, seen=item.version)
    assert "On trial, 20%" in desk.get("/review/").text


def test_the_overview_offers_another_groups_lesson_and_not_a_second_one(desk, agent, reviewer, from_finance):
    review.approve(from_finance, by=reviewer, seen=from_finance.version)
    assert not agent.retrieve(from_finance.head.request)
    page = desk.get("/").text
    assert "answered only for Finance" in page
    assert f"{from_finance.get_absolute_url()}#reach" in page
    assert "Write one" not in page


def test_saving_an_edit_keeps_what_was_chosen(desk):
    of("财务 & HR")
    answer = press(desk, draft(), "save", tip=["Mine"], group="财务 & HR", trial="10")
    assert chosen(desk.get(answer.url)) == ("财务 & HR", 10)


@pytest.mark.parametrize(("field", "why"), [({"trial": "100"}, "1 to 99"), ({"group": "X"}, "no group")])
def test_a_bad_choice_approves_nothing_and_keeps_the_edit(desk, field, why):
    page = press(desk, draft(), tip=["Mine"], **field)
    assert (page.status_code, Experience.objects.approved().count()) == (422, 0)
    assert why in page.text
    assert "Mine" in page.text


def test_a_form_that_names_nobody_does_not_widen_reach(desk, reviewer):
    item = draft()
    review.approve(item, by=reviewer, seen=item.version, reach=of("Finance"))
    assert "at least one group" in desk.post(f"/experiences/{item.pk}/reach/", follow=True).text
    assert Experience.objects.get().reach == of("Finance")


def test_the_second_reviewer_agrees_to_a_wider_reach_with_one_press(as_user, reviewer, admin, configure):
    item = draft(plan=["Run `rm -rf /data`"])
    item = review.approve(item, by=reviewer, seen=item.version, reach=of("Finance"))
    configure(EXPERIENCE_SECOND_REVIEWER=True)
    reach.change(item, of("Finance", "Sales"), by=reviewer, seen=item.version)
    client = as_user(admin)
    forms = post_forms(client, item.get_absolute_url())
    form, button = next((form, b) for form in forms for b in form.buttons if b["text"] == "Agree")
    client.post(form.address(button), form.data(button))
    assert Experience.objects.get().reach == of("Finance", "Sales")


def test_a_proposal_that_is_not_in_the_queue_can_be_rejected(desk, reviewer):
    item = approved(reviewer)
    by_worker = changes.Authorship("builtin")
    item = changes.propose(item, lesson(plan=["Click 'Pin'"]), by_worker, seen=None, reopens=False)
    Concern.objects.create(
        kind="not_followed", experience=item, revision=item.live, facts={"proposal": item.head_id}
    )
    assert "Reject change" in desk.get(item.get_absolute_url()).text
    press(desk, item, "reject", reason="A detour")
    assert not (Experience.objects.get().has_proposal or Concern.objects.open())


@pytest.mark.parametrize(("answer", "served"), [("replace", 1), ("keep", 2)])
def test_a_browser_is_asked_about_a_rival_and_the_answer_is_undone_with_the_approval(
    desk, reviewer, answer, served
):
    old, new = approved(reviewer, tips=["Always scroll first."]), draft(tips=["Never scroll first."])
    before = snapshot()
    question = press(desk, new, headers=BROWSER).text.partition('id="rivals"')[2]
    assert "Always scroll first." in question
    assert "Never scroll first." in question
    assert press(desk, new, answer, rival=f"{old.pk}:{old.version - 1}").status_code == 422
    assert snapshot() == before
    press(desk, new, answer, rival=f"{old.pk}:{old.version}")
    assert (Experience.objects.approved().count(), Concern.objects.open().count()) == (served, 0)
    undoing.undo_last(undoing.last_action(reviewer), by=reviewer)
    assert snapshot() == before


def test_nobody_asks_a_script_or_about_a_rival_that_other_machines_get(desk, reviewer):
    old = draft(tips=["Always scroll first."])
    review.approve(old, by=reviewer, seen=old.version, reach=of("Finance"))
    accounts.add_key("pc", groups=["Sales"])
    assert press(desk, draft(tips=["Never scroll first."]), headers=BROWSER, group="Sales").status_code == 302
    assert press(desk, draft(tips=["Zoom out first."])).status_code == 302
