"""The two files that must exist in the home folder before Django starts."""

import secrets
from pathlib import Path

from filelock import FileLock

from experiences.home import FIRST_CONFIG, folder, is_demo

__all__ = ["FIRST_CONFIG", "folder", "is_demo", "prepare", "secret"]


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
