"""What a person typed is never lost, and never comes back over something newer."""

from playwright.sync_api import expect

from experiences.models import AgentKey, Event, Experience, Run
from experiences.services.desk import review
from tests.site.helpers import approved, draft, lesson, taught


def add_tip(page, text):
    page.get_by_role("button", name="Add tip").click()
    page.keyboard.insert_text(text)


def expect_rows(page, label, texts):
    rows = page.get_by_label(label, exact=True)
    expect(rows).to_have_count(len(texts))
    for place, text in enumerate(texts):
        expect(rows.nth(place)).to_have_value(text)


def test_a_typed_tip_outlasts_restore_reject_undo_and_merge(page, reviewer):
    item, kept = draft(tips=["First"]), draft("Lock the header", tips=["Kept"])
    review.edit(item, lesson(tips=["First"], plan=["Edited"]), by=reviewer, seen=item.version)
    page.goto(item.get_absolute_url())
    add_tip(page, "Mine")
    page.get_by_text("History").click()
    page.get_by_role("button", name="Restore").click()
    expect_rows(page, "Tip", ["First", "Mine"])
    expect_rows(page, "Step", lesson().plan)

    page.get_by_text("Reject…").click()
    page.get_by_label("Why reject it?").fill("A slip")
    page.wait_for_function("() => JSON.stringify(sessionStorage).includes('A slip')")
    page.reload()
    expect(page.get_by_label("Why reject it?")).to_have_value("A slip")
    page.get_by_label("Why reject it?").press("Enter")
    expect(page.locator("h1")).to_contain_text("Lock the header")
    page.keyboard.press("u")
    expect_rows(page, "Tip", ["First", "Mine"])

    page.get_by_text("Redraft or merge").click()
    page.get_by_label("Number of the experience to keep").fill(str(kept.pk))
    page.keyboard.press("Enter")
    page.locator("#more").get_by_role("button", name="Merge into it").click()
    expect(page.locator("h1")).to_contain_text("Lock the header")
    expect(page.locator("#aside")).to_contain_text(f"Tip: Mine (on experience {item.pk})")
    page.keyboard.press("u")
    expect_rows(page, "Tip", ["First", "Mine"])


def test_after_a_reload_the_newer_text_stands_and_the_typed_one_is_beside_it(page, admin):
    item = draft(plan=[f"Click '{number}'" for number in range(26)])
    page.goto(item.get_absolute_url())
    page.get_by_label("Tip", exact=True).fill("Mine")
    review.edit(item, item.current.lesson.changed(tips=[{"text": "Theirs"}]), by=admin, seen=item.version)
    for _ in range(2):
        page.reload()
        expect(page.locator("#aside")).to_contain_text("Tip: Mine")
        expect_rows(page, "Tip", ["Theirs"])
    page.locator("#approve").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    served = Experience.objects.get().live.lesson
    assert (len(served.plan), served.tip_texts) == (26, ["Theirs"])


def test_two_tabs_keep_their_own_edits(page):
    url, second = draft().get_absolute_url(), page.context.new_page()
    for tab, text in ((page, "One"), (second, "Two")):
        tab.goto(url)
        tab.get_by_label("Tip", exact=True).fill(text)
    page.reload()
    expect_rows(page, "Tip", ["One"])


def test_a_tab_that_only_showed_edits_does_not_bring_them_back_after_they_were_saved(page):
    url, second = draft(tips=["First"]).get_absolute_url(), page.context.new_page()
    page.goto(url)
    add_tip(page, "Use tray 1")
    second.goto(url)
    expect_rows(second, "Tip", ["First", "Use tray 1"])
    page.get_by_label("Tip", exact=True).last.fill("Never")
    page.get_by_role("button", name="Save edits").click()
    expect(page.get_by_text("Saved as revision 2.")).to_be_visible()
    second.reload()
    expect_rows(second, "Tip", ["First", "Never"])
    expect(second.locator("#restored")).to_be_hidden()


def test_an_abandoned_text_does_not_replace_the_request_that_was_asked_for(page):
    page.goto("/experiences/new/")
    page.get_by_label("Request", exact=True).fill("Abandoned")
    page.goto("/experiences/new/?request=Wanted")
    expect_rows(page, "Request", ["Wanted"])
    page.goto("/experiences/new/")
    expect_rows(page, "Request", ["Abandoned"])


def test_a_comment_outlasts_a_reload_and_is_posted_once_in_its_place(page, reviewer):
    page.goto(approved(reviewer, plan=[f"Step {number}" for number in range(40)]).get_absolute_url())
    page.set_viewport_size({"width": 390, "height": 700})
    page.get_by_text("Comments").click()
    page.get_by_label("New comment").fill("Looks right")
    page.wait_for_function("() => sessionStorage.length > 0")
    page.reload()
    page.get_by_role("button", name="Comment").dblclick()
    expect(page.get_by_text("Looks right")).to_be_in_viewport()
    expect(page.get_by_label("New comment")).to_have_value("")
    assert Event.objects.filter(verb="commented").count() == 1


def test_a_refused_bulk_rejection_keeps_the_selection(page):
    draft("One"), draft("Two")
    page.goto("/review/")
    page.get_by_label("Select Two").check()
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_text("Give a reason")).to_be_visible()
    expect(page.get_by_label("Select Two")).to_be_checked()
    expect(page.get_by_text("1 selected")).to_be_visible()


def test_an_older_settings_tab_resets_nothing_and_keeps_what_was_typed(open_page, admin):
    old, new = open_page(admin), open_page(admin)
    for tab in (old, new):
        tab.goto("/settings/")
    new.get_by_label("Daily cap in dollars").fill("5")
    new.get_by_role("button", name="Save settings").click()
    expect(new.get_by_text("Settings saved.")).to_be_visible()
    old.get_by_label("Most experiences in one answer").fill("7")
    old.get_by_role("button", name="Save settings").click()
    expect(old.get_by_text("and is now 5")).to_be_visible()
    expect(old.get_by_label("Most experiences in one answer")).to_have_value("7")
    expect(old.get_by_label("Daily cap in dollars")).to_have_value("5.0")


def test_a_reload_makes_no_second_key_and_enter_records_no_outcome(open_page, admin, agent):
    session, page = taught(agent), open_page(admin)
    page.goto("/agents/")
    page.get_by_label("Name of a machine or agent").fill("desk-7")
    page.keyboard.press("Enter")
    expect(page.get_by_text("desk-7").first).to_be_visible()
    page.reload()
    assert AgentKey.objects.filter(name="desk-7").count() == 1
    page.goto(session.get_absolute_url())
    page.get_by_text("Correct the outcome").click()
    page.get_by_label("What really happened").fill("Unsure")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Can't tell").click()
    expect(page.get_by_text("Corrected.")).to_be_visible()
    assert Run.objects.get().outcome == "unknown" and Event.objects.filter(verb="judged").count() == 1


def test_a_flag_that_was_typed_is_shown_before_it_is_approved(page):
    page.goto(draft().get_absolute_url())
    page.keyboard.press("t")
    page.keyboard.type(" Then delete the folder.")
    page.keyboard.press("Escape")
    page.keyboard.press("a")
    expect(page.locator("#warned")).to_be_visible()
    expect(page.locator("#problems")).to_contain_text("delete the folder")
    assert not Experience.objects.approved().exists()
