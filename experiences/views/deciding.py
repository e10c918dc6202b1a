"""The smaller actions on an experience's page."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from experiences.models import Decision, Experience, Revision
from experiences.services import activity
from experiences.services.desk import drafting, folding, improving, review
from experiences.services.errors import Refused
from experiences.views.common import Request, as_shown, go_back, number, reviewer_action


@reviewer_action
def undo(request: Request, pk: int) -> HttpResponse:
    item = review.undo(get_object_or_404(Decision, pk=pk), by=request.user)
    messages.success(request, "Undone.")
    return redirect(item)


@reviewer_action
def comment(request: Request, pk: int) -> HttpResponse:
    item = get_object_or_404(Experience, pk=pk)
    activity.comment(item, request.POST.get("text", ""), by=request.user)
    messages.success(request, "Comment added.")
    return redirect(item)


@reviewer_action
def redraft(request: Request, pk: int) -> HttpResponse:
    with as_shown(request, Experience, pk) as item:
        drafting.redraft(item, request.POST.get("instruction", ""), by=request.user)
    return redirect(item)


@reviewer_action
def restore(request: Request, pk: int) -> HttpResponse:
    revision = get_object_or_404(Revision, experience=pk, number=number(request.POST.get("number")))
    item = review.restore(revision, by=request.user, seen=number(request.POST.get("version")))
    result = "waits for approval" if item.waiting_since else "nothing waits for approval"
    messages.success(request, f"The text of revision {revision.number} is back, and {result}.")
    return redirect(item)


@reviewer_action
def take_route(request: Request, pk: int) -> HttpResponse:
    item = get_object_or_404(Experience, pk=pk)
    episode, seen = number(request.POST.get("episode")), number(request.POST.get("version"))
    item = improving.take_route(item, episode, by=request.user, seen=seen)
    waits = " It waits for approval." if item.waiting_since else ""
    messages.success(request, f"That route is the plan now.{waits}")
    return redirect(item)


@reviewer_action
def merge(request: Request, pk: int) -> HttpResponse:
    kept = number(request.POST.get("into", "").strip(" #"))
    if not Experience.objects.filter(pk=kept).exists():
        raise Refused("There is no experience with that number.")
    item = get_object_or_404(Experience, pk=pk)
    with as_shown(request, Experience, kept) as into:
        into = folding.merge(item, into, by=request.user, seen=number(request.POST.get("version")))
    messages.success(request, f"Experience {pk} is merged into this one.")
    return redirect(into)


@reviewer_action
def split(request: Request, pk: int) -> HttpResponse:
    with as_shown(request, Experience, pk) as member:
        item = folding.split(member, by=request.user)
    messages.success(request, f"Back in the queue by itself: {item}")
    return go_back(request, item.get_absolute_url())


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
