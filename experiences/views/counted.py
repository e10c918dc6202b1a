"""Buttons that act on everything that a page counted. See parts/counted.html."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TypeVar

from django.contrib import messages
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest

from experiences.models import Library
from experiences.services.errors import Conflict
from experiences.views.common import number

Rows = TypeVar("Rows", bound=QuerySet)


@contextmanager
def as_counted(request: HttpRequest, rows: Rows, what: str) -> Iterator[Rows]:
    """Those of `rows` that the page counted. Older rows can join them later, and their cost was not shown."""
    with transaction.atomic():
        Library.lock()
        counted = rows.filter(pk__lte=number(request.POST.get("newest")))
        shown, now = number(request.POST.get("count")), counted.count()
        if shown and now > shown:
            raise Conflict(
                f"Nothing was done: your page showed {shown:,}, and there are now {now:,} such {what}."
            )
        yield counted


def tell_result(request: HttpRequest, count: int, done: str) -> None:
    if not count:
        raise Conflict("Nothing was done: what your page showed had been dealt with since.")
    shown = number(request.POST.get("count"))
    fewer = f" Your page showed {shown:,}; the other {shown - count:,} had been dealt with since."
    messages.success(request, done + fewer * (shown > count))
