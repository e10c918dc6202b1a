from django.http import Http404, HttpResponse

from experiences.views.common import Request


def change(request: Request, pk: int) -> HttpResponse:
    raise Http404
