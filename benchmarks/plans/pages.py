"""MiniWoB++ pages in Chromium, and a follower that does exactly what steps say."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.plans.steps import Step

_CONTROLS = Path(__file__).with_name("controls.js").read_text(encoding="utf-8")
_START = """seed => {
  Math.seedrandom(seed);
  core.EPISODE_MAX_TIME = 600000;  // A busy machine is not the plan's fault.
  core.startEpisodeReal();
  return core.getUtterance();
}"""
# Says what went wrong, if anything did. The pages scatter buttons over each other, so a click goes to the
# element and not to a point.
_ACT = f"""({{ action, control, value }}) => {{
  const found = ({_CONTROLS})().find((other) => other.action === action && other.name === control);
  if (!found) return "there is no such control";
  const element = found.element;
  if (action === "click") return element.click() ?? "";
  if (action === "select" && ![...element.options].some((option) => option.value === value))
    return "there is no such option";
  element.value = value;
  for (const name of ["input", "change"]) element.dispatchEvent(new Event(name, {{ bubbles: true }}));
  return "";
}}"""


class Pages:
    def __init__(self, page: Page, folder: Path) -> None:
        self._page, self._folder = page, folder

    def start(self, task: str, seed: str) -> str:
        """Shows one instance of a task, and returns its request. The same seed gives the same instance."""
        address = (self._folder / f"{task}.html").as_uri()
        if self._page.url != address:
            self._page.goto(address)
        return self._page.evaluate(_START, seed)

    def follow(self, steps: list[Step]) -> str:
        """Why the steps did not solve the instance. Empty if the page's checker gave full marks."""
        for step in steps:
            if self._page.evaluate("WOB_DONE_GLOBAL"):
                break
            if problem := self._page.evaluate(_ACT, vars(step)):
                return f"cannot {step}: {problem}"
        is_done, reward = self._page.evaluate("[WOB_DONE_GLOBAL, WOB_RAW_REWARD_GLOBAL]")
        if not is_done:
            return "the steps ended before the task did"
        return "" if reward == 1 else f"the page's checker gave {reward:g}"


@contextmanager
def opened(package: Path) -> Iterator[Pages]:
    """`package` is the folder into which pip installed miniwob."""
    folder = package.resolve() / "miniwob/html/miniwob"
    if not folder.is_dir():
        sys.exit(f"{package} lacks the pages. Run: pip install --no-deps --target {package} miniwob==1.1.0")
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    program = os.environ.get("EXPERIENCE_TEST_BROWSER") or found
    if not program:
        sys.exit("Chromium is not on PATH. Install it, or name a browser in EXPERIENCE_TEST_BROWSER.")
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=program) as browser:
        yield Pages(browser.new_page(offline=True), folder)
