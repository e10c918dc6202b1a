"""The pages that import and export the library."""

from contextlib import closing

from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods, require_safe

from experiences import exchange
from experiences.lib.textfiles import EncodingError, encoding_named
from experiences.models import Experience, Role
from experiences.readers import Unreadable
from experiences.services.desk import transfer
from experiences.services.errors import NotReady
from experiences.services.intake import files
from experiences.services.retrieval import ufo_store
from experiences.views.common import Request, needs, parameter


@require_http_methods(["GET", "HEAD", "POST"])
@needs(Role.REVIEWER)
def import_page(request: Request) -> HttpResponse:
    if request.method != "POST":
        return render(request, "library/import.html")
    try:
        encoding = encoding_named(request.POST.get("encoding", ""))
    except EncodingError as error:
        report = transfer.Report(failed=[Unreadable("Encoding", str(error))])
        return render(request, "library/import.html", {"report": report}, status=422)
    approve_as = request.user if request.POST.get("approve") else None
    with closing(files.on_disk(request.FILES.getlist("file"))) as copies:
        report = transfer.import_experiences(copies, approve_as=approve_as, encoding=encoding)
    return render(request, "library/import.html", {"report": report})


@require_safe
def export_page(request: Request) -> HttpResponse:
    return render(request, "library/export.html", {"approved": Experience.objects.approved().count()})


@require_safe
def download_library(request: Request, format: str) -> StreamingHttpResponse:
    if format not in exchange.FORMATS:
        raise Http404
    chosen = exchange.FORMATS[format]
    return StreamingHttpResponse(
        transfer.export_experiences(format),
        content_type=f"{chosen.media_type}; charset=utf-8",
        headers={"Content-Disposition": f'attachment; filename="experiences{chosen.suffix}"'},
    )


@require_safe
def download_store(request: Request) -> HttpResponseBase:
    version = {"1": 1, "2": 2}.get(parameter(request, "version"), 3)
    try:
        file = ufo_store.download(version).file
    except NotReady as waiting:
        response = render(request, "library/preparing.html", {"waiting": waiting}, status=202)
        response["Refresh"] = "3"
        return response
    return FileResponse(file, as_attachment=True, filename=f"ufo-{version}-store.zip")
