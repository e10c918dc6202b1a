"""What many pages share: roles, paging, filters and the sidebar."""

import csv
import io
from collections.abc import Callable, Iterable, Iterator
from datetime import timedelta
from functools import wraps
from itertools import chain
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.db.models import Count, F, QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect, StreamingHttpResponse
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.middleware import HtmxDetails

from experiences.models import Decision, Experience, Role, User
from experiences.services import health
from experiences.services.errors import Refused

PAGE_SIZE = 50
MOST_MATCHES = 900
UNDO_WINDOW = timedelta(minutes=15)
View = Callable[..., HttpResponse]


class Request(HttpRequest):
    """A request that has passed the login check."""

    user: User
    htmx: HtmxDetails


def require_role(request: Request, role: Role) -> None:
    if not request.user.has_role(role):
        raise PermissionDenied(f"This needs the {role} role, and you are a {request.user.role}.")


def needs(role: Role) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: Request, **kwargs: Any) -> HttpResponse:
            require_role(request, role)
            return view(request, **kwargs)

        return guarded

    return decorate


def refusals_as_messages(view: View) -> View:
    """For small actions with nothing typed to keep: say why not, on the page that asked."""

    @wraps(view)
    def guarded(request: Request, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, **kwargs)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return go_back(request, "queue")

    return guarded


def csv_download(name: str, header: list[str], rows: Iterable[Iterable[object]]) -> StreamingHttpResponse:
    def lines() -> Iterator[str]:
        yield "\ufeff"  # Without it, Excel reads Chinese in the wrong code page.
        for row in chain([header], rows):
            line = io.StringIO()
            csv.writer(line).writerow(map(_inert, row))
            yield line.getvalue()

    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingHttpResponse(lines(), content_type="text/csv; charset=utf-8", headers=headers)


def _inert(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell


def parameter(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "").replace("\0", "").strip()


def number(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def search_words(request: HttpRequest) -> list[str]:
    return parameter(request, "q").casefold().split()[:20]


def page_of(
    request: HttpRequest,
    found: QuerySet[Any] | list[int],
    rows: QuerySet[Any] | None = None,
    total: int | None = None,
) -> Page[Any]:
    """With `rows`, only ids are filtered and sorted, and the page's wide rows are fetched from it."""
    if rows is not None and not isinstance(found, list):
        found = found.values_list("pk", flat=True)
    paginator = Paginator(found, PAGE_SIZE)
    if total is not None:
        paginator.count = total
    page: Page[Any] = paginator.get_page(request.GET.get("page"))
    if rows is not None:
        ids = list(page.object_list)
        by_id = rows.in_bulk(ids)
        page.object_list = [by_id[pk] for pk in ids if pk in by_id]
    return page


def latest_ids(found: QuerySet[Any]) -> list[int]:
    """Text is searched by reading every row, so it is read once, and no further than is worth listing."""
    return list(found.order_by("-pk").values_list("pk", flat=True)[:MOST_MATCHES])


def facets(found: QuerySet[Any], field: str, choices: list[tuple[str, Any]]) -> dict[str, tuple[Any, int]]:
    """The label and count of each value of a field, and under "" of all together."""
    counts = dict(found.order_by().values_list(field).annotate(count=Count("*")))
    return {"": ("All", sum(counts.values()))} | {
        value: (label, counts.get(value, 0)) for value, label in choices
    }


def go_back(request: HttpRequest, otherwise: str) -> HttpResponseRedirect:
    came_from = request.headers.get("Referer", "")
    return redirect(
        came_from if url_has_allowed_host_and_scheme(came_from, request.get_host()) else otherwise
    )


def sidebar(request: HttpRequest) -> dict[str, Any]:
    # Not called here: only pages with a sidebar pay for the count.
    return {
        "queue_count": Experience.objects.in_queue().count,
        "is_demo": settings.DEMO,
        "health_warnings": health.warnings,
        "undoable": lambda: _undoable(request),
    }


def _undoable(request: HttpRequest) -> Decision | None:
    """The person's latest decision that still stands as they left it."""
    recent = Decision.objects.filter(by=request.user.pk, created_at__gt=timezone.now() - UNDO_WINDOW)
    standing = recent.filter(verdict__in=Decision.UNDOABLE, version=F("revision__experience__version"))
    return standing.select_related("revision").order_by("pk").last()
