from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from experiences.models import Episode, Experience, Outcome, Role, Session
from experiences.services import drafting, saving
from experiences.views.common import Request, go_back, needs, number, page_of


@require_safe
def queue(request: Request) -> HttpResponse:
    summarising = Episode.objects.awaiting_summary()
    failed = Episode.objects.failed()
    context = {
        "page": page_of(request, Experience.objects.in_queue().select_related("head__author")),
        "unanswered": Session.objects.awaiting_answer().aggregate(
            count=Count("pk"),
            newest=Max("pk"),
            failed=Count("pk", filter=Q(outcome=Outcome.FAILURE)),
            unjudged=Count("pk", filter=Q(outcome=Outcome.UNKNOWN)),
        ),
        "why_waiting": saving.why_waiting(),
        "summarising": summarising.count(),
        "delayed": summarising.exclude(error="").first(),
        "failed_count": failed.count(),
        "failed": failed.reverse()[:3],
    }
    return render(request, "review/queue.html", context)


@require_POST
@needs(Role.REVIEWER)
def save_waiting(request: Request) -> HttpResponse:
    """Answer for the sessions that were counted on the page, and none that came since."""
    save = request.POST.get("save") == "yes"
    counted = Session.objects.awaiting_answer().filter(pk__lte=number(request.POST.get("newest")))
    count = saving.answer(counted, save=save, by=request.user)
    verb = "will be summarised" if save else "will be kept but not summarised"
    messages.success(request, f"{count} session{pluralize(count)} {verb}.")
    return redirect("queue")


@require_POST
@needs(Role.REVIEWER)
def retry(request: Request) -> HttpResponse:
    episodes = Episode.objects.all()
    if "episode" in request.POST:
        episodes = episodes.filter(pk=number(request.POST["episode"]))
    count = drafting.retry(episodes)
    messages.success(request, f"Trying {count} episode{pluralize(count)} again.")
    return go_back(request, "queue")
