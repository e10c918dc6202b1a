"""What many pages share: roles, parameters and the sidebar."""

from collections.abc import Callable
from datetime import timedelta
from functools import wraps
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.db.models import F
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.utils import timezone
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST
from django_htmx.middleware import HtmxDetails

from experiences.models import Decision, Experience, Revision, Role, User
from experiences.services.errors import Refused
from experiences.services.operations import health

UNDO_WINDOW = timedelta(minutes=15)
View = Callable[..., HttpResponse]


class Request(HttpRequest):
    """A request that has passed the login check."""

    user: User
    htmx: HtmxDetails


def require_role(request: Request, role: Role) -> None:
    if not request.user.has_role(role):
        raise PermissionDenied(f"This needs the {role} role, and you are a {request.user.role}.")


def needs(role: Role) -> Callable[[View], View]:
    def decorate(view: View) -> View:
        @wraps(view)
        def guarded(request: Request, **kwargs: Any) -> HttpResponse:
            require_role(request, role)
            return view(request, **kwargs)

        return guarded

    return decorate


def refusals_as_messages(view: View) -> View:
    """Show a refusal as a message on the previous page. This suits actions with no typed text to keep."""

    @wraps(view)
    def guarded(request: Request, **kwargs: Any) -> HttpResponse:
        try:
            return view(request, **kwargs)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return go_back(request, "queue")

    return guarded


def reviewer_action(view: View) -> View:
    return require_POST(needs(Role.REVIEWER)(refusals_as_messages(view)))


def parameter(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "").strip()


def number(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def revision_shown(request: HttpRequest, item: Experience) -> Revision:
    """The revision that the posted form showed when it was opened."""
    return item.revisions.filter(number=number(request.POST.get("revision"))).first() or item.current


def go_back(request: HttpRequest, otherwise: str) -> HttpResponseRedirect:
    came_from = request.headers.get("Referer", "")
    return redirect(
        came_from if url_has_allowed_host_and_scheme(came_from, request.get_host()) else otherwise
    )


def sidebar(request: HttpRequest) -> dict[str, Any]:
    # These are functions, so that a page without a sidebar runs none of their queries.
    return {
        "queue_count": Experience.objects.in_queue().count,
        "is_demo": settings.DEMO,
        "health_warnings": health.warnings,
        "undoable": lambda: _undoable(request),
    }


def _undoable(request: HttpRequest) -> Decision | None:
    """The person's latest recent decision on an experience that has not changed since."""
    recent = Decision.objects.filter(by=request.user.pk, created_at__gt=timezone.now() - UNDO_WINDOW)
    unchanged = recent.filter(verdict__in=Decision.UNDOABLE, version=F("revision__experience__version"))
    return unchanged.select_related("revision").order_by("pk").last()
