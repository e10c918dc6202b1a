from playwright.sync_api import expect

from experiences.services import demo
from experiences.services.desk import queue


def test_the_tour_shows_the_plan_change(open_page, settings, embedder):
    settings.DEMO = True
    user = demo.load()
    page, following = open_page(user), queue.peek_next(user, demo.tour_lesson()[0])
    expect(page.get_by_text("The lesson is not approved")).to_be_visible()
    page.get_by_role("link", name="Watch the run").click()
    # A reader takes long enough for the next draft to be fetched, with the banner of step 2.
    with page.expect_response(f"**{following.get_absolute_url()}") as ahead:
        page.get_by_role("link", name="Next: its lesson").click()
    ahead.value.finished()
    page.wait_for_timeout(200)
    expect(page.locator("h1 mark.blank")).to_have_count(2)
    page.get_by_role("button", name="Approve").first.click()
    page.get_by_role("link", name="Ask again").click()
    expect(page.get_by_text("The agent starts from nothing")).to_be_visible()
    expect(page.locator(".answer.changed mark.value")).to_have_text(["Monday", "Thursday"])
    expect(page.locator(".answer.changed")).not_to_contain_text("Room")
    page.get_by_role("button", name="Go to the Overview").click()
    expect(page.get_by_role("heading", name="Overview")).to_be_visible()
    expect(page.get_by_text("End the tour")).to_have_count(0)
