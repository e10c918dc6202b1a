"""The settings in force: the environment, then config.yaml, then the Settings page."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from django.conf import settings
from django.http import HttpRequest

from experiences import config
from experiences.lib import logs
from experiences.lib.atomic import write_atomically
from experiences.models import Setting, User
from experiences.services import activity

PAGE = "Settings page"


def sources() -> list[config.Source]:
    return [*settings.CONFIG_SOURCES, config.Source(PAGE, dict(Setting.objects.values_list("name", "value")))]


def current() -> config.Config:
    in_force = config.combine(sources())
    logs.hide(str(in_force.APP_AGENT.get("API_KEY", "")))
    return in_force


def change(values: Mapping[str, Any], *, by: User) -> None:
    config.combine([config.Source(PAGE, values)])  # Store nothing that could not be read back.
    for name, value in values.items():
        Setting.objects.update_or_create(name=name, defaults={"value": value})
        shown = f" to {value}" if config.Config.model_fields[name].repr else ""
        activity.record(by, activity.Verb.ADMINISTERED, detail=f"Set {name}{shown}.")


def server_address(request: HttpRequest | None = None) -> str:
    """Where links lead: EXPERIENCE_URL, else where the request came to, else where `serve` last ran."""
    if settings.CONFIG.EXPERIENCE_URL:
        return settings.CONFIG.EXPERIENCE_URL.rstrip("/")
    if request:
        return f"{request.scheme}://{request.get_host()}"
    remembered = settings.HOME / "address"
    return remembered.read_text(encoding="utf-8") if remembered.exists() else "http://127.0.0.1:8000"


def remember_address(address: str) -> None:
    with suppress(OSError):  # A full disk is no reason not to start.
        write_atomically(settings.HOME / "address", address.encode())
