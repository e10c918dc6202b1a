from typing import Annotated

from django.http import FileResponse, HttpResponseBase, HttpResponseNotModified
from ninja import Query, Router
from pydantic import Field

from experiences.api.auth import AgentRequest
from experiences.api.schemas import Problem
from experiences.services.retrieval import ufo_store

router = Router(tags=["Learning"])


@router.get(
    "/ufo-store",
    response={304: None, frozenset({401, 422, 429, 503}): Problem},
    openapi_extra={"responses": {200: {"description": "The store", "content": {"application/zip": {}}}}},
)
def download_store(
    request: AgentRequest, version: Query[Annotated[int, Field(ge=1, le=3)]] = 3
) -> HttpResponseBase:
    """What this key may get, as a zipped store for that version of UFO. Honours `If-None-Match`."""
    held = request.headers.get("If-None-Match", "").strip().removeprefix("W/").strip('"')
    download = ufo_store.download(version, held_etag=held, key=request.auth)
    headers = {"ETag": f'"{download.etag}"', "Cache-Control": "private, no-cache"}
    if download.file is None:
        return HttpResponseNotModified(headers=headers)
    return FileResponse(
        download.file, as_attachment=True, filename=f"ufo-{version}-store.zip", headers=headers
    )
