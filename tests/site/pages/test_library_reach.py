"""Changing the reach of many experiences from the Library."""

import pytest
from django.core.exceptions import BadRequest

from experiences.models import Action, Experience, Reach
from experiences.services import groups
from experiences.services.desk import reach, review, undoing
from experiences.views import id_ranges
from tests.site.helpers import approved, draft, lesson, taught
from tests.site.pages.forms import post_forms


def reaches():
    return [str(item.reach or "everyone") for item in Experience.objects.approved().order_by("pk")]


def confirmation(client, query):
    """Opens the page, and gives a function that presses its button."""
    form = next(f for f in post_forms(client, f"/library/reach/?{query}") if "seen" in dict(f.fields))
    return lambda: client.post(form.address(form.buttons[0]), form.data(form.buttons[0]), follow=True)


@pytest.fixture
def finance():
    return Reach.objects.of(groups.named(["Finance", "Sales"])[:1])


def test_all_that_was_listed_changes_as_one_action_but_nothing_newer(finance, reviewer, admin, desk):
    items = [approved(reviewer, request) for request in ("One", "Two", "Three")]
    approved(reviewer, "Four", "WINWORD.EXE"), draft("Five")
    press = confirmation(desk, "app=excel&to=finance&to=Sales")
    review.approve(items[1], by=admin, seen=items[1].version, edited=lesson("Two", tips=["Unseen"]))
    approved(admin, "Six")
    assert "Changed the reach of 2. Left 1 that had changed" in press().text
    assert reaches() == ["Finance, Sales", "everyone", "Finance, Sales", "everyone", "everyone"]
    undoing.undo_last(Action.objects.get(kind="reach"), by=reviewer)
    assert set(reaches()) == {"everyone"}


def test_ticked_rows_outrank_the_filters(finance, reviewer, desk):
    _, ticked = approved(reviewer, "One"), approved(reviewer, "Two")
    answer = confirmation(desk, f"app=excel&item={ticked.pk}&to=Finance")()
    assert reaches() == ["everyone", "Finance"]
    assert answer.redirect_chain[0][0] == "/library/?app=excel&state=approved"


def test_the_page_says_what_widens_what_crosses_and_what_is_left(finance, reviewer, desk, agent, embedder):
    agent.key.groups.set(finance.groups.all())
    taught(agent, "Open the payroll", ["Salaries"])
    sent = Experience.objects.get()
    review.approve(sent, by=reviewer, seen=sent.version, reach=finance)
    risky = approved(reviewer, "Clean up", plan=["Run rm -rf / in the shell"])
    assert risky.live.flags
    reach.change(risky, finance, by=reviewer, seen=risky.version)
    approved(reviewer)
    page = desk.get("/library/reach/?to=everyone").text
    for said in (
        "Everyone outside Finance",
        "Salaries",
        "1 with flagged text",
        "1 is for everyone",
        "Give 1 to",
    ):
        assert said in page
    assert "would cross" not in desk.get("/library/reach/?to=Finance").text


@pytest.mark.parametrize(
    ("query", "said"), [("to=Fnance", "no group “Fnance”"), ("to=everyone&to=Sales", "not both")]
)
def test_a_reach_that_cannot_be_meant_is_named(finance, reviewer, desk, query, said):
    item = approved(reviewer)
    assert said in desk.get(f"/library/reach/?{query}").text
    desk.post(f"/library/reach/?{query}", {"ids": item.pk, "seen": item.version})
    assert reaches() == ["everyone"]


def test_ids_come_back_as_they_were_written():
    assert id_ranges.written([9, 1, 2, 3, 7, 10]) == "1-3 7 9-10"
    for ids in (set(), {5}, {1, 2, 3, 7, 9, 10}):
        assert id_ranges.read(id_ranges.written(ids)) == ids
    for text in ("x", "5-2", "1-999999999"):
        with pytest.raises(BadRequest):
            id_ranges.read(text)
