"""The Model tab of Settings."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from experiences.config import Config, source_of
from experiences.models import Role
from experiences.services import budget, configuration, model_access
from experiences.services.desk import drafting
from experiences.summarizing import PRESETS, Endpoint, ModelError
from experiences.views.common import Request, needs

# Stored for an empty key, which would otherwise be filled from the environment's OPENAI_API_KEY.
NO_KEY = "none"


class ModelForm(forms.Form):
    address = forms.RegexField(
        r"^https?://\S+$",
        strip=True,
        max_length=500,
        error_messages={"invalid": "Give an address such as https://api.deepseek.com."},
    )
    model = forms.CharField(max_length=200, help_text="Its name in the service's own list of models.")
    key = forms.CharField(
        required=False,
        max_length=2000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="It is never shown again. A local server needs none.",
    )
    visual = forms.BooleanField(
        label="Send screenshots too. Unlike text, they are not masked", required=False
    )

    def __init__(self, data: Any, saved: dict[str, Any]) -> None:
        initial = {
            "address": saved.get("API_BASE"),
            "model": saved.get("API_MODEL"),
            "visual": saved.get("VISUAL_MODE", True),
        }
        super().__init__(data, initial=initial, label_suffix="")
        self.saved = saved
        if saved.get("API_KEY", NO_KEY) != NO_KEY:
            self.fields["key"].widget.attrs["placeholder"] = "Saved. Leave empty to keep it"

    def clean(self) -> None:
        if self.errors:
            return
        typed = self.cleaned_data
        kept = self.saved.get("API_KEY", NO_KEY)
        if (
            kept != NO_KEY
            and not typed["key"]
            and _server(typed["address"]) != _server(self.saved["API_BASE"])
        ):
            raise forms.ValidationError(
                "The saved key is for another server. Paste this one's key or, "
                "if it needs none, remove the model first."
            )
        self.block = {
            "API_BASE": typed["address"],
            "API_MODEL": typed["model"],
            "API_KEY": typed["key"] or kept,
            "VISUAL_MODE": typed["visual"],
        }
        hosted = {preset.address: preset.name for preset in PRESETS if preset.address.startswith("https:")}
        if self.block["API_KEY"] == NO_KEY and typed["address"] in hosted:
            raise forms.ValidationError(f"{hosted[typed['address']]} needs a key.")
        try:
            self.endpoint = Endpoint.from_block(self.block)
        except ValueError as error:
            words = str(error).replace("API_KEY", "The key").replace("API_BASE", "The address")
            raise forms.ValidationError(f"{words}.") from None


@require_http_methods(["GET", "HEAD", "POST"])
@needs(Role.ADMIN)
def model_page(request: Request) -> HttpResponse:
    config, fixed_by = configuration.current(), _fixed_by()
    form = None if fixed_by else ModelForm(request.POST or None, config.APP_AGENT)
    action, context = request.POST.get("action"), {}
    if action == "test" and (endpoint := _to_test(form, config)):
        context = _test(endpoint, config)
    elif form and action == "remove":
        configuration.change({"APP_AGENT": {}}, by=request.user)
        messages.success(request, "The model and its key are removed.")
        return redirect("model")
    elif form and action == "save" and form.is_valid():
        configuration.change({"APP_AGENT": form.block}, by=request.user)
        messages.success(request, f"{form.endpoint.model} writes the drafts from now on.")
        return redirect("model")
    context |= {"form": form, "fixed_by": fixed_by, "endpoints": config.endpoints, "presets": PRESETS}
    if request.htmx:
        return render(request, "settings/model.html#result", context)
    context["redraftable"] = budget.estimate(drafting.behind_builtin_drafts(), config)
    return render(request, "settings/model.html", context)


def _server(address: str) -> list[str]:
    return address.lower().split("/")[:3]


def _fixed_by() -> str:
    """The source that names a model and so beats this page, if any does."""
    sources = (source_of(name, configuration.sources()) for name in ("EXPERIENCE_MODEL", "APP_AGENT"))
    return next((source for source in sources if source not in ("default", configuration.PAGE)), "")


def _to_test(form: ModelForm | None, config: Config) -> Endpoint | None:
    if form is None:
        return next(iter(config.endpoints), None)
    return form.endpoint if form.is_valid() else None


def _test(endpoint: Endpoint, config: Config) -> dict[str, Any]:
    try:
        return {"probe": model_access.test(endpoint, config), "wanted_images": endpoint.visual}
    except ModelError as error:
        return {"failure": error}
