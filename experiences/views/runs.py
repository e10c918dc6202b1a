from django.http import Http404, HttpResponse

from experiences.views.common import Request


def run_list(request: Request) -> HttpResponse:
    raise Http404
