from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_safe

from experiences.models import Experience
from experiences.services.desk import blank_proposals
from experiences.services.retrieval import library_search
from experiences.views.common import Request, reviewer_action
from experiences.views.filter_forms import LibraryFilters
from experiences.views.lists import listing_context


@require_safe
def library(request: Request) -> HttpResponse:
    filters = LibraryFilters(request)
    chosen = filters.chosen
    found = library_search.search(chosen["q"], app=chosen["app"], kind=chosen["kind"], state=chosen["state"])
    context = listing_context(request, found, Experience.objects.select_related("head__author"))
    return render(request, "library/list.html", context | {"filters": filters})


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
