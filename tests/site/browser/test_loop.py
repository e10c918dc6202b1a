from playwright.sync_api import expect

from experiences.models import Session
from tests.site.helpers import draft, summarise_all, zipped
from tests.ufo_logs import Step, Subtask, write_run

BOLD = Subtask("Make the title bold", "WINWORD.EXE", [Step(control="Home"), Step(control="Bold")])


def test_import_review_and_retrieve(page, tmp_path, agent, embedder):
    write_run(tmp_path / "logs" / "加粗", request="Embolden the title", subtasks=[BOLD])
    (write_run(tmp_path / "logs" / "broken") / "response.log").write_text("not a log")
    page.goto("/sessions/import/")
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "logs")
    expect(page.get_by_text("Done: 1 imported, 1 failed.")).to_be_visible()
    assert Session.objects.get().name == "加粗"

    page.get_by_role("link", name="Go to Review").click()
    summarise_all()
    page.get_by_role("link", name="Start reviewing").click()
    page.locator(".strip").get_by_text("Bold").click()
    expect(page.get_by_alt_text("The screen before step 2")).to_have_js_property("naturalWidth", 160)
    assert page.url.endswith("?step=2")

    for text in ("Second", "First", "Unwanted"):
        page.get_by_role("button", name="Add tip").click()
        page.keyboard.type(text)
    page.get_by_label("Delete tip").last.click()
    page.get_by_label("Move tip up").last.click()
    assert agent.retrieve("Make the heading bold") == []
    page.get_by_role("button", name="Approve with edits").click()
    expect(page.get_by_text("Nothing to review")).to_be_visible()

    assert agent.retrieve("Make the heading bold")[0]["tips"][-2:] == ["First", "Second"]
    page.get_by_role("link", name="Try a request").first.click()
    page.get_by_label("Request", exact=True).fill("Make the heading bold")
    page.keyboard.press("Enter")
    expect(page.locator("#plan")).to_contain_text("Click 'Bold'")


def test_dropping_a_zip(page, tmp_path):
    page.goto("/sessions/import/")
    dropped = page.evaluate_handle(
        """(bytes) => {
            const transfer = new DataTransfer();
            transfer.items.add(new File([new Uint8Array(bytes)], "logs.zip"));
            return transfer;
        }""",
        list(zipped(write_run(tmp_path / "task"))),
    )
    page.dispatch_event(".drop", "drop", {"dataTransfer": dropped})
    expect(page.get_by_text("Done: 1 imported.")).to_be_visible()


def test_a_stale_save_shows_the_conflict_and_can_then_be_saved(page, open_page, admin):
    item = draft()
    other = open_page(admin)
    for tab, text in ((page, "Mine"), (other, "Theirs")):
        tab.goto(item.get_absolute_url())
        tab.get_by_label("Tip", exact=True).fill(text)
    other.get_by_role("button", name="Save edits").click()
    expect(other.get_by_text("Saved as revision 2.")).to_be_visible()
    page.get_by_role("button", name="Save edits").click()
    expect(page.get_by_role("alert")).to_contain_text("Theirs")
    expect(page.get_by_label("Tip", exact=True)).to_have_value("Mine")
    page.get_by_role("button", name="Save edits").click()
    expect(page.get_by_text("Saved as revision 3.")).to_be_visible()


def test_a_failed_request_is_shown_and_loses_nothing(page):
    page.goto(draft().get_absolute_url())
    page.get_by_label("Tip", exact=True).fill("Typed")
    page.context.clear_cookies()
    page.get_by_role("button", name="Save edits").click()
    expect(page.get_by_text("Your login has expired")).to_be_visible()
    expect(page.get_by_label("Tip", exact=True)).to_have_value("Typed")


def test_the_api_docs_render_under_the_strict_policy(page):
    page.goto("/api/v1/docs")
    expect(page.get_by_text("/api/v1/retrieve")).to_be_visible()
