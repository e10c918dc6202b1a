"""What the pages with long lists share: paging and CSV."""

import csv
import io
from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any, cast

from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, StreamingHttpResponse

from experiences.services.retrieval import listing
from experiences.services.retrieval.library_filters import Ids

PAGE_SIZE = 50

# These were released under this module's name.
facets, latest_ids = listing.facets, listing.latest_ids


def search_words(request: HttpRequest) -> list[str]:
    return listing.words_of(request.GET.get("q", ""))


def page_of(
    request: HttpRequest,
    found: QuerySet[Any] | list[int] | Ids,
    rows: QuerySet[Any] | None = None,
    total: int | None = None,
    size: int | None = None,
) -> Page[Any]:
    """With `rows`, only ids are read from `found`, and `rows` gives the full records of this page."""
    if rows is not None and isinstance(found, QuerySet):
        found = found.values_list("pk", flat=True)
    paginator = Paginator(cast(Any, found), size or PAGE_SIZE)
    if total is not None:
        paginator.count = total
    page: Page[Any] = paginator.get_page(request.GET.get("page"))
    if rows is not None:
        ids = list(page.object_list)
        by_id = rows.in_bulk(ids)
        page.object_list = [by_id[pk] for pk in ids if pk in by_id]
    return page


def listing_context(request: HttpRequest, found: listing.Listing, rows: QuerySet[Any]) -> dict[str, Any]:
    page = page_of(request, found.rows, rows, total=found.total)
    return {"page": page, "facets": found.tabs, "is_cut_short": found.is_cut_short}


def csv_download(name: str, header: list[str], rows: Iterable[Iterable[object]]) -> StreamingHttpResponse:
    def lines() -> Iterator[str]:
        yield "\ufeff"  # Without it, Excel reads Chinese in the wrong code page.
        for row in chain([header], rows):
            line = io.StringIO()
            csv.writer(line).writerow(map(_never_a_formula, row))
            yield line.getvalue()

    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return StreamingHttpResponse(lines(), content_type="text/csv; charset=utf-8", headers=headers)


def _never_a_formula(cell: object) -> object:
    """A spreadsheet would run text that starts like a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(tuple("=+-@＝＋－＠")) else cell
