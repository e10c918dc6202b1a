import json
import re

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from experiences.models import Alarm, Experience, Session
from experiences.services import accounts, demo
from experiences.services.desk import review
from tests.site.browser.links import use_link
from tests.site.helpers import draft, import_folder, lesson, summarise_all, taught
from tests.ufo_logs import write_run


def states():
    return list(Experience.objects.order_by("pk").values_list("state", flat=True))


# A page that was fetched ahead shows before it takes input, and a second approval must not be a double tap.
UNTIL_READY = """async () => {
  const takesInput = () => document.body.dispatchEvent(new Event("beforeinput", {cancelable: true}));
  do await new Promise((resume) => setTimeout(resume, 350));
  while (!takesInput());
}"""


def press(page, key, then_heading):
    page.keyboard.press(key)
    expect(page.locator("h1")).to_contain_text(then_heading)
    page.evaluate(UNTIL_READY)


def test_a_whole_review_by_keyboard(page, tmp_path):
    import_folder(write_run(tmp_path / "task"))
    summarise_all()
    draft("Second"), draft("Third", tips=["Delete the folder."])
    page.goto("/review/")
    press(page, "j", "Type a greeting")
    page.wait_for_load_state()
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    page.keyboard.press("a")
    page.keyboard.press("Escape")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_alt_text("The screen before step 2")).to_be_visible()
    page.keyboard.press("z")
    expect(page.get_by_role("dialog", name="Screenshot")).to_be_visible()
    page.keyboard.press("z")
    press(page, "j", "Second")
    press(page, "k", "Type a greeting")
    assert states() == ["pending"] * 3

    press(page, "a", "Second")
    press(page, "u", "Type a greeting")
    assert states() == ["pending"] * 3
    page.keyboard.press("e")
    page.keyboard.type(" and jar")
    page.keyboard.press("Escape")
    press(page, "a", "Second")
    page.keyboard.press("r")
    page.keyboard.type("a rare case")
    press(page, "Enter", "Third")
    page.keyboard.press("a")
    expect(page.get_by_text("Press a again")).to_be_visible()
    press(page, "a", "Review")
    assert states() == ["approved", "rejected", "approved"]
    assert Experience.objects.earliest("pk").live.lesson.plan[0].endswith(" and jar")


def test_keys_do_not_fire_while_composing_or_held(page):
    draft("One"), draft("Two")
    page.goto("/review/next/")
    posts = []
    page.on("request", lambda request: request.method == "POST" and posts.append(request.url))
    for how in ({"isComposing": True}, {"keyCode": 229}, {"repeat": True}, {"ctrlKey": True}):
        page.dispatch_event("body", "keydown", {"key": "a", **how})
    press(page, "j", "Two")
    assert posts == []


def test_two_reviewers_get_different_items_and_cannot_both_decide_one(page, open_page, admin):
    first, _ = draft("One"), draft("Two")
    other = open_page(admin)
    for tab, heading in ((page, "One"), (other, "Two")):
        tab.goto("/review/next/")
        expect(tab.locator("h1")).to_contain_text(heading)
    other.goto(first.get_absolute_url())
    expect(other.get_by_text("reviewer has this open")).to_be_visible()
    for tab in (page, other):
        tab.keyboard.press("a")
    for tab in (page, other):
        expect(tab.locator(".toast, [role=alert]")).to_be_visible()
    assert sum(tab.get_by_text("Somebody changed this").count() for tab in (page, other)) == 1
    assert first.head.decisions.count() == 1


def test_unsaved_edits_survive_an_expired_login_and_join_a_newer_text(page, reviewer, admin):
    item = draft()
    page.goto(item.get_absolute_url())
    page.get_by_role("button", name="Add tip").click()
    page.keyboard.insert_text("先滚动到顶部")
    page.reload()
    expect(page.get_by_label("Tip", exact=True).last).to_have_value("先滚动到顶部")
    page.context.clear_cookies()
    review.edit(item, lesson(tips=["Theirs"]), by=admin, seen=item.version)
    use_link(page, accounts.make_link(reviewer))
    page.goto(item.get_absolute_url())
    expect(page.get_by_text("applied to the text as it is now")).to_be_visible()
    page.get_by_role("button", name="Save edits").click()
    expect(page.get_by_text("Saved as revision 3.")).to_be_visible()
    assert Experience.objects.get().current.lesson.tip_texts == ["Theirs", "先滚动到顶部"]
    page.reload()
    expect(page.get_by_text("Your unsaved edits are back")).to_be_hidden()


def test_bulk_rejection(page):
    draft("One"), draft("Two")
    page.goto("/review/")
    page.get_by_label("Select all").check()
    page.get_by_label("Reason for rejecting").fill("Junk")
    page.get_by_role("button", name="Reject").click()
    expect(page.get_by_text("Rejected 2.")).to_be_visible()


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_axe_finds_nothing_serious_on_any_page(open_page, embedder, scheme):
    page = open_page(demo.load())
    summarise_all()
    page.emulate_media(color_scheme=scheme)
    shown = [
        Experience.objects.filter(**which).first()
        for which in ({"session_count__gt": 1}, {"state": "approved"})
    ]
    urls = [item.get_absolute_url() for item in (*shown, Session.objects.last())]
    urls += (
        "/ /review/ /review/folded/ /review/wordings/ /review/activity/ /experiences/new/ /library/".split()
    )
    urls += "/library/import/ /library/export/ /sessions/ /sessions/import/ /try/?q=add+slide+numbers".split()
    urls += (
        "/agents/ /settings/ /settings/model/ /settings/people/ /settings/password/ /login/ /nowhere/".split()
    )
    urls += [
        "/try/?q=add+slide+numbers,+then+book+a+flight",
        demo.tour_lesson()[0].get_absolute_url(),
        "/library/suspend/?app=excel",
        "/runs/?q=contents",
        "/review/look/",
        demo.sights()["trial"].get_absolute_url(),
        *(f"/experiences/{Alarm.objects.get().experience_id}/{p}" for p in ("", "runs/")),
    ]
    findings = []
    for url in urls:
        page.goto(url)
        page.evaluate("document.querySelectorAll('.fold').forEach((fold) => { fold.open = true; })")
        page.set_viewport_size({"width": 390 if scheme == "dark" else 1400, "height": 900})
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), url
        for found in Axe().run(page).response["violations"]:
            if re.match("serious|critical", found["impact"]):
                findings.append((url, found["id"], found["nodes"][0]["html"][:150]))
    assert findings == []


def test_a_long_plan_is_approved_whole_and_its_far_rows_can_be_edited(page):
    plan = [f'Type "{number}" <b>\n第二行' for number in range(120)]
    item = draft(plan=plan)
    page.goto(item.get_absolute_url())
    page.get_by_role("button", name="Add step").scroll_into_view_if_needed()
    last = page.locator(".numbered li:last-child textarea")
    expect(last).to_have_value(plan[-1])
    last.fill("Save")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    page.locator(".numbered li").nth(99).hover()
    page.locator(".numbered li").nth(99).get_by_label("Delete step").click()
    page.reload()
    page.get_by_role("button", name="Approve with edits").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert Experience.objects.approved().get().live.lesson.plan == [
        *plan[:99],
        *plan[100:-2],
        "Save",
        plan[-2],
    ]


def test_edits_kept_before_an_upgrade_come_back_with_the_end_of_their_plan(page, reviewer):
    plan = [f"Click '{number}'" for number in range(30)]
    item = draft(plan=plan)
    fields = [("version", item.version), ("tip", "Mine"), *(("plan", step) for step in plan[:20])]
    fields.append(("plan_rest", json.dumps(plan[20:])))
    slot = f"experience-edits {reviewer.pk} {item.get_absolute_url()}"
    page.evaluate("([slot, text]) => { localStorage[slot] = text; }", [slot, json.dumps(fields)])
    page.goto(item.get_absolute_url())
    page.get_by_role("button", name="Save edits").click()
    expect(page.get_by_text("Saved as revision 2.")).to_be_visible()
    saved = Experience.objects.get().current.lesson
    assert (saved.plan, saved.tip_texts) == (plan, ["Mine"])


def test_a_long_plan_shows_all_its_text_where_text_boxes_do_not_grow_by_themselves(page):
    page.add_init_script("CSS.supports = () => false")
    page.goto(draft(plan=["One\ntwo\nthree"] * 40).get_absolute_url())
    last = page.get_by_label("Step", exact=True).last
    expect(last).to_have_attribute("style", "height: 68px;")
    last.fill("One")
    expect(last).to_have_attribute("style", "height: 28px;")


def test_a_long_run_is_stepped_through_and_its_untouched_plan_approved_whole(page, agent):
    taught(agent, controls=[f'Button "{number}"' for number in range(30)])
    item = Experience.objects.get()
    page.goto(item.get_absolute_url())
    expect(page.locator(".strip a")).to_have_count(12)
    for number in range(2, 16):
        page.keyboard.press("ArrowRight")
        expect(page.locator("#step")).to_contain_text(f"Step {number}")
    expect(page.locator(".strip a")).to_have_count(30)
    expect(page.get_by_label("Step", exact=True)).to_have_count(30)
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing to review")).to_be_visible()
    assert Experience.objects.approved().get().live == item.current
