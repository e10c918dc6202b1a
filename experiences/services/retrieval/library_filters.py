"""The Library's filters and orders, by the values that its URL gives them."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Any

from django.db.models import Case, F, Q, QuerySet, When
from django.utils import timezone

from experiences.lesson import application_key
from experiences.lib.statistics import FEWEST_RUNS
from experiences.models import Experience, Reach, Tally
from experiences.services import groups
from experiences.services.errors import Refused

EVERYONE = "everyone"


def _with(**figures: Any) -> Q:
    return Q(pk__in=Tally.objects.filter(**figures).values("experience"))


def _served_within(days: int) -> Q:
    return _with(last_served_at__gte=timezone.now() - timedelta(days=days))


def _not_served_within(days: int) -> Q:
    return ~_served_within(days)


def _succeeds(lookup: str, percent: int) -> Q:
    rate = Tally.objects.alias(over=100 * F("successes") - percent * F("judged"))
    return Q(pk__in=rate.filter(judged__gte=FEWEST_RUNS, **{f"over__{lookup}": 0}).values("experience"))


# For each filter's values, the label and the rows.
CHOICES: dict[str, dict[str, tuple[str, Callable[[], Q]]]] = {
    "use": {
        "never": ("Never served", lambda: ~_with(last_served_at__isnull=False)),
        "few": ("1 to 9 runs", partial(_with, runs__range=(1, 9))),
        "10": ("10 runs or more", partial(_with, runs__gte=10)),
        "100": ("100 runs or more", partial(_with, runs__gte=100)),
    },
    "success": {
        "high": ("80% success or more", partial(_succeeds, "gte", 80)),
        "below-80": ("Under 80% success", partial(_succeeds, "lt", 80)),
        "low": ("Under 50% success", partial(_succeeds, "lt", 50)),
        "untold": ("Too few runs to tell", lambda: ~_with(judged__gte=FEWEST_RUNS)),
    },
    "served": {
        "7": ("Served in the last 7 days", partial(_served_within, 7)),
        "30": ("Served in the last 30 days", partial(_served_within, 30)),
        "not-30": ("Not served for 30 days", partial(_not_served_within, 30)),
        "not-90": ("Not served for 90 days", partial(_not_served_within, 90)),
    },
    "trial": {
        "yes": ("On trial", lambda: Q(trial__gt=0, state=Experience.State.APPROVED)),
        "answered": ("Its trial has an answer", lambda: Q(trial__answer__gt="", state=Experience.State.APPROVED)),
    },
}


@dataclass(frozen=True)
class Order:
    label: str
    # The column of `Tally` to sort by, with a minus for the largest first.
    by: str = ""
    # Whether those that lack that figure come first.
    lacking_first: bool = False


ORDERS = {
    "": Order("Default order"),
    "most-used": Order("Most used", "-runs"),
    "least-used": Order("Least used", "runs", lacking_first=True),
    # By the interval's cautious end, so that 1 of 1 is not the best, and 0 of 1 is not the worst.
    "best": Order("Highest success", "-low"),
    "worst": Order("Lowest success", "high"),
    "last-served": Order("Last served", "-last_served_at"),
    "longest-unserved": Order("Longest unserved", "last_served_at", lacking_first=True),
    "group": Order("By group"),
}


def filtered(*, app: str = "", kind: str = "", group: str = "", **chosen: str) -> QuerySet[Experience]:
    """`chosen` are filters of CHOICES. A value that is not one of theirs is ignored."""
    found = Experience.objects.all()
    if app:
        found = found.filter(applications__key=application_key(app))
    if kind:
        found = found.filter(kind=kind)
    if group:
        found = found.filter(_is_for(group))
    return found.filter(*(CHOICES[name][value][1]() for name, value in chosen.items() if value in CHOICES[name]))


def _is_for(group: str) -> Q:
    """Limited to that group, alone or with others."""
    if group == EVERYONE:
        return ~Q(reach__isnull=False)
    try:
        return Q(reach__in=Reach.objects.filter(groups__in=groups.existing([group])))
    except Refused:
        return Q(pk=0)


def in_order(found: QuerySet[Experience], sort: str) -> QuerySet[Experience]:
    if sort == "group":
        reaches = sorted(Reach.objects.prefetch_related("groups"), key=lambda reach: str(reach).casefold())
        places = (When(reach=reach, then=place) for place, reach in enumerate(reaches))
        return found.order_by(Case(*places, default=len(reaches)), "-version")
    order = ORDERS.get(sort, ORDERS[""])
    if not order.by:
        return found.order_by("-version")
    figure = F(f"tally__{order.by.lstrip('-')}")
    nulls: dict[str, Any] = {"nulls_first" if order.lacking_first else "nulls_last": True}
    return found.order_by(figure.desc(**nulls), "-pk") if order.by[0] == "-" else found.order_by(figure.asc(**nulls), "pk")
