from django.http import Http404, HttpResponse

from experiences.views.common import Request


def concerns(request: Request) -> HttpResponse:
    raise Http404


def answer(request: Request, pk: int) -> HttpResponse:
    raise Http404


def send_back(request: Request) -> HttpResponse:
    raise Http404
