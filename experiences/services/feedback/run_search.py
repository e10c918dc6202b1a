"""Finding runs, newest first, whether or not they sent a session."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Exists, OuterRef, QuerySet

from experiences.models import AgentKey, Outcome, Retrieval, Run, Session, TrialRun
from experiences.search.typed import Typed, fold
from experiences.services.retrieval import listing, text_filter


def search(
    text: str = "", *, key: str = "", session: str = "", trial: int | None = None, outcome: str = ""
) -> listing.Listing:
    found = Run.objects.all()
    if key:
        found = found.filter(key__in=list(AgentKey.objects.filter(name=key)))
    if trial:
        found = found.filter(pk__in=TrialRun.objects.filter(trial=trial).values("run"))
    match session:
        case "yes":
            found = found.filter(pk__in=Session.objects.values("run"))
        case "no":
            found = found.filter(~Exists(Session.objects.filter(run=OuterRef("pk"))))
    matches: list[int] = []
    if typed := Typed(text):
        matches = _holding(found, typed)
        if outcome and listing.is_cut_short(matches):
            # Runs with other outcomes must not crowd out those of the chosen tab.
            matches = _holding(found.filter(outcome=outcome), typed)
        found = Run.objects.filter(pk__in=matches)
    return listing.in_tabs(found.order_by("-pk"), "outcome", Outcome.choices, chosen=outcome, matches=matches)


def _holding(runs: QuerySet[Run], typed: Typed) -> list[int]:
    """Those whose `run_id`, or a request that they made or logged, holds the words."""
    is_listed = Exists(runs.filter(pk=OuterRef("run")))
    ids = {
        *_newest(runs, typed, "name", run="pk"),
        *_newest(Retrieval.objects.all(), typed, "request", is_listed),
        *_newest(Session.objects.all(), typed, "request", is_listed),
    }
    return sorted(ids, reverse=True)[: listing.MOST_MATCHES]


def _newest(rows: QuerySet[Any], typed: Typed, field: str, *also: Exists, run: str = "run") -> Iterator[int]:
    likely = rows.filter(text_filter.may_hold(typed, field)).filter(*also)
    seen: set[int] = set()
    for _, text, run_pk in text_filter.newest_first(likely, field, run):
        if run_pk not in seen and typed.is_in(fold(text.replace("\n", " "))):
            seen.add(run_pk)
            yield run_pk
            if len(seen) == listing.MOST_MATCHES:
                return
