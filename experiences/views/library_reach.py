from django.http import Http404, HttpResponse

from experiences.views.common import Request


def change_many(request: Request) -> HttpResponse:
    raise Http404
