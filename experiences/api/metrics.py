from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from prometheus_client import generate_latest

from experiences.api.auth import key_or, no_key
from experiences.models import Role
from experiences.services.operations.metrics import Figures


@login_not_required
@never_cache
@key_or(Role.ADMIN, otherwise=no_key)
def metrics(request: HttpRequest) -> HttpResponse:
    return HttpResponse(generate_latest(Figures()), content_type="text/plain; version=0.0.4; charset=utf-8")
