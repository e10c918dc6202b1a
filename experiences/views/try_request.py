from typing import Any

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_safe

from experiences.models import Application, Experience, Revision
from experiences.search import EmbeddingError
from experiences.services import configuration, finding, serving, wordings
from experiences.services.errors import Refused
from experiences.views.common import Request, number, parameter, reviewer_action


@require_safe
def try_request(request: Request) -> HttpResponse:
    config = configuration.current()
    context = _ask(request, explain=True) if parameter(request, "q") else {}
    if "answer" in context:
        context["misses"] = finding.near_misses(context["answer"], parameter(request, "app"))
    if "answer" in context and not config.endpoints:
        # A model's plan is slow, so the page asks for that one after it has loaded.
        context["plan"] = serving.plan(context["answer"])
    context |= {
        "config": config,
        "applications": Application.objects.all(),
        "examples": Revision.objects.servable().order_by("-pk").values_list("request", flat=True)[:3],
    }
    return render(request, "try.html", context)


@require_safe
def plan(request: Request) -> HttpResponse:
    context = _ask(request)
    if "answer" in context:
        context["plan"] = serving.plan(context["answer"])
    return render(request, "try.html#plan", context)


@reviewer_action
def should_find(request: Request) -> HttpResponse:
    item = get_object_or_404(Experience, pk=number(request.POST.get("experience")))
    if not wordings.suggest(item, [request.POST.get("wording", "")], by=request.user):
        raise Refused("It has that wording already.")
    messages.success(request, "Proposed as a wording. It counts once it is accepted here, or under Review.")
    return redirect(item.get_absolute_url() + "#wordings")


def _ask(request: Request, *, explain: bool = False) -> dict[str, Any]:
    top_k = number(request.GET.get("top_k")) or None
    try:
        return {
            "answer": serving.retrieve(
                parameter(request, "q"), app=parameter(request, "app"), top_k=top_k, explain=explain
            )
        }
    except (Refused, EmbeddingError) as error:
        return {"problem": error}
