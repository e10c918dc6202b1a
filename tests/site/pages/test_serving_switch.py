import re

import pytest

from experiences import config
from experiences.home import FIRST_CONFIG
from experiences.services import configuration
from experiences.views.settings import SettingsForm


@pytest.mark.parametrize(
    ("text", "at_first", "is_locked"),
    [
        (FIRST_CONFIG, True, False),
        ("", False, False),
        ("RAG_EXPERIENCE: true", True, True),
        (f"{FIRST_CONFIG}RAG_EXPERIENCE: false", False, True),
    ],
    ids=["fresh", "empty", "on in the file", "off in the file"],
)
def test_the_page_switches_serving_unless_the_file_does(
    home, settings, as_user, admin, text, at_first, is_locked
):
    (home / "config.yaml").write_text(text)
    settings.CONFIG_SOURCES = config.sources_for(home, {})
    assert configuration.current().RAG_EXPERIENCE is at_first
    browser = as_user(admin)
    box = re.search(r'<input[^>]* name="RAG_EXPERIENCE"[^>]*>', browser.get("/settings/").text)[0]
    assert ("disabled" in box) is is_locked
    shown = {
        field.name: field.initial for field in SettingsForm(None, configuration.current(), editable=True)
    }
    browser.post("/settings/", shown | {"RAG_EXPERIENCE": not at_first})
    assert configuration.current().RAG_EXPERIENCE is (at_first if is_locked else not at_first)
