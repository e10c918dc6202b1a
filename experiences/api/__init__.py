"""The agents' API. A key can upload, retrieve and report; nothing here approves."""

from typing import Any

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser

from experiences.api import retrieval, sessions
from experiences.api.auth import AgentKeyAuth, person_or_key
from experiences.readers import parse_json
from experiences.readers.records import ReadError
from experiences.search import EmbeddingError
from experiences.services.errors import Refused


class AnyEncodingParser(Parser):
    """Windows shells send JSON in their own code page."""

    def parse_body(self, request: HttpRequest) -> Any:
        return parse_json(request.body, settings.CONFIG.limits)


api = NinjaAPI(
    title="Experience Base",
    version="1",
    description="Send `Authorization: Bearer KEY` with a key from the Agents page or `add_key`.",
    auth=AgentKeyAuth(),
    parser=AnyEncodingParser(),
    docs_decorator=person_or_key,
    urls_namespace="api",
)
api.add_router("", sessions.router)
api.add_router("", retrieval.router)


def _problem(request: HttpRequest, detail: str, status: int) -> HttpResponse:
    return api.create_response(request, {"detail": detail}, status=status)


@api.exception_handler(AuthenticationError)
def no_key(request: HttpRequest, error: Exception) -> HttpResponse:
    detail = "The key is missing, wrong or revoked. Send it as 'Authorization: Bearer KEY'."
    response = _problem(request, detail, 401)
    response["WWW-Authenticate"] = "Bearer"
    return response


@api.exception_handler(ValidationError)
def invalid(request: HttpRequest, error: ValidationError) -> HttpResponse:
    # The first two parts of a location are "body" and our own argument's name.
    problems = [f"{'.'.join(map(str, e['loc'][2:] or e['loc'][-1:]))}: {e['msg']}" for e in error.errors]
    return _problem(request, "; ".join(problems), 422)


def refused(request: HttpRequest, error: Any) -> HttpResponse:
    return _problem(request, str(error), 422)


api.add_exception_handler(Refused, refused)
api.add_exception_handler(ReadError, refused)


@api.exception_handler(HttpError)
def unparsable(request: HttpRequest, error: HttpError) -> HttpResponse:
    detail = f"{error}: {error.__cause__}" if error.__cause__ else str(error)
    return _problem(request, detail, error.status_code)


@api.exception_handler(EmbeddingError)
def no_model(request: HttpRequest, error: Exception) -> HttpResponse:
    return _problem(request, str(error), 503)
