from contextlib import suppress
from datetime import date

from django.db.models import Max, Q, QuerySet
from django.http import HttpResponse, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from experiences.models import Event, User
from experiences.views.common import Request, number, parameter
from experiences.views.lists import MOST_MATCHES, csv_download, latest_ids, page_of, search_words

# How far back the page looks for words. The CSV looks at everything.
SEARCHED = 50_000


@require_safe
def activity(request: Request) -> HttpResponse:
    events = _filtered(request)
    newest = Event.objects.aggregate(newest=Max("pk", default=0))["newest"]
    is_partial = bool(search_words(request)) and newest > SEARCHED
    if is_partial:
        events = events.filter(pk__gt=newest - SEARCHED)
    ids = latest_ids(events)
    rows = Event.objects.select_related("experience__head", "session")
    context = {
        "page": page_of(request, Event.objects.filter(pk__in=ids).order_by("-pk"), rows, total=len(ids)),
        "is_partial": is_partial or len(ids) == MOST_MATCHES,
        "people": User.objects.order_by("username"),
        "verbs": Event.Verb.choices,
    }
    return render(request, "review/activity.html", context)


@require_safe
def activity_csv(request: Request) -> StreamingHttpResponse:
    columns = ["created_at", "actor", "verb", "experience", "experience__head__request", "session", "detail"]
    header = ["time", "who", "what", "experience", "request", "session", "detail"]
    return csv_download("activity.csv", header, _filtered(request).values_list(*columns).iterator())


def _filtered(request: Request) -> QuerySet[Event]:
    events = Event.objects.order_by("-pk")
    for word in search_words(request):
        events = events.filter(
            Q(detail__icontains=word) | Q(actor__icontains=word) | Q(experience__search_text__contains=word)
        )
    for name in ("actor", "verb"):
        if value := parameter(request, name):
            events = events.filter(**{name: value})
    if pk := number(request.GET.get("experience")):
        events = events.filter(experience=pk)
    with suppress(ValueError):
        events = events.filter(created_at__gte=f"{date.fromisoformat(parameter(request, 'since'))} 00:00Z")
    return events
