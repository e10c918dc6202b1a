"""Sessions sent from a browser. static/upload.js posts them one run at a time."""

from dataclasses import asdict

from django.http import HttpResponse, JsonResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from experiences.lib.textfiles import EncodingError, encoding_named
from experiences.models import Role
from experiences.services.intake import ingest
from experiences.views.common import Request, needs


@require_http_methods(["GET", "POST"])
@needs(Role.REVIEWER)
def upload(request: Request) -> HttpResponse:
    if request.method == "GET":
        return render(request, "sessions/upload.html")
    try:
        encoding = encoding_named(request.POST.get("encoding", ""))
    except EncodingError as error:
        return JsonResponse({"detail": str(error)}, status=422)
    delivery = ingest.Delivery(
        user=request.user,
        save=True if request.POST.get("save") else None,
        request=request.POST.get("request", ""),
        encoding=encoding,
    )
    return JsonResponse(asdict(ingest.import_uploads(request.FILES.getlist("file"), delivery)))
