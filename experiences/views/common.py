"""What many pages share: roles, paging, filters and the sidebar."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.core.paginator import Page, Paginator
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.utils.http import url_has_allowed_host_and_scheme
from django_htmx.middleware import HtmxDetails

from experiences.models import Experience, Role, User

PAGE_SIZE = 50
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


def parameter(request: HttpRequest, name: str) -> str:
    return request.GET.get(name, "").replace("\0", "").strip()


def number(text: str | None, default: int = 0) -> int:
    return int(text) if text and text.isdecimal() and len(text) < 10 else default


def search_words(request: HttpRequest) -> list[str]:
    return parameter(request, "q").casefold().split()[:20]


def page_of(request: HttpRequest, rows: QuerySet[Any]) -> Page[Any]:
    return Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page"))


def go_back(request: HttpRequest, otherwise: str) -> HttpResponseRedirect:
    came_from = request.headers.get("Referer", "")
    return redirect(
        came_from if url_has_allowed_host_and_scheme(came_from, request.get_host()) else otherwise
    )


def sidebar(request: HttpRequest) -> dict[str, Any]:
    # Not called here: only pages with a sidebar pay for the count.
    return {"queue_count": Experience.objects.in_queue().count, "is_demo": settings.DEMO}
