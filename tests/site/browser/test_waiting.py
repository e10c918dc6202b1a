import json

from playwright.sync_api import expect

from experiences.models import Episode, Session
from tests.site.helpers import draft

REFRESH = """() => new Promise((done) => {
  const poll = document.getElementById("poll");
  poll.addEventListener("htmx:afterOnLoad", () => done(), { once: true });
  htmx.ajax("GET", location.href, { source: poll });
})"""


def session_file(folder, name):
    path = folder / f"{name}.json"
    path.write_text(json.dumps({"request": name, "steps": [{"action": "click"}], "outcome": "failure"}))
    return path


def test_the_queue_refreshes_around_what_is_in_use(page, agent):
    draft("First")
    agent.post("sessions", request="Open it", steps=[{"action": "open"}], save=True)
    page.goto("/review/")
    link, box = page.get_by_role("link", name="First"), page.get_by_label("Select First")
    link.focus()
    page.evaluate(REFRESH)
    expect(link).to_be_focused()

    box.check()
    page.get_by_label("Reason for rejecting").fill("Too vague")
    box.uncheck()
    page.locator("#start").focus()
    page.evaluate(REFRESH)
    expect(page.locator("#start")).to_be_focused()
    box.check()
    expect(page.get_by_label("Reason for rejecting")).to_have_value("Too vague")

    draft("Second")
    Episode.objects.update(state="summarised")
    page.evaluate(REFRESH)
    expect(page.locator(".spinner")).to_have_count(0)
    expect(page.locator("#queue-count")).to_have_text("2")
    expect(box).to_be_checked()

    page.get_by_label("Reason for rejecting").fill("")
    box.uncheck()
    box.blur()
    expect(page.get_by_role("link", name="Second")).to_be_visible()


def test_leaving_in_mid_upload_asks_and_a_late_tick_saves(page, tmp_path):
    page.goto("/sessions/import/")
    held, asked = [], []
    page.route("**/sessions/import/", lambda route: held.append(route), times=1)
    page.on("dialog", lambda dialog: (asked.append(dialog.type), dialog.dismiss()))
    with page.expect_request("**/sessions/import/"):
        page.get_by_label("Choose files").set_input_files([session_file(tmp_path, n) for n in ("one", "two")])
    page.get_by_role("link", name="Library").click(no_wait_after=True)
    expect(page.get_by_text("Importing 1 of 2")).to_be_visible()
    held[0].continue_()
    expect(page.get_by_text("Waiting for Save or Don't save: 2 sessions")).to_be_visible()
    assert asked == ["beforeunload"]

    page.get_by_label("Save them all").check()
    expect(page.get_by_text("Saved 2 sessions")).to_be_visible()
    assert Session.objects.filter(save_answer=True).count() == 2
    page.get_by_role("link", name="Go to Review").click()
    expect(page.get_by_role("heading", name="Review", exact=True)).to_be_visible()
    assert asked == ["beforeunload"]
