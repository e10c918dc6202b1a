import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from experiences.lesson import Blank, FirstStep
from experiences.models import Experience
from experiences.services.desk import review
from tests.site.helpers import draft, lesson, with_blanks

SELECT = """(box, text) => {
  box.focus();
  box.setSelectionRange(box.value.indexOf(text), box.value.indexOf(text) + text.length);
}"""


def make_blank(page, box, text, name):
    box.evaluate(SELECT, text)
    page.keyboard.press("Control+b")
    page.locator("#new-name").fill(name)
    page.keyboard.press("Enter")


def save(page):
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved as")).to_be_visible()
    return Experience.objects.get().current.lesson


def test_a_blank_is_made_renamed_and_turned_back(page):
    first_step = FirstStep(function="set_edit_text", args={"C:\\n": "in\nC:\\n", "size": 1.0})
    item = draft("打开C:\\n文件夹", plan=["Type 'C:\\n'{ENTER}", "Leave C:\\new"], first_step=first_step)
    page.goto(item.get_absolute_url())
    page.get_by_label("Request", exact=True).evaluate(SELECT, "C:\\n")
    page.get_by_role("button", name="Make a blank").click()
    page.keyboard.type("a/b\n")
    expect(page.get_by_role("dialog")).to_contain_text("A name is 1 to 40")
    page.locator("#new-name").fill("folder")
    page.keyboard.press("Enter")
    expect(page.locator(".marks mark")).to_have_text(["{folder}"] * 3)

    page.get_by_label("Name of the blank").fill("文件夹")
    page.keyboard.press("Tab")
    page.reload()
    expect(page.locator(".marks mark")).to_have_text(["{文件夹}"] * 3)
    saved = save(page)
    assert saved.plan == ["Type '{文件夹}'{ENTER}", "Leave C:\\new"]
    assert saved.first_step.args == {"C:\\n": "in\n{文件夹}", "size": 1.0}
    assert saved.blanks == [Blank(name="文件夹", example="C:\\n")]

    page.reload()
    page.get_by_role("button", name="Remove").click()
    expect(page.locator(".marks")).to_have_count(0)
    assert save(page) == item.current.lesson


def test_write_one_reuses_a_name_and_declares_typed_braces(page):
    page.goto("/experiences/new/")
    request, step = page.get_by_label("Request", exact=True), page.get_by_label("Step", exact=True)
    request.fill("Mail {subject} to Ann")
    step.fill("Type 'ann' and '{subject}'")
    make_blank(page, request, "Ann", "person")
    make_blank(page, step, "ann", "person")
    request.evaluate(SELECT, "subject")
    page.keyboard.press("Control+b")
    page.keyboard.type("<password>")
    expect(page.get_by_text("Its value is not stored").last).to_be_visible()
    page.get_by_label("Example value").last.fill("<b>")
    expect(page.get_by_text("Its value is not stored").last).to_be_hidden()
    saved = save(page)
    assert saved.plan == ["Type '{person}' and '{subject}'"]
    assert saved.blanks == [Blank(name="person", example="Ann"), Blank(name="subject", example="<b>")]


def test_a_long_plan_and_a_duplicate_name_survive_a_refusal_and_a_reload(page, admin):
    plan = [f"Type '{{old text}}' into 'Box {number}'" for number in range(26)]
    item = draft(**with_blanks(plan=plan))
    page.goto(item.get_absolute_url())
    page.get_by_label("Name of the blank").first.fill("new text")
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("Two blanks are called")
    page.reload()
    page.get_by_label("Name of the blank").first.fill("word")
    review.edit(item, lesson(**with_blanks(plan=plan, tips=["Theirs"])), by=admin, seen=item.version)
    page.keyboard.press("Control+Enter")
    expect(page.get_by_role("alert")).to_contain_text("Theirs")
    page.reload()
    assert save(page).plan == [step.replace("old text", "word") for step in plan]


def test_a_new_problem_shows_while_typing_and_a_double_click_does_not_approve_it(page):
    item = draft(**with_blanks())
    page.goto(item.get_absolute_url())
    page.get_by_label("Step", exact=True).last.fill("Type '{file name}' into 'Name'")
    expect(page.locator("#problems")).to_contain_text("{file name}")
    page.get_by_role("button", name="Approve with edits").dblclick(delay=150)
    expect(page.get_by_role("alert")).to_contain_text("Not approved yet")
    expect(page.locator("#approve")).not_to_have_attribute("aria-disabled", "true")
    assert not Experience.objects.approved().exists()
    page.keyboard.press("a")
    expect(page.get_by_text("Nothing to review")).to_be_visible()


def test_the_preview_follows_edits_drops_late_replies_and_decides_nothing(page, embedder):
    item = draft(**with_blanks())
    page.goto(item.get_absolute_url())
    page.get_by_text("What would an agent get?").click()
    expect(page.get_by_text("Unsaved edits count")).to_be_visible()
    asked, values, held = page.get_by_label("A request to try"), page.locator("#preview mark.value"), []
    page.route("**/preview/*", lambda route: held.append(route), times=1)
    with page.expect_request("**/preview/*"):
        asked.fill('Replace every "late" with "reply"')
    asked.fill('Replace every "猫" with "<b>dog</b>"')
    page.keyboard.press("Enter")
    expect(values).to_have_text(["猫", "<b>dog</b>"])
    held[0].fulfill(body="Too late")

    page.get_by_text("As it would appear").click()
    page.keyboard.press("a")
    expect(values).to_have_count(2)
    page.get_by_label("Step", exact=True).last.fill("Click '{new text}'")
    expect(values).to_have_text(["猫", "<b>dog</b>", "<b>dog</b>"])
    expect(page.locator("#preview pre")).to_contain_text("Click '<b>dog</b>'")
    assert Experience.objects.get().version == item.version


@pytest.mark.parametrize(("scheme", "width"), [("light", 1400), ("dark", 390)])
def test_axe_finds_nothing_in_the_editor_with_everything_open(page, embedder, scheme, width):
    blanks = [*with_blanks()["blanks"], Blank(name="total", source="the last row", letters="upper")]
    plan = ["Type '{total}'", *with_blanks()["plan"]]
    page.goto(draft(**with_blanks(app="", plan=plan, blanks=blanks)).get_absolute_url())
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})
    page.get_by_text("What would an agent get?").click()
    page.get_by_label("A request to try").fill('Replace every "cat" with "dog"')
    page.get_by_text("As it would appear").click()
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    found = Axe().run(page).response["violations"]
    page.get_by_label("Request", exact=True).evaluate(SELECT, "every")
    page.keyboard.press("Control+b")
    found += Axe().run(page).response["violations"]
    assert [(each["id"], each["nodes"][0]["html"]) for each in found] == []
