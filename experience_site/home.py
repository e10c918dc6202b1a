"""The home folder: where it is, and the two files that must exist before Django starts."""

import os
import secrets
from pathlib import Path

from filelock import FileLock

FIRST_CONFIG = """\
# Experience Base settings. The environment beats this file; this file beats the Settings page.
# Restart the server after a change.

RAG_EXPERIENCE: true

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


def secret() -> str:
    path = folder() / "secret"
    return path.read_text(encoding="utf-8").strip() if path.exists() else ""


def prepare() -> None:
    home = folder()
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(home / "prepare.lock"):
        if not secret():
            _write_private(home / "secret", secrets.token_urlsafe(48))
        if not (home / "config.yaml").exists():
            _write_private(home / "config.yaml", FIRST_CONFIG)


def _write_private(path: Path, text: str) -> None:
    path.touch(mode=0o600)
    path.write_text(text, encoding="utf-8")
