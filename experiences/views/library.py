from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from experiences.lesson import application_key
from experiences.models import Application, Experience
from experiences.views.common import Request, page_of, parameter, search_words


@require_safe
def library(request: Request) -> HttpResponse:
    found = Experience.objects.all()
    for word in search_words(request):
        found = found.filter(head__search_text__contains=word)
    if app := parameter(request, "app"):
        found = found.filter(applications__key=application_key(app))
    if kind := parameter(request, "kind"):
        found = found.filter(head__kind=kind)
    counts = dict(found.values_list("state").annotate(Count("pk")))
    if state := parameter(request, "state"):
        found = found.filter(state=state)
    context = {
        "page": page_of(request, found.select_related("head__author").order_by("-version")),
        "facets": [("", "All", sum(counts.values()))]
        + [(value, label, counts.get(value, 0)) for value, label in Experience.State.choices],
        "applications": Application.objects.all(),
    }
    return render(request, "library/list.html", context)
