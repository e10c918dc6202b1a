"""OTLP/HTTP's traces route. Its bodies and errors are the specification's, so it is no Ninja operation."""

import gzip
import zlib
from typing import IO, Any, cast

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from google.protobuf.message import DecodeError

from experiences.api.auth import AgentKeyAuth, why_no_sessions
from experiences.lib import otlp
from experiences.readers.jsontext import checked, parse_json
from experiences.readers.otel.spans import spans_in
from experiences.readers.records import ReadError
from experiences.services import configuration
from experiences.services.accounts import TooManyRequests
from experiences.services.intake import traces

NO_KEY = "The key is missing, wrong or revoked. Set OTEL_EXPORTER_OTLP_HEADERS=Authorization=Bearer%20KEY."


@csrf_exempt
@login_not_required
def export(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return _failure(request, 405, "Send spans with POST.", {"Allow": "POST"})
    try:
        key = AgentKeyAuth()(request)
    except TooManyRequests as error:
        return _failure(request, 429, str(error), {"Retry-After": str(error.retry_after)})
    if not key:
        return _failure(request, 401, NO_KEY, {"WWW-Authenticate": "Bearer"})
    if key.is_retrieve_only:
        return _failure(request, 403, why_no_sessions(key))
    if request.content_type not in (otlp.PROTOBUF, otlp.JSON):
        return _failure(request, 415, f"The Content-Type must be {otlp.PROTOBUF} or {otlp.JSON}.")
    encoding = request.headers.get("Content-Encoding", "").strip().lower()
    if encoding not in ("", "identity", "gzip"):
        return _failure(request, 415, "The only Content-Encoding that can be read is gzip.")

    limits = configuration.current().limits
    largest = min(otlp.LARGEST_BODY, limits.upload_bytes, limits.unpacked_bytes)
    too_large = f"The body is over {largest // 1024**2:,} MB. Lower OTEL_BSP_MAX_EXPORT_BATCH_SIZE."
    if int(request.headers.get("Content-Length") or 0) > largest:
        return _failure(request, 413, too_large)
    try:
        # Not `request.body`, whose small limit is meant for forms.
        stream = cast(IO[bytes], request)
        body = (gzip.GzipFile(fileobj=stream, mode="rb") if encoding == "gzip" else stream).read(largest + 1)
        if len(body) > largest:
            return _failure(request, 413, too_large)
        found = list(spans_in(_parsed(body, request.content_type)))
    except (gzip.BadGzipFile, EOFError, zlib.error, DecodeError, ReadError) as error:
        return _failure(request, 400, f"The body could not be read: {error}")

    spans = [span for span in found if span]
    notes = traces.receive(key, spans)
    if rejected := len(found) - len(spans):
        notes.insert(0, "Spans without a valid trace id and span id were rejected.")
    return HttpResponse(*otlp.success(request.content_type, rejected, " ".join(notes[:3])))


def _parsed(body: bytes, content_type: str) -> dict[str, Any]:
    limits = configuration.current().limits
    if content_type == otlp.PROTOBUF:
        return checked(otlp.decoded(body), limits)
    value = parse_json(body, limits) if body else {}
    if not isinstance(value, dict) or not isinstance(value.get("resourceSpans") or [], list):
        raise ReadError("Expected an object with the list resourceSpans.")
    return value


def _failure(
    request: HttpRequest, status: int, detail: str, headers: dict[str, str] | None = None
) -> HttpResponse:
    body, content_type = otlp.failure(request.content_type, detail)
    return HttpResponse(body, content_type, status, headers=headers)
