"""What long lists share: search words, paging, counts and CSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

from django.core.paginator import Page, Paginator
from django.db.models import Count, QuerySet
from django.http import HttpRequest, StreamingHttpResponse

from experiences.views.common import parameter

PAGE_SIZE = 50
MOST_MATCHES = 900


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


def latest_ids(found: QuerySet[Any], **tab: str) -> list[int]:
    """Text is searched by reading every row, so it is read no further than is worth listing.

    Where that cuts the list short, those of the chosen `tab` are read instead, so that none is crowded out.
    """
    ids = list(found.order_by("-pk").values_list("pk", flat=True)[:MOST_MATCHES])
    return latest_ids(found.filter(**tab)) if len(ids) == MOST_MATCHES and any(tab.values()) else ids


def facets(found: QuerySet[Any], field: str, choices: list[tuple[str, Any]]) -> dict[str, tuple[Any, int]]:
    """The label and count of each value of a field, and under "" of all together."""
    counts = dict(found.order_by().values_list(field).annotate(count=Count("*")))
    return {"": ("All", sum(counts.values()))} | {
        value: (label, counts.get(value, 0)) for value, label in choices
    }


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
