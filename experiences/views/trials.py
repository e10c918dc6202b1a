from django.http import Http404, HttpResponse

from experiences.views.common import Request


def settle(request: Request, pk: int) -> HttpResponse:
    raise Http404
