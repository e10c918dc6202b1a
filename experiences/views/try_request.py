from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from experiences.models import Application, Revision
from experiences.search import EmbeddingError
from experiences.services import configuration, serving
from experiences.services.errors import Refused
from experiences.views.common import Request, number, parameter


@require_safe
def try_request(request: Request) -> HttpResponse:
    config = configuration.current()
    context = _ask(request) if parameter(request, "q") else {}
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


def _ask(request: Request) -> dict[str, Any]:
    top_k = number(request.GET.get("top_k")) or None
    try:
        return {
            "answer": serving.retrieve(parameter(request, "q"), app=parameter(request, "app"), top_k=top_k)
        }
    except (Refused, EmbeddingError) as error:
        return {"problem": error}
