"""The next draft is fetched while a reviewer reads this one. See static/ahead.js."""

from django.db.models import Max
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.cache import add_never_cache_headers
from django.views.decorators.http import require_safe

from experiences.models import Experience
from experiences.services.desk import queue
from experiences.views.common import Request


@require_safe
def ahead(request: Request, pk: int) -> HttpResponse:
    """The draft that Next would give now. It is not claimed until the reviewer gets there."""
    item = queue.peek_next(request.user, get_object_or_404(Experience, pk=pk))
    return redirect(item) if item else HttpResponse(status=204)


def is_fetched_ahead(request: HttpRequest) -> bool:
    return "Fetch-Ahead" in request.headers


def stamp_of(item: Experience) -> str:
    """A page that was fetched ahead is used only while this is the same."""
    last_event = item.events.aggregate(last=Max("pk"))["last"]
    return f"{item.pk} {item.version} {item.session_count} {item.resembles_id} {last_event}"


def is_held(request: HttpRequest, item: Experience) -> bool:
    return request.headers.get("Holds-Page") == stamp_of(item)


def fresh_parts(request: HttpRequest, item: Experience) -> HttpResponse:
    """For a browser that holds the page: only the parts that the last decision has changed."""
    response = render(request, "review/fresh_parts.html", {"item": item, "place": queue.place_of(item)})
    response["Use-Held-Page"] = "yes"
    add_never_cache_headers(response)
    return response
