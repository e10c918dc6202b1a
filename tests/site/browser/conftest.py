import os
import shutil

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from experiences.services import accounts
from tests.site.browser.links import use_link

expect.set_options(timeout=20_000)
ON_LOOPBACK = "--host-resolver-rules=MAP *.local 127.0.0.1"


@pytest.fixture(scope="package")
def chromium(missing):
    found = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    path = os.environ.get("EXPERIENCE_TEST_BROWSER") or found
    with sync_playwright() as playwright:
        try:
            browser = playwright.chromium.launch(executable_path=path, args=[ON_LOOPBACK])
        except Error:
            missing("Chromium is not on PATH. Install it, or name a browser in EXPERIENCE_TEST_BROWSER.")
        yield browser
        browser.close()


@pytest.fixture
def open_page(chromium, live_server):
    """Log a person in, in a browser of their own. A script error or a CSP violation fails the test."""
    contexts, problems = [], []

    def log_in(user):
        contexts.append(
            chromium.new_context(base_url=live_server.url, viewport={"width": 1400, "height": 900})
        )
        page = contexts[-1].new_page()
        page.on("pageerror", lambda error: problems.append(error.message))
        page.on("console", lambda line: "Content Security Policy" in line.text and problems.append(line.text))
        use_link(page, accounts.make_link(user))
        return page

    yield log_in
    for context in contexts:
        context.close()
    assert problems == []


@pytest.fixture
def page(open_page, reviewer):
    return open_page(reviewer)
