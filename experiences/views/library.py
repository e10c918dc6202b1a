from typing import Any

from django.db.models import Case, Count, Q, When
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from experiences.lesson import application_key
from experiences.models import Application, Experience
from experiences.services import finding
from experiences.views.common import Request, page_of, parameter, search_words


@require_safe
def library(request: Request) -> HttpResponse:
    found = Experience.objects.all()
    order: list[Any] = ["-version"]
    if words := search_words(request):
        ranked = finding.best_first(parameter(request, "q"), words, parameter(request, "app"))
        found = found.filter(Q(pk__in=ranked) | finding.holding(words))
        order.insert(
            0, Case(*(When(pk=pk, then=place) for place, pk in enumerate(ranked)), default=len(ranked))
        )
    if app := parameter(request, "app"):
        found = found.filter(applications__key=application_key(app))
    if kind := parameter(request, "kind"):
        found = found.filter(head__kind=kind)
    counts = dict(found.values_list("state").annotate(Count("pk")))
    if state := parameter(request, "state"):
        found = found.filter(state=state)
    context = {
        "page": page_of(request, found.select_related("head__author").order_by(*order)),
        "facets": [("", "All", sum(counts.values()))]
        + [(value, label, counts.get(value, 0)) for value, label in Experience.State.choices],
        "applications": Application.objects.all(),
    }
    return render(request, "library/list.html", context)
