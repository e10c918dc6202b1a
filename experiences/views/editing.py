"""Answers about the text in the editor, saved or not. None of them changes anything."""

from django.core.exceptions import BadRequest
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_POST

from experiences.blanks import with_values
from experiences.lesson import Lesson
from experiences.models import Experience, Role
from experiences.search import EmbeddingError
from experiences.services.errors import Refused
from experiences.services.retrieval import serving
from experiences.ufo.records import VERSIONS
from experiences.ufo.shown import as_in_prompt
from experiences.views.checks import checks_of
from experiences.views.common import Request, needs, number, revision_shown
from experiences.views.errors import problem
from experiences.views.lesson_form import LessonForm


@require_POST
@needs(Role.REVIEWER)
def check(request: Request) -> HttpResponse:
    return render(request, "review/checks.html", {"checks": checks_of(_typed(request))})


@require_POST
def preview(request: Request) -> HttpResponse:
    version = number(request.POST.get("ufo_version"), VERSIONS[-1])
    if version not in VERSIONS:
        raise BadRequest(f"ufo_version is {version}; use 1, 2 or 3.")
    context = _preview(request.POST.get("asked", ""), _typed(request), version)
    return render(request, "review/preview.html", context)


@require_POST
@needs(Role.REVIEWER)
def turn_back(request: Request) -> HttpResponse:
    """The form's fields, with one blank's example in its place."""
    form, place = _typed(request), number(request.POST.get("turn_back"), -1)
    if form.faults:
        return problem(request, 422, "Not turned back", " ".join(["Mend this first.", *form.faults]))
    lesson = form.text
    if not 0 <= place < len(lesson.blanks):
        return problem(request, 422, "Not turned back", "There is no such blank.")
    blank = lesson.blanks[place]
    plain = with_values(lesson, {blank.name: blank.example})
    if not blank.example and plain != with_values(lesson, {}):
        detail = (
            f"{blank.in_braces} has no example to put in its place. Give it one, or delete it from the text."
        )
        return problem(request, 422, "Not turned back", detail)
    others = [other for other in lesson.blanks if other != blank]
    done = f"is “{blank.example}” again" if blank.example else "is gone"
    fields = LessonForm(plain.changed(blanks=others)).typed_fields
    return JsonResponse({"fields": fields, "detail": f"{blank.in_braces} {done}."})


def _typed(request: Request) -> LessonForm:
    shown = Lesson(request="")
    if "experience" in request.GET:
        item = get_object_or_404(Experience, pk=number(request.GET["experience"]))
        shown = revision_shown(request, item).lesson
    # A page on which nothing can be edited sends no text.
    form = LessonForm(shown, request.POST if "request" in request.POST else None)
    form.fields["request"].required = False
    return form


def _preview(asked: str, form: LessonForm, version: int) -> dict[str, object]:
    if not asked.strip():
        return {}
    if form.faults or not form.text.request:
        return {"faults": form.faults or ["This text has no request yet, so nothing can find it."]}
    try:
        found = serving.preview(asked, form.text)
    except (Refused, EmbeddingError) as error:
        return {"faults": [error]}
    return {
        "preview": found,
        "prompt": as_in_prompt(found.filling.lesson, version) if found.is_served else "",
    }
