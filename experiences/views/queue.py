from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from experiences.models import Episode, Experience, Outcome, Role, Session
from experiences.services import budget, configuration
from experiences.services.desk import drafting, save_policy
from experiences.services.desk import queue as order
from experiences.services.errors import Refused
from experiences.views.common import Request, go_back, needs, number, refused, reviewer_action
from experiences.views.deciding import decide_many as decide_many
from experiences.views.lists import page_of


@require_safe
def queue(request: Request) -> HttpResponse:
    summarising = Episode.objects.awaiting_summary()
    failed = Episode.objects.failed()
    config = configuration.current()
    items = (
        Experience.objects.in_queue()
        .with_recalls()
        .select_related("head__author", "claimed_by", "endorsed_by", "resembles")
    )
    unsaved = Episode.objects.filter(state=Episode.State.UNSAVED, session__save_answer=None)
    context = {
        "page": page_of(request, items),
        "cost_of_saving": budget.estimate(unsaved, config),
        "held": budget.estimate(budget.held_backlog(config), config),
        "redraftable": budget.estimate(drafting.behind_builtin_drafts(), config),
        "cap_reached": budget.cap_reached(config),
        "unanswered": Session.objects.awaiting_answer().aggregate(
            count=Count("pk"),
            newest=Max("pk"),
            failed=Count("pk", filter=Q(outcome=Outcome.FAILURE)),
            unjudged=Count("pk", filter=Q(outcome=Outcome.UNKNOWN)),
        ),
        "why_waiting": save_policy.why_waiting(),
        "summarising": summarising.count(),
        "delayed": summarising.exclude(error="").first(),
        "failed_count": failed.count(),
        "newest_failed": failed.aggregate(newest=Max("pk"))["newest"],
        "failed": failed.reverse()[:3],
    }
    return render(request, "review/queue.html", context)


@require_POST
@needs(Role.REVIEWER)
def save_waiting(request: Request) -> HttpResponse:
    """Answer for the sessions that were counted on the page, and none that came since."""
    save = request.POST.get("save") == "yes"
    counted = Session.objects.awaiting_answer().filter(pk__lte=number(request.POST.get("newest")))
    count = save_policy.answer(counted, save=save, by=request.user, priced=True)
    if not count:
        return refused(request, Refused("Nothing was done: those sessions were answered since."), "queue")
    verb = "will be summarised" if save else "will be kept but not summarised"
    messages.success(request, f"{count} session{pluralize(count)} {verb}.")
    return redirect("queue")


@require_POST
@needs(Role.REVIEWER)
def retry(request: Request) -> HttpResponse:
    episodes = Episode.objects.all()
    if "episode" in request.POST:
        episodes = episodes.filter(pk=number(request.POST["episode"]))
    if "newest" in request.POST:
        episodes = episodes.filter(pk__lte=number(request.POST["newest"]))
    count = drafting.retry(episodes, by=request.user)
    if not count:
        return refused(request, Refused("Nothing was retried: what had failed is no longer failed."), "queue")
    messages.success(request, f"Trying {count} episode{pluralize(count)} again.")
    return go_back(request, "queue")


@require_POST
@needs(Role.REVIEWER)
def release(request: Request) -> HttpResponse:
    budget.release(number(request.POST.get("newest")), by=request.user)
    messages.success(request, "The backlog is on its way to the model.")
    return redirect("queue")


@reviewer_action
def redraft_all(request: Request) -> HttpResponse:
    count = drafting.redraft_builtin(number(request.POST.get("newest")), by=request.user)
    messages.success(request, f"The model is redrafting {count:,} draft{pluralize(count)}.")
    return redirect("queue")


@require_safe
def next_item(request: Request) -> HttpResponse:
    """Chosen and claimed at the moment of asking, so that two reviewers get different items."""
    beside = Experience.objects.filter(
        pk=number(request.GET.get("after") or request.GET.get("before"))
    ).first()
    item = order.claim_next(request.user, beside, backwards="before" in request.GET)
    if item is None and Experience.objects.in_queue().exists():
        messages.info(request, "Nothing else in the queue is free for you just now.")
    return redirect(item or "queue")
