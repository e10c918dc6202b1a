from django.db.models.functions import Coalesce
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from experiences.models import Event
from experiences.services.operations import activity_search
from experiences.views.common import Request
from experiences.views.filter_forms import ActivityFilters
from experiences.views.lists import csv_download, page_of


@require_safe
def activity(request: Request) -> HttpResponse:
    filters = ActivityFilters(request)
    found = activity_search.recent(filters.query)
    events = Event.objects.filter(pk__in=found.ids).order_by("-pk")
    rows = Event.objects.select_related("experience__head", "revision", "session")
    page = page_of(request, events, rows, len(found.ids))
    context = {"page": page, "is_partial": found.is_partial, "filters": filters}
    return render(request, "review/activity.html", context)


@require_safe
def activity_csv(request: Request) -> StreamingHttpResponse:
    request_then = Coalesce("revision__request", "experience__head__request", "session__request")
    header = ["time", "who", "what", "experience", "request", "session", "detail"]
    events = activity_search.matching(ActivityFilters(request).query)
    rows = events.values_list("created_at", "actor", "verb", "experience", request_then, "session", "detail")
    return csv_download("activity.csv", header, rows.iterator())
