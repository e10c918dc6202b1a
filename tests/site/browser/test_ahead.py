"""The next draft is fetched ahead, and claims and conflicts stay right."""

from playwright.sync_api import expect

from experiences.models import Experience
from experiences.services import activity
from experiences.services.desk import queue, review
from tests.site.helpers import draft, lesson


def open_first(page):
    """Gives the three drafts once the second is held, and a list of the answers that used a held page."""
    items, used = [draft(name) for name in ("One", "Two", "Three")], []
    page.on("response", lambda reply: "use-held-page" in reply.headers and used.append(reply.url))
    with page.expect_response(f"**{items[1].get_absolute_url()}") as ahead:
        page.goto("/review/next/")
    ahead.value.finished()
    page.wait_for_timeout(200)
    return items, used


def claimed():
    return [item.current.request for item in Experience.objects.exclude(claimed_by=None).order_by("pk")]


def test_the_held_page_is_shown_with_fresh_counts_and_claimed_only_then(page):
    items, used = open_first(page)
    assert claimed() == ["One"]
    page.keyboard.press("a")
    expect(page.locator("h1")).to_contain_text("Two")
    expect(page.locator("#page-head")).to_contain_text("1 of 2")
    expect(page.locator("#toasts")).to_contain_text("Approved: One")
    assert len(used) == 1 and claimed() == ["Two"] and page.url.endswith(items[1].get_absolute_url())
    page.keyboard.press("u")
    expect(page.locator("h1")).to_contain_text("One")


def test_a_draft_that_was_edited_meanwhile_is_loaded_again(page, admin):
    items, used = open_first(page)
    review.edit(items[1], lesson("Two", tips=["Newer"]), by=admin, seen=items[1].version)
    page.keyboard.press("a")
    expect(page.get_by_label("Tip", exact=True)).to_have_value("Newer")
    assert used == []


def test_a_comment_that_came_meanwhile_is_shown(page, admin):
    items, _ = open_first(page)
    activity.comment(items[1], "Do not approve", by=admin)
    page.keyboard.press("j")
    expect(page.get_by_text("Do not approve")).to_be_visible()


def test_a_double_tap_approves_one_draft(page):
    open_first(page)
    page.evaluate("() => { performance.now = () => 0; }")
    page.keyboard.press("a")
    expect(page.locator("h1")).to_contain_text("Two")
    page.keyboard.press("a")
    page.keyboard.press("j")
    expect(page.locator("h1")).to_contain_text("Three")
    assert Experience.objects.approved().count() == 1


def test_a_draft_that_somebody_took_meanwhile_is_passed_over(page, admin):
    items, used = open_first(page)
    queue.claim(items[1], admin)
    page.keyboard.press("j")
    expect(page.locator("h1")).to_contain_text("Three")
    assert used == []


def test_a_conflict_takes_the_place_of_the_held_page(page, admin):
    items, _ = open_first(page)
    review.edit(items[0], lesson("One", tips=["Newer"]), by=admin, seen=items[0].version)
    page.keyboard.press("a")
    expect(page.get_by_role("alert")).to_contain_text("Newer")
    expect(page.locator("h1")).to_contain_text("One")
    assert page.url.endswith(items[0].get_absolute_url()) and not Experience.objects.approved().exists()


def test_a_failure_puts_the_draft_back_and_back_loads_it_afresh(page):
    open_first(page)
    page.context.set_offline(True)
    page.keyboard.press("a")
    expect(page.get_by_text("The server cannot be reached")).to_be_visible()
    expect(page.locator("h1")).to_contain_text("One")
    page.context.set_offline(False)
    page.locator("#approve").click()
    expect(page.locator("#toasts")).to_contain_text("Approved: One")
    page.go_back()
    expect(page.locator("h1")).to_contain_text("One Approved")
