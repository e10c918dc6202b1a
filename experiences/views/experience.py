"""One experience: the evidence, the text, and the decision."""

from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from experiences.models import Experience, Role
from experiences.services import review
from experiences.services.errors import Conflict, Refused
from experiences.views import diffs
from experiences.views.common import Request, number, require_role
from experiences.views.lesson_form import LessonForm
from experiences.views.stage import stage_context

REJECT_REASONS = [
    "Wrong or misleading",
    "Too specific to reuse",
    "Already in the library",
    "Not worth keeping",
]


@require_http_methods(["GET", "HEAD", "POST"])
def experience(request: Request, pk: int) -> HttpResponse:
    item = get_object_or_404(Experience.objects.select_related("head__episode__session", "live"), pk=pk)
    if request.method != "POST":
        return _page(request, item, LessonForm(item.current.lesson))

    require_role(request, Role.REVIEWER)
    shown = item.revisions.filter(number=number(request.POST.get("revision"))).first() or item.current
    form = LessonForm(shown.lesson, request.POST)
    try:
        return redirect(_act(request, item, form))
    except Conflict:
        item.refresh_from_db()
        theirs = diffs.changes(shown.lesson, item.current.lesson)
        return _page(request, item, form, status=409, conflict=True, their_changes=theirs)
    except Refused as refusal:
        # The version stays the one that was seen, so that a refusal cannot hide a conflict.
        seen = number(request.POST.get("version"))
        return _page(request, item, form, status=422, refusal=refusal, version=seen, revision=shown.number)


def _act(request: Request, item: Experience, form: LessonForm) -> str:
    """Do what the pressed button says, and return where to go next."""
    action, by, seen = request.POST.get("action"), request.user, number(request.POST.get("version"))
    reason = request.POST.get("reason", "").replace("\0", "")
    if action in ("save", "approve") and not form.is_valid():
        raise Refused(
            "Nothing was saved. "
            + " ".join(f"{field.label}: {field.errors[0]}" for field in form if field.errors)
        )
    next_in_queue = _neighbours(item).get("next") or Experience.objects.in_queue().exclude(pk=item.pk).first()
    onward = next_in_queue.get_absolute_url() if next_in_queue else reverse("queue")
    match action:
        case "save":
            saved = review.edit(item, form.lesson, by=by, seen=seen)
            changed = saved.head_id != item.head_id
            messages.success(
                request, f"Saved as revision {saved.current.number}." if changed else "Nothing changed."
            )
            return item.get_absolute_url()
        case "approve":
            review.approve(item, by=by, seen=seen, edited=form.lesson)
            messages.success(request, f"Approved: {form.lesson.request}")
        case "reject":
            review.reject(item, by=by, seen=seen, reason=reason)
            messages.success(request, f"Rejected: {item}")
        case "suspend":
            item = review.suspend(
                item, by=by, reason=request.POST.get("suspend_reason", "").replace("\0", "")
            )
            if form.is_edited and form.is_valid():
                review.edit(item, form.lesson, by=by, seen=item.version)
            messages.success(request, "Suspended. Agents no longer get it.")
            return item.get_absolute_url()
        case _:
            raise BadRequest("it names no action.")
    return onward if item.waiting_since else item.get_absolute_url()


def _neighbours(item: Experience) -> dict[str, Any]:
    if item.waiting_since is None:
        return {}
    queue = Experience.objects.in_queue()
    earlier = Q(waiting_since__lt=item.waiting_since) | Q(waiting_since=item.waiting_since, pk__lt=item.pk)
    return {
        "previous": queue.filter(earlier).last(),
        "next": queue.exclude(earlier).exclude(pk=item.pk).first(),
        "place": queue.filter(earlier).count() + 1,
    }


def _page(
    request: Request, item: Experience, form: LessonForm, status: int = 200, **extra: Any
) -> HttpResponse:
    revisions = item.revisions.select_related("author").prefetch_related("decisions__by").order_by("-number")
    context = {
        "item": item,
        "form": form,
        "version": item.version,
        "revision": item.current.number,
        "revisions": revisions,
        "proposed": diffs.changes(item.live.lesson, item.current.lesson) if item.live else [],
        "model_calls": item.current.episode.model_calls.all() if item.current.episode else [],
        "reject_reasons": REJECT_REASONS,
        **_neighbours(item),
        **stage_context(request, item.current.episode),
    }
    return render(request, "review/experience.html", context | extra, status=status)
