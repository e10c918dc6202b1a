from collections.abc import Callable

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from experiences.models import Screenshot
from experiences.services.intake import files
from experiences.views.common import Request


@require_safe
def screenshot(request: Request, digest: str) -> FileResponse:
    return _image(digest, lambda screenshot: screenshot.file_name)


@require_safe
def thumbnail(request: Request, digest: str) -> FileResponse:
    return _image(digest, files.thumbnail_of)


def _image(digest: str, name_of: Callable[[Screenshot], str]) -> FileResponse:
    try:
        file = default_storage.open(name_of(get_object_or_404(Screenshot, pk=digest)))
    except FileNotFoundError:
        raise Http404 from None
    return FileResponse(file, headers={"Cache-Control": "private, max-age=86400, immutable"})
