from django.contrib import messages
from django.db.models import Count, Max, Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.http import require_POST, require_safe

from experiences.models import Episode, Experience, Outcome, Role, Session
from experiences.services import budget, configuration
from experiences.services.desk import drafting, review, save_policy
from experiences.services.desk import queue as order
from experiences.views.common import Request, go_back, needs, number, reviewer_action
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
    verb = "will be summarised" if save else "will be kept but not summarised"
    messages.success(request, f"{count} session{pluralize(count)} {verb}.")
    return redirect("queue")


@require_POST
@needs(Role.REVIEWER)
def retry(request: Request) -> HttpResponse:
    episodes = Episode.objects.all()
    if "episode" in request.POST:
        episodes = episodes.filter(pk=number(request.POST["episode"]))
    count = drafting.retry(episodes, by=request.user)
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


@reviewer_action
def decide_many(request: Request) -> HttpResponse:
    shown = [(number(pk), number(v)) for pk, _, v in (i.partition(":") for i in request.POST.getlist("item"))]
    rejecting = request.POST.get("action") != "approve"
    reason = request.POST.get("reason", "") if rejecting else None
    report = review.decide_many(shown, by=request.user, reject_reason=reason)
    words = [f"{'Rejected' if rejecting else 'Approved'} {len(report.decided)}."]
    if report.changed:
        words.append(f"Left {report.changed} that had changed since the page was loaded.")
    if report.need_a_look:
        words.append(f"Left {report.need_a_look} with a warning, to be opened and read.")
    if report.refused:
        words.append(f"Left {report.refused} that cannot be approved as written, to be opened and fixed.")
    messages.add_message(request, messages.WARNING if words[1:] else messages.SUCCESS, " ".join(words))
    return go_back(request, "queue")
