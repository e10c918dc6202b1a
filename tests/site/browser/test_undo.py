from playwright.sync_api import expect

from experiences.models import Experience
from experiences.services.desk import review
from tests.site.helpers import approved, draft


def test_the_button_undoes_a_bulk_approval_and_the_key_asks_before_it_lifts_a_suspension(page, reviewer):
    draft("Print it"), draft("Sort it")
    page.goto("/review/")
    page.locator("#select-all").check()
    page.locator("#bulk button[value=approve]").click()
    page.get_by_role("button", name="Undo the approval of 2").click()
    expect(page.get_by_text("Undid the approval of 2 experiences.")).to_be_visible()
    assert Experience.objects.in_queue().count() == 2

    item = review.suspend(approved(reviewer), by=reviewer, reason="Harmful")
    page.goto(item.get_absolute_url())
    questions = []
    page.once("dialog", lambda dialog: (questions.append(dialog.message), dialog.accept()))
    page.keyboard.press("u")
    expect(page.get_by_text("Undid the suspension of “Freeze the top row”.")).to_be_visible()
    assert "Agents will get that text again" in questions[0]
