from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

from experiences.models import Decision, Library, Retrieval
from experiences.services import status
from experiences.views.common import Request


@require_safe
def overview(request: Request) -> HttpResponse:
    context = {
        "counts": status.counts(),
        "retrievals": Retrieval.objects.count(),
        "decisions": Decision.objects.select_related("revision", "by").order_by("-pk")[:8],
    }
    return render(request, "overview.html", context)


@login_not_required
@require_safe
def health(request: HttpRequest) -> HttpResponse:
    try:
        Library.objects.exists()
    except DatabaseError:
        return JsonResponse({"status": "The database does not answer."}, status=503)
    return JsonResponse({"status": "ok"})
