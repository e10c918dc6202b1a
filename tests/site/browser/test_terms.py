from playwright.sync_api import expect

from experiences.models import Experience
from experiences.services import groups
from experiences.services.desk import review
from tests.site.helpers import approved, draft, lesson


def test_groups_a_trial_and_a_rival_by_keyboard_through_a_reload_and_a_conflict(page, admin, embedder):
    groups.named(["Finance", "Sales"])
    old, item = approved(admin, tips=["Always scroll first."]), draft(tips=["Never scroll first."])
    page.goto(item.get_absolute_url())
    said = page.locator("#terms-said")
    page.keyboard.press("g")
    expect(page.get_by_label("Everyone")).to_be_focused()
    for key in ("Tab", "Space", "Tab", "Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    expect(said).to_have_text("for Finance, on trial in 5%")
    expect(page.locator("#approve")).to_be_focused()
    page.reload()
    expect(said).to_have_text("for Finance, on trial in 5%")

    review.edit(item, lesson(tips=["Never scroll."]), by=admin, seen=item.version)
    page.keyboard.press("a")
    expect(page.get_by_text("Somebody changed this")).to_be_visible()
    expect(said).to_have_text("for Finance, on trial in 5%")
    page.locator("#approve").click()
    expect(page.locator("#rivals")).to_be_focused()
    expect(page.locator("#rivals")).to_contain_text("Agents outside Finance would get neither.")
    page.get_by_role("button", name="Keep both").press("Enter")
    expect(
        page.get_by_text(f"for Finance, on trial in 5% of runs, beside experience {old.pk}")
    ).to_be_visible()
    assert Experience.objects.approved().count() == 2
