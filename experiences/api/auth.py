from collections.abc import Callable
from functools import wraps
from typing import Any

from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.http import require_safe
from ninja.security import HttpBearer

from experiences.models import AgentKey, Role
from experiences.services import accounts

View = Callable[..., HttpResponse]


class AgentRequest(HttpRequest):
    auth: AgentKey


class AgentKeyAuth(HttpBearer):
    def authenticate(self, request: HttpRequest, token: str) -> AgentKey | None:
        return accounts.authenticate_key(token)


def no_key(request: HttpRequest, error: object = None) -> HttpResponse:
    detail = "The key is missing, wrong or revoked. Send it as 'Authorization: Bearer KEY'."
    return JsonResponse({"detail": detail}, status=401, headers={"WWW-Authenticate": "Bearer"})


def why_no_sessions(key: AgentKey) -> str:
    return (
        f"The key of {key} is retrieve-only: it may get experiences and report outcomes, but may send no "
        "sessions or traces. An admin can change that on the Agents page."
    )


def too_many_requests(request: HttpRequest, error: Any) -> HttpResponse:
    return JsonResponse({"detail": str(error)}, status=429, headers={"Retry-After": str(error.retry_after)})


def key_or(role: Role, otherwise: View) -> Callable[[View], View]:
    """Allow an agent's key or a person with this role. `otherwise` answers anyone not logged in."""

    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponse:
            user = request.user
            try:
                if (user.is_authenticated and user.has_role(role)) or AgentKeyAuth()(request):
                    return view(request, *args, **kwargs)
            except accounts.TooManyRequests as error:
                return too_many_requests(request, error)
            if user.is_authenticated:
                raise PermissionDenied(f"This needs an agent key or the {role} role.")
            return otherwise(request)

        return require_safe(guarded)

    return decorate


person_or_key = key_or(Role.VIEWER, lambda request: redirect_to_login(request.get_full_path()))
