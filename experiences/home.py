"""Where the home folder is, and what its config.yaml first holds."""

import os
from pathlib import Path

FIRST_CONFIG = """\
# Experience Base settings. The environment beats this file; this file beats the Settings page.
# Restart the server after a change.

# Agents are served until an admin switches that off on the Settings page.
RAG_EXPERIENCE_DEFAULT: true
# To decide it here, so that the page cannot:
# RAG_EXPERIENCE: true

# Which sessions are summarised unasked: always, auto (successful ones), ask or always_not.
# SAVE_EXPERIENCE: auto

# With no model named, here or under Settings > Model, the built-in drafter writes the drafts.
# APP_AGENT:
#   API_TYPE: openai
#   API_BASE: https://api.openai.com/v1
#   API_KEY: your key
#   API_MODEL: gpt-4o
#   VISUAL_MODE: true
"""


def is_demo() -> bool:
    return os.environ.get("EXPERIENCE_DEMO") == "1"


def folder() -> Path:
    named = os.environ.get("EXPERIENCE_HOME", "").strip().strip('"')
    home = Path(named or "~/.experience-base").expanduser().resolve()
    return home.with_name(f"{home.name}-demo") if is_demo() else home
