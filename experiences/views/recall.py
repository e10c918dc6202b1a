"""The runs that got an experience, their outcomes, and suspending many experiences at once."""

from django.contrib import messages
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods, require_safe

from experiences.models import Alarm, Episode, Experience, Role, Run
from experiences.services.feedback import alarms, outcomes, recall
from experiences.views.common import Request, go_back, needs, number, refusals_as_messages, reviewer_action
from experiences.views.filter_forms import SuspendFilters
from experiences.views.lists import csv_download, page_of


@require_safe
def runs(request: Request, pk: int) -> HttpResponse:
    item = get_object_or_404(Experience, pk=pk)
    page = page_of(request, recall.exposures_of([item]).prefetch_related("run__sessions"))
    return render(request, "recall/runs.html", {"item": item, "page": page})


@require_safe
def runs_csv(request: Request, pk: int) -> StreamingHttpResponse:
    exposures = recall.exposures_of([get_object_or_404(Experience, pk=pk)])
    columns = [
        "created_at",
        "run__name",
        "run__key__name",
        "revision__number",
        "run__outcome",
        "run__outcome_source",
        "run__steps",
        "run__shown",
    ]
    header = ["time", "run_id", "key", "revision", "outcome", "outcome_source", "steps", "how_known"]
    return csv_download(f"experience-{pk}-runs.csv", header, exposures.values_list(*columns).iterator())


@require_http_methods(["GET", "HEAD", "POST"])
@needs(Role.REVIEWER)
@refusals_as_messages
def suspend_many(request: Request) -> HttpResponse:
    filters = SuspendFilters(request)
    found = recall.matching(**filters.chosen)
    if request.method == "POST":
        count = len(recall.suspend_all(list(found), by=request.user, reason=request.POST.get("reason", "")))
        messages.success(request, f"Suspended {count:,}. Agents no longer get them.")
        return redirect(reverse("library") + "?state=suspended")
    ids = list(found.values_list("pk", flat=True))
    page = page_of(request, ids, Experience.objects.select_related("head__author"))
    return render(request, "recall/bulk.html", {"page": page, "filters": filters})


@reviewer_action
def correct(request: Request, pk: int) -> HttpResponse:
    run = get_object_or_404(Run, pk=pk)
    outcome, reason = request.POST.get("outcome", ""), request.POST.get("reason", "")
    if episode := number(request.POST.get("episode")):
        chosen = get_object_or_404(Episode, pk=episode, session__run=run)
        outcomes.correct_episode(chosen, outcome, by=request.user, reason=reason)
    else:
        outcomes.correct(run, outcome, by=request.user, reason=reason)
    messages.success(request, "Corrected. Drafts, evidence and figures now use the new outcome.")
    return go_back(request, "sessions")


@reviewer_action
def dismiss(request: Request, pk: int) -> HttpResponse:
    alarms.dismiss(get_object_or_404(Alarm, pk=pk), by=request.user)
    messages.success(request, "Kept. Only later runs can raise another alarm.")
    return go_back(request, "overview")
