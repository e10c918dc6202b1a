"""The list of all runs, where any outcome can be corrected."""

from django.db.models import OuterRef, Prefetch, QuerySet, Subquery
from django.db.models.functions import Coalesce
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from experiences.models import Retrieval, Run, Session, Trial, TrialRun
from experiences.services.feedback import run_search
from experiences.services.feedback.run_figures import STEPS_TAKEN
from experiences.views.common import Request
from experiences.views.filter_forms import RunFilters
from experiences.views.lists import listing_context


@require_safe
def run_list(request: Request) -> HttpResponse:
    filters = RunFilters(request)
    chosen = filters.chosen
    after = 0 if chosen["older"] or not chosen["q"] else run_search.last_unsearched()
    found = run_search.search(
        chosen["q"] or "",
        key=chosen["key"],
        session=chosen["session"],
        trial=chosen["trial"],
        outcome=chosen["outcome"],
        after=after,
    )
    context = {
        "filters": filters,
        "trial": Trial.objects.filter(pk=chosen["trial"]).first(),
        "runs_searched": run_search.LATEST_RUNS if after and not found.is_cut_short else None,
    }
    return render(request, "runs/list.html", context | listing_context(request, found, _rows()))


def _rows() -> QuerySet[Run]:
    sessions = Session.objects.filter(run=OuterRef("pk")).order_by("-pk")
    retrievals = Retrieval.objects.filter(run=OuterRef("pk")).order_by("pk")
    rows = Run.objects.annotate(
        session=Subquery(sessions.values("pk")[:1]),
        request=Coalesce(
            Subquery(sessions.exclude(request="").values("request")[:1]),
            Subquery(retrievals.values("request")[:1]),
        ),
        steps_taken=STEPS_TAKEN,
    )
    sides = Prefetch("trial_runs", TrialRun.objects.select_related("trial"))
    return rows.select_related("key").prefetch_related("exposures", sides)
