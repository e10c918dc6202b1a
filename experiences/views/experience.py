"""One experience: the evidence, the text, and the decision."""

from itertools import pairwise
from typing import Any

from django.contrib import messages
from django.core.exceptions import BadRequest
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_http_methods

from experiences.lesson import Lesson, Tip
from experiences.models import Episode, Event, Experience, Role
from experiences.safety import flags_of
from experiences.services import configuration
from experiences.services.desk import blank_proposals, queue, review
from experiences.services.errors import Conflict, Refused
from experiences.services.feedback import alarms, recall
from experiences.services.retrieval import review_index
from experiences.views import diffs
from experiences.views.checks import checks_of
from experiences.views.common import Request, needs, number, parameter, require_role, revision_shown
from experiences.views.lesson_form import LessonForm
from experiences.views.stage import stage_context

REJECT_REASONS = [
    "Wrong or misleading",
    "Too specific to reuse",
    "Already in the library",
    "Not worth keeping",
]
MERGE_WARNING = "Agents stop getting this at once. Its tips reach them again when the merge is approved."
MEMBERS_SHOWN = 12
REVISIONS_SHOWN = 30


class UnseenProblem(Refused):
    """The reviewer's edits bring a problem of which no reply has warned yet."""


@require_http_methods(["GET", "HEAD", "POST"])
def experience(request: Request, pk: int) -> HttpResponse:
    item = get_object_or_404(Experience.objects.select_related("head__episode__session", "live"), pk=pk)
    if request.method != "POST":
        if item.waiting_since and request.user.can_review:
            queue.claim(item, request.user)
        return _page(request, item, LessonForm(item.current.lesson))

    require_role(request, Role.REVIEWER)
    shown = revision_shown(request, item)
    form = LessonForm(shown.lesson, request.POST)
    try:
        return redirect(_act(request, item, form))
    except Conflict:
        item.refresh_from_db()
        theirs = diffs.changes(shown.lesson, item.current.lesson)
        if not form.is_edited:
            # The old text would come back as this person's edit, and their next press would undo the change.
            form = LessonForm(item.current.lesson)
        return _page(request, item, form, status=409, conflict=True, their_changes=theirs)
    except Refused as refusal:
        # The version stays the one that was seen, so that a refusal cannot hide a conflict.
        seen = number(request.POST.get("version"))
        why = (
            {"warned": checks_of(form).receipt}
            if isinstance(refusal, UnseenProblem)
            else {"refusal": refusal}
        )
        return _page(request, item, form, status=422, version=seen, revision=shown.number, **why)


@require_http_methods(["GET", "HEAD", "POST"])
@needs(Role.REVIEWER)
def write(request: Request) -> HttpResponse:
    start = Lesson(request=parameter(request, "request"), applications=[parameter(request, "app")])
    form = LessonForm(start, request.POST or None)
    if form.is_valid():
        item = review.write(form.lesson, by=request.user)
        messages.success(request, "Saved as a draft. Agents get it once it is approved.")
        return redirect(item)
    form.plan, form.tips = form.plan or [""], form.tips or [Tip(text="")]
    context = {"form": form, "refusal": form.problems, "can_edit": True}
    return render(request, "review/write.html", context, status=422 if form.is_bound else 200)


def _act(request: Request, item: Experience, form: LessonForm) -> str:
    """Do what the pressed button says, and return where to go next."""
    action, by, seen = request.POST.get("action"), request.user, number(request.POST.get("version"))
    if action in ("save", "approve") and not form.is_valid():
        raise Refused(form.problems)
    match action:
        case "save":
            saved = review.edit(item, form.lesson, by=by, seen=seen)
            changed = saved.head_id != item.head_id
            messages.success(
                request, f"Saved as revision {saved.current.number}." if changed else "No change."
            )
            return item.get_absolute_url()
        case "propose":
            if form.is_edited:
                raise Refused("Save or drop your edits first: blanks are proposed for the saved text.")
            names = [
                b.in_braces for b in blank_proposals.propose(item, by=by, seen=seen).current.lesson.blanks
            ]
            messages.success(request, f"Proposed, and not yet approved: {', '.join(names)}.")
            return item.get_absolute_url()
        case "approve":
            # A conflict is the greater news, so it comes first.
            if item.version == seen and not checks_of(form).are_seen(request.POST.get("warned", "")):
                raise UnseenProblem
            waits = review.approve(item, by=by, seen=seen, edited=form.lesson).waiting_since
            done = "Waits for a second reviewer" if waits else "Approved"
            messages.success(request, f"{done}: {form.lesson.request}", "undoable")
        case "reject":
            review.reject(item, by=by, seen=seen, reason=request.POST.get("reason", ""))
            messages.success(request, f"Rejected: {item}", "undoable")
        case "suspend":
            is_as_seen = item.version == seen
            item = review.suspend(item, by=by, reason=request.POST.get("suspend_reason", ""))
            messages.success(request, "Suspended. Agents no longer get it.")
            if form.is_edited and form.is_valid():
                # The recall stands whatever changed meanwhile; the edit does not.
                review.edit(item, form.lesson, by=by, seen=item.version if is_as_seen else seen)
            return item.get_absolute_url()
        case _:
            raise BadRequest("it names no action.")
    following = queue.claim_next(by, item) if item.waiting_since else item
    return following.get_absolute_url() if following else reverse("queue")


def _page(
    request: Request, item: Experience, form: LessonForm, status: int = 200, **extra: Any
) -> HttpResponse:
    head, config = item.current, configuration.current()
    near = review_index.of(item)
    turned_down = [n.experience for n in near if n.is_same_task and n.experience.is_turned_down]
    if not turned_down and item.resembles and item.resembles.is_turned_down:
        turned_down = [item.resembles]
    members = item.members.select_related("head__episode__session").order_by("-pk")[:MEMBERS_SHOWN]
    context = {
        "item": item,
        "form": form,
        "can_edit": request.user.can_review and not item.folded_into_id,
        # A refusal already says why a text cannot be saved.
        "checks": None if form.faults else checks_of(form),
        "values_seen": blank_proposals.values_seen(item) if head.lesson.blanks else {},
        "about": f"?experience={item.pk}",
        "version": item.version,
        "revision": head.number,
        "place": queue.place_of(item) if item.waiting_since else None,
        "flags": flags_of(head.lesson),
        "needs_two": config.EXPERIENCE_SECOND_REVIEWER,
        "has_model": bool(config.endpoints),
        "redrafting": item.redrafts.exclude(state=Episode.State.SUMMARISED).first(),
        "turned_down": turned_down[:2] if item.waiting_since else [],
        "nearest": [
            n for n in near if n.experience.served_id or (n.is_same_task and n.experience.waiting_since)
        ][:3],
        "members": [(m, diffs.changes(head.lesson, m.current.lesson, brief=True)) for m in members],
        "proposed": diffs.changes(item.live.lesson, head.lesson) if item.live else [],
        "history": _history(item),
        "comments": item.events.filter(verb=Event.Verb.COMMENTED).order_by("pk"),
        "model_calls": head.episode.model_calls.all() if head.episode else [],
        "merge_warning": MERGE_WARNING,
        "reject_reasons": REJECT_REASONS,
        "recalls_followed": item.recalls_followed.select_related("head") if item.waiting_since else [],
        **_reach(item),
        **stage_context(request, head.episode),
    }
    return render(request, "review/experience.html", context | extra, status=status)


def _reach(item: Experience) -> dict[str, Any]:
    if not (item.live_id or item.exposures.exists()):
        return {}
    return {
        "has_reach": True,
        "alarm": item.alarms.open().first(),
        "success": alarms.success_of(item),
        "baseline": alarms.baseline_of(item),
        "run_count": item.exposures.values("run").distinct().count(),
        "machines": recall.machines_of(item),
    }


def _history(item: Experience) -> list[tuple[Any, list[tuple[str, str]]]]:
    """The latest revisions, each with what it changed."""
    latest = item.revisions.select_related("author").prefetch_related("decisions__by").order_by("-number")
    pairs = list(pairwise([*latest[: REVISIONS_SHOWN + 1], None]))[:REVISIONS_SHOWN]
    return [(new, diffs.changes(old.lesson, new.lesson) if old and new else []) for new, old in pairs]
