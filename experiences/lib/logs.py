"""Log lines without secrets, whichever library wrote them."""

import logging
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from django.conf import settings

HIDDEN = "[hidden]"
# A shorter secret is a placeholder, and hiding it would hide ordinary words.
SHORTEST_SECRET = 6
_SHAPES = re.compile(
    r"""
      (?<=/login/) [\w-]{16,}
    | (?<=%2Flogin%2F) [\w-]{16,}
    | eb_[0-9a-f]{16,}
    | (?<=Bearer\ ) [\w.~+/=-]{8,}
    | (?<=://) [^\s/:@]*:[^\s/]+ (?=@)
    """,
    re.VERBOSE | re.IGNORECASE | re.ASCII,
)

# Secrets that were typed on a page. They are kept here, as logging must not query the database.
_stored: set[str] = set()


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("{asctime} {levelname} {message}", style="{")

    def format(self, record: logging.LogRecord) -> str:
        return without_secrets(super().format(record))


def hide(secret: str) -> None:
    _stored.add(secret)


def without_secrets(text: str) -> str:
    for secret in sorted([*_stored, *_configured_secrets()], key=len, reverse=True):
        if len(secret) >= SHORTEST_SECRET:
            text = text.replace(secret, HIDDEN)
    return _SHAPES.sub(HIDDEN, text)


def _configured_secrets() -> Iterator[str]:
    config = settings.CONFIG
    for name, field in type(config).model_fields.items():
        value = getattr(config, name)
        if not field.repr:
            yield str(value.get("API_KEY") or "").strip() if isinstance(value, dict) else str(value)
    yield from (os.environ.get(name, "") for name in ("AWS_SECRET_ACCESS_KEY", "HF_TOKEN"))
    # Errors often quote only a part of an address.
    with suppress(ValueError):
        password = urlsplit(config.DATABASE_URL).password or ""
        yield from (password, unquote(password))
    with suppress(ValueError):
        webhook = urlsplit(config.EXPERIENCE_WEBHOOK_URL)
        yield from (webhook.path, webhook.query)
