"""Figures that are always fresh in a small library, and about a minute old in a large one."""

import threading
from collections.abc import Callable
from typing import Any, TypeVar

from django.core.cache import cache
from django.db import connection
from django.db.models import Max

from experiences.models import Experience, Retrieval, Run

T = TypeVar("T")

LARGE = 20_000
STALE_SECONDS = 60


def recent(name: str, count: Callable[[], T]) -> T:
    """A cached value is returned at once, and counted again in the background when it is stale."""
    cached: Any = cache.get(name)
    if cached is None:
        return _count_and_cache(name, count) if _is_large() else count()
    if cache.add(f"{name}.fresh", True, STALE_SECONDS):
        threading.Thread(target=_refresh_in_thread, args=(name, count), daemon=True).start()
    return cached


def _is_large() -> bool:
    return any(
        (model.objects.aggregate(last=Max("pk"))["last"] or 0) > LARGE
        for model in (Run, Retrieval, Experience)
    )


def _count_and_cache(name: str, count: Callable[[], T]) -> T:
    value = count()
    cache.set(name, value, 3600)
    cache.set(f"{name}.fresh", True, STALE_SECONDS)
    return value


def _refresh_in_thread(name: str, count: Callable[[], object]) -> None:
    try:
        _count_and_cache(name, count)
    finally:
        connection.close()
