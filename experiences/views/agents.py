from typing import Any

from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST

from experiences.models import AgentKey, Role
from experiences.services import accounts, configuration
from experiences.services.errors import Refused
from experiences.views.common import Request, needs, require_role


@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def agents(request: Request) -> HttpResponse:
    context: dict[str, Any] = {"address": configuration.server_address(request)}
    if request.method == "POST":
        require_role(request, Role.ADMIN)
        try:
            context["new_key"], context["secret"] = accounts.add_key(request.POST.get("name", ""))
        except Refused as refusal:
            context["refusal"] = refusal
    context["keys"] = AgentKey.objects.order_by(F("revoked_at").desc(nulls_first=True), "name")
    return render(request, "agents.html", context, status=422 if "refusal" in context else 200)


@require_POST
@needs(Role.ADMIN)
def revoke(request: Request, pk: int) -> HttpResponse:
    key = get_object_or_404(AgentKey, pk=pk)
    accounts.revoke_key(key)
    messages.success(request, f"The key of {key} no longer works.")
    return redirect("agents")
