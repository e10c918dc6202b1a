from typing import Any

from django.contrib import messages
from django.db.models import Case, Q, When
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_safe

from experiences.lesson import application_key
from experiences.models import Application, Experience
from experiences.services.desk import blank_proposals
from experiences.services.retrieval import library_search
from experiences.views.common import Request, parameter, reviewer_action
from experiences.views.lists import MOST_MATCHES, facets, latest_ids, page_of, search_words


@require_safe
def library(request: Request) -> HttpResponse:
    found, app = Experience.objects.all(), parameter(request, "app")
    if app:
        found = found.filter(applications__key=application_key(app))
    if kind := parameter(request, "kind"):
        found = found.filter(kind=kind)
    state = parameter(request, "state")
    order: list[Any] = ["-version"]
    exact: list[int] = []
    if words := search_words(request):
        holding = found.filter(*(Q(search_text__contains=word) for word in words))
        exact = latest_ids(holding, state=state)
        ranked = library_search.best_first(parameter(request, "q"), exact, app)
        found = found.filter(pk__in={*ranked, *exact})
        order.insert(
            0, Case(*(When(pk=pk, then=place) for place, pk in enumerate(ranked)), default=len(ranked))
        )
    states = facets(found, "state", Experience.State.choices)
    shown = found.filter(state=state) if state else found
    rows = Experience.objects.select_related("head__author")
    context = {
        "page": page_of(request, shown.order_by(*order), rows, total=states.get(state, ("", 0))[1]),
        "facets": states,
        "is_cut_short": len(exact) == MOST_MATCHES,
        "applications": Application.objects.all(),
    }
    return render(request, "library/list.html", context)


@reviewer_action
def propose_blanks(request: Request) -> HttpResponse:
    count = blank_proposals.propose_for_all(by=request.user)
    if not count:
        skipped = "This skips what waits for review, and what had such a proposal before."
        messages.info(request, f"No new blanks were found, so nothing was proposed. {skipped}")
        return redirect("library")
    proposed = f"Proposed blanks for {count:,} experience{pluralize(count)}."
    messages.success(request, f"{proposed} Agents get none of them until you approve.")
    return redirect("queue")
