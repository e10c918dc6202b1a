"""Which server to call, and with which key."""

import os
import re
from pathlib import Path
from urllib.parse import urlsplit

from experience_client import files
from experience_client.errors import ClientError

HOW_TO_CONNECT = "Run 'experience-client connect URL KEY', or set EXPERIENCE_URL and EXPERIENCE_KEY."


def path() -> Path:
    return files.home() / "connection.json"


def remember(url: str, key: str) -> None:
    files.write_json(path(), {"url": url, "key": key})


def resolve(url: str | None, key: str | None) -> tuple[str, str]:
    """What is given, else the environment's, else what `connect` remembered."""
    saved = files.read_json(path())
    saved = saved if isinstance(saved, dict) else {}
    url = url or os.environ.get("EXPERIENCE_URL") or saved.get("url")
    if not url:
        raise ClientError(f"No server is named. {HOW_TO_CONNECT}")
    url = _tidy_url(url)
    # A remembered key is sent only to the server that it was saved for.
    key = key or os.environ.get("EXPERIENCE_KEY") or (saved.get("key") if saved.get("url") == url else None)
    if not key:
        raise ClientError(f"There is no key for {url}. {HOW_TO_CONNECT}")
    key = _unquoted(key)
    if not re.fullmatch(r"[!-~]+", key):
        raise ClientError("The key holds a space or a character that no key has. Copy it again.")
    return url, key


def _unquoted(text: str) -> str:
    """`set NAME="value"` in cmd.exe keeps the quotes."""
    return text.strip().strip("\"'")


def _tidy_url(text: str) -> str:
    url = _unquoted(text)
    url = (url if "://" in url else f"http://{url}").rstrip("/").removesuffix("/api/v1")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if not usable or re.search(r"[\s@?#]", url):
        raise ClientError(f"'{text}' is not a server address. Expected one like http://192.168.1.20:8000.")
    return url
