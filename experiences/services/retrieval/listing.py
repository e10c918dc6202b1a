"""What the long lists share: finding rows by their words, and counting the rows of each tab."""

from dataclasses import dataclass
from typing import Any

from django.db.models import Count, QuerySet

MOST_WORDS = 20
MOST_MATCHES = 900

# For each value of a field, its label and how many rows have it. The key "" stands for all rows.
Tabs = dict[str, tuple[Any, int]]


@dataclass(frozen=True)
class Listing:
    rows: QuerySet[Any]
    total: int
    tabs: Tabs
    # Older rows hold the words too, but were not read.
    is_cut_short: bool


def words_of(text: str) -> list[str]:
    return text.casefold().split()[:MOST_WORDS]


def latest_ids(found: QuerySet[Any], **tab: str) -> list[int]:
    """The newest matches only, because a text search has to read every row.

    If there are too many, the search is repeated within the chosen `tab`, so other tabs cannot crowd it out.
    """
    ids = list(found.order_by("-pk").values_list("pk", flat=True)[:MOST_MATCHES])
    return latest_ids(found.filter(**tab)) if is_cut_short(ids) and any(tab.values()) else ids


def is_cut_short(ids: list[int]) -> bool:
    return len(ids) == MOST_MATCHES


def facets(found: QuerySet[Any], field: str, choices: list[tuple[str, Any]]) -> Tabs:
    counts = dict(found.order_by().values_list(field).annotate(count=Count("*")))
    return {"": ("All", sum(counts.values()))} | {
        value: (label, counts.get(value, 0)) for value, label in choices
    }


def in_tabs(
    found: QuerySet[Any], field: str, choices: list[tuple[str, Any]], *, chosen: str, matches: list[int]
) -> Listing:
    """The rows of the chosen tab. `matches` is what `latest_ids` gave, if words were searched for."""
    tabs = facets(found, field, choices)
    return Listing(
        rows=found.filter(**{field: chosen}) if chosen else found,
        total=tabs[chosen][1] if chosen in tabs else 0,
        tabs=tabs,
        is_cut_short=is_cut_short(matches),
    )
