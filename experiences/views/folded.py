"""Two tabs of Review: sessions that were folded into an experience, and suggested wordings."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from experiences.models import Evidence, Experience, Suggestion
from experiences.services.desk import folding, wordings
from experiences.views.common import Request, as_shown, go_back, reviewer_action
from experiences.views.filter_forms import FoldedFilters
from experiences.views.lists import page_of


@require_safe
def folded(request: Request) -> HttpResponse:
    links = Evidence.objects.exclude(how=Evidence.How.ORIGIN).select_related("episode", "experience__head")
    if into := FoldedFilters(request).chosen["into"]:
        links = links.filter(experience=into)
    return render(
        request, "review/folded.html", {"page": page_of(request, links.order_by("-pk")), "into": into}
    )


@reviewer_action
def bring_back(request: Request, pk: int) -> HttpResponse:
    with as_shown(request, Evidence, pk) as link:
        draft = folding.bring_back(link, by=request.user)
    messages.success(
        request, "Its draft is back in the queue." if draft else "It will get a draft of its own."
    )
    return go_back(request, "folded")


@require_safe
def suggestions(request: Request) -> HttpResponse:
    found = Suggestion.objects.open().filter(experience__state=Experience.State.APPROVED)
    page = page_of(request, found.select_related("experience__head", "by").order_by("-pk"))
    return render(request, "review/suggestions.html", {"page": page})


@reviewer_action
def answer_suggestion(request: Request, pk: int) -> HttpResponse:
    with as_shown(request, Suggestion, pk) as suggestion:
        if request.POST.get("accept") != "yes":
            wordings.dismiss(suggestion, by=request.user)
            result = "Dismissed. It will not be suggested again."
        elif wordings.accept(suggestion, by=request.user).waiting_since:
            result = "Added to the text that waits for review."
        else:
            result = "Added. This wording now finds it."
    messages.success(request, result)
    return go_back(request, "suggestions")
