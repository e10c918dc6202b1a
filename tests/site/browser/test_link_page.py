from playwright.sync_api import expect

from experiences.services import accounts

# The second press comes while the first is on its way, as in a double click on a slow network.
PRESS_TWICE = """button => {
  const sent = [];
  addEventListener("submit", (event) => { sent.push(!event.defaultPrevented); event.preventDefault(); });
  button.click();
  button.click();
  return sent;
}"""


def test_a_double_press_sends_a_link_once(page, viewer):
    page.goto(accounts.make_link(viewer))
    assert page.get_by_role("button", name="Log in as viewer").evaluate(PRESS_TWICE) == [True, False]


def test_going_back_to_a_used_link_says_who_is_logged_in(page):
    page.go_back()
    expect(page.get_by_text("You are logged in as reviewer.")).to_be_visible()
