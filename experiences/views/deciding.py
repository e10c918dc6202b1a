"""The smaller actions on an experience's page."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect

from experiences.models import Decision, Experience, Revision
from experiences.services import activity
from experiences.services.desk import drafting, folding, improving, review
from experiences.services.errors import Refused
from experiences.views.common import Request, go_back, number, reviewer_action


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
    item = get_object_or_404(Experience, pk=pk)
    drafting.redraft(item, request.POST.get("instruction", ""), by=request.user)
    return redirect(item)


@reviewer_action
def restore(request: Request, pk: int) -> HttpResponse:
    revision = get_object_or_404(Revision, experience=pk, number=number(request.POST.get("number")))
    item = review.restore(revision, by=request.user, seen=number(request.POST.get("version")))
    messages.success(request, f"The text of revision {revision.number} is back, and waits for approval.")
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
    into = Experience.objects.filter(pk=number(request.POST.get("into", "").strip(" #"))).first()
    if into is None:
        raise Refused("There is no experience with that number.")
    item = get_object_or_404(Experience, pk=pk)
    into = folding.merge(item, into, by=request.user, seen=number(request.POST.get("version")))
    messages.success(request, f"Experience {pk} is merged into this one.")
    return redirect(into)


@reviewer_action
def split(request: Request, pk: int) -> HttpResponse:
    item = folding.split(get_object_or_404(Experience, pk=pk), by=request.user)
    messages.success(request, f"Back in the queue by itself: {item}")
    return go_back(request, item.get_absolute_url())
