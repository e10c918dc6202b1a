"""Sessions sent from a browser. static/upload.js posts them one run at a time."""

from dataclasses import asdict

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from experiences.models import Role
from experiences.services.intake import ingest
from experiences.views.common import Request, needs


@require_http_methods(["GET", "POST"])
@needs(Role.REVIEWER)
def upload(request: Request) -> HttpResponse:
    if request.method == "GET":
        return render(request, "sessions/upload.html")
    delivery = ingest.Delivery(
        user=request.user,
        save=True if request.POST.get("save") else None,
        request=request.POST.get("request", ""),
    )
    return JsonResponse(asdict(ingest.import_uploads(request.FILES.getlist("file"), delivery)))
