"""One group's text reaches another only where a person is shown that."""

import pytest

from experiences.models import Experience, Reach, Suggestion
from experiences.services import groups
from experiences.services.desk import changes, crossings, drafting, folding, review, wordings
from tests.fake_model import FakeModel
from tests.site.desk.test_tasks import reply
from tests.site.helpers import Agent, approved, taught

pytestmark = pytest.mark.usefixtures("embedder")

PLAIN = ("View", "Freeze Panes")
STUMBLING = ("View", "!Payroll 2031", "Freeze Panes")


def machine(*names):
    agent = Agent("-".join(names) or "plain")
    agent.key.groups.set(groups.named(names))
    return agent


def reach(*names):
    return Reach.objects.of(groups.named(names))


def reached(item, *names):
    with changes.changing(item) as item:
        item.reach = reach(*names)
    return item


def approved_for(by, item, *names):
    item = reached(item, *names)
    return review.approve(item, by=by, seen=item.version)


def queue():
    return list(Experience.objects.in_queue().order_by("pk"))


def named(item, *names, **options):
    item = Experience.objects.get(pk=item.pk)
    return {(c.part, c.source) for c in crossings.crossings_of(item, reach(*names), **options)}


def test_drafts_suggest_their_machines_groups_and_fold_only_within_them(agent):
    for sender in (machine("Finance"), machine("finance"), machine("Finance", "销售"), agent, agent):
        taught(sender)

    assert [(str(item.reach), item.session_count) for item in queue()] == [
        ("Finance", 2),
        ("Finance, 销售", 1),
        ("None", 2),
    ]


def test_a_run_joins_an_approved_lesson_only_if_that_reaches_its_machine(agent, reviewer):
    taught(machine("Finance"))
    item = approved_for(reviewer, queue()[0], "Finance")
    taught(machine("Finance", "Legal")), taught(machine("Sales")), taught(agent)

    assert item.evidence.count() == 2
    assert [str(each.reach) for each in queue()] == ["Sales", "None"]


def test_a_draft_that_is_folded_late_stays_in_its_group(agent):
    for sender, start in ((agent, "Home"), (machine("Finance"), "Window"), (agent, "Data")):
        steps = [{"action": "click", "control": control} for control in (start, *PLAIN)]
        sender.post("sessions", request="Freeze it", app="excel", outcome="success", steps=steps, save=True)
    while drafting.summarise_next(fold=False):
        pass
    first, second, third = queue()
    folding.place_again(second, [first]), folding.place_again(third, [second, first])

    assert queue() == [first, second]


def test_widening_names_every_line_from_the_group_but_not_a_persons_own(reviewer):
    taught(machine("Finance"))
    [item] = queue()
    lesson = item.current.lesson.changed(tips=[{"text": "Mine."}], plan=["Click 'View' once", "Mine too"])
    item = review.edit(item, lesson, by=reviewer, seen=item.version)

    assert named(item, "Finance") == set()
    for wider in (None, reach("Finance", "Sales")):
        texts = {each.text for each in crossings.crossings_of(item, wider)}
        assert {"Freeze the top row", "Click 'View' once"} <= texts
        assert not texts & {"Mine.", "Mine too"}
    assert crossings.may_cross(Experience.objects.all()) == {item.pk}


@pytest.mark.parametrize("is_hand_written", [False, True])
def test_a_tip_from_a_groups_run_is_named_until_it_is_approved(is_hand_written, agent, reviewer, desk):
    if is_hand_written:
        item = approved(reviewer)
    else:
        taught(agent)
        item = approved_for(reviewer, queue()[0])
    finance = machine("Finance")
    taught(finance), taught(finance, controls=STUMBLING)
    finance.key.groups.set(groups.named(["Sales"]))

    item.refresh_from_db()
    found = crossings.crossings_of(item, None)
    assert {(each.part, each.source) for each in found} == {("Tip", "Finance")}
    gained = set(item.current.lesson.tip_texts) - set(item.live.lesson.tip_texts)
    assert {each.text for each in found} == gained and "Payroll 2031" in str(gained)
    assert named(item, served_only=True) == named(item, "Finance") == set()
    assert "Text from Finance would reach everyone" in desk.get(item.get_absolute_url()).text
    assert not review.decide_many([(item.pk, item.version)], by=reviewer).decided

    assert named(review.approve(item, by=reviewer, seen=item.version)) == set()


def test_a_shorter_route_from_a_group_is_named(agent, reviewer):
    taught(agent, controls=("Home", "Window", "View", "Freeze Panes"))
    item = approved_for(reviewer, queue()[0])
    taught(machine("Finance"), controls=("Finance toolbar", "Freeze Panes"))

    item.refresh_from_db()
    assert crossings.Crossing("Step", "Click 'Finance toolbar'", "Finance") in crossings.crossings_of(
        item, None
    )


def test_a_wording_remembers_its_group_even_if_the_key_leaves_it(reviewer, desk):
    item, finance = approved(reviewer), machine("Finance")
    wordings.suggest(item, ["Pin the payroll's header"], key=finance.key)
    wordings.suggest(item, ["Pin the header"], by=reviewer)
    finance.key.groups.clear()

    for page in ("/review/wordings/", item.get_absolute_url()):
        assert desk.get(page).text.count("From Finance</span> Accepting gives these words to everyone") == 1
    reached(item, "Finance")
    assert "From Finance" not in desk.get("/review/wordings/").text

    wordings.accept(Suggestion.objects.earliest("pk"), by=reviewer)
    assert named(item) == {("Wording", "Finance")}


def test_a_merge_keeps_the_reach_and_says_what_crosses_and_who_loses(reviewer, desk):
    ours = reached(approved(reviewer), "Sales")
    theirs = reached(approved(reviewer, "Pin the payroll's header", tips=["Use the Q3 ledger."]), "Finance")

    page = desk.get(theirs.get_absolute_url(), {"merge": ours.pk}).text
    assert "Merging proposes text from Finance for Sales" in page
    assert "After a merge, Finance would get neither" in page

    merged = folding.merge(theirs, ours, by=reviewer, seen=theirs.version)
    assert (merged.reach, merged.has_proposal) == (reach("Sales"), True)
    assert named(merged, "Sales") == {("Tip", "Finance"), ("Wording", "Finance")}


def test_giving_a_key_its_first_group_narrows_its_waiting_drafts(agent, admin, as_user):
    taught(agent), taught(Agent("other"), "Insert a chart", ("Insert", "Chart"))
    change = f"/agents/{agent.key.pk}/"

    as_user(admin).post(change, {"new_group": "Finance"})
    assert [str(item.reach) for item in queue()] == ["Finance", "None"]
    as_user(admin).post(change, {})
    assert [str(item.reach) for item in queue()] == ["Finance", "None"]


@pytest.mark.parametrize(
    ("names", "is_quoted"),
    [((), False), (("Sales",), False), (("Finance", "Sales"), False), (("Finance",), True)],
)
def test_a_model_is_shown_a_groups_lesson_only_for_that_groups_draft(names, is_quoted, reviewer, configure):
    reached(approved(reviewer, "Freeze the first column", tips=["Open the Q3 ledger."]), "Finance")
    with FakeModel(reply()) as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        taught(machine(*names))
    assert ("Q3 ledger" in model.requests[0].text) == is_quoted


def test_what_a_model_writes_after_reading_a_groups_run_is_named(agent, reviewer, configure):
    taught(agent)
    item = approved_for(reviewer, queue()[0])
    taught(machine("Finance"))
    with FakeModel(reply("Close the payroll first.")) as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        taught(machine("Finance"), controls=("Window", *PLAIN))
        drafting.redraft(Experience.objects.get(pk=item.pk), "Again.", by=reviewer)
        drafting.summarise_next()

    assert ("Tip", "Finance") in named(item)
