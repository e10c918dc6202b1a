"""The Model tab of Settings."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from experiences.config import MODEL_OVERRIDES, Config
from experiences.models import Role
from experiences.services import budget, configuration, model_access
from experiences.services.desk import drafting
from experiences.services.errors import Refused
from experiences.summarizing import PRESETS, ModelError, TemplateError
from experiences.summarizing.client import DEFAULT_OUTPUT_TOKENS
from experiences.summarizing.endpoint import MOST_OUTPUT_TOKENS
from experiences.views.common import Request, needs, refused, require_as_shown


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
    max_tokens = forms.IntegerField(
        label="Output limit",
        required=False,
        min_value=1,
        max_value=MOST_OUTPUT_TOKENS,
        widget=forms.NumberInput({"placeholder": DEFAULT_OUTPUT_TOKENS}),
        help_text="The most tokens in one reply. A model that thinks first may need 16,000 or more.",
    )
    extra_body = forms.CharField(
        label="Extra request fields",
        required=False,
        max_length=2000,
        widget=forms.TextInput({"spellcheck": "false", "autocomplete": "off"}),
        help_text='Optional JSON to add to every request, such as {"enable_thinking": false} for Qwen.',
    )
    visual = forms.BooleanField(
        label="Send screenshots too. Unlike text, they are not masked", required=False
    )

    def __init__(self, data: Any, saved: dict[str, Any]) -> None:
        initial = {
            "address": saved.get("API_BASE"),
            "model": saved.get("API_MODEL"),
            "visual": saved.get("VISUAL_MODE", True),
            "max_tokens": saved.get("MAX_TOKENS"),
            "extra_body": saved.get("EXTRA_BODY", ""),
        }
        super().__init__(data, initial=initial, label_suffix="")
        self.saved = saved
        if model_access.has_key(saved):
            self.fields["key"].widget.attrs["placeholder"] = "Saved. Leave empty to keep it"
        for key, setting in MODEL_OVERRIDES.items():
            if source := configuration.fixed_by(setting):
                field = self.fields[key.lower()]
                field.disabled = True
                field.widget.attrs["placeholder"] = ""
                field.help_text = f"{setting} is set by {source}, which overrides this field."

    @property
    def facts(self) -> dict[str, object]:
        return {
            "the model": self.saved.get("API_MODEL", "none"),
            "its address": self.saved.get("API_BASE", "none"),
            "its key": "saved" if model_access.has_key(self.saved) else "none",
            "sending screenshots": "on" if self.initial["visual"] else "off",
            "its output limit": self.initial["max_tokens"] or "the default",
            "its extra request fields": self.initial["extra_body"] or "none",
        }

    def clean(self) -> None:
        if self.errors:
            return
        try:
            self.choice = model_access.choose(self.saved, **self.cleaned_data)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        self.block, self.endpoint = self.choice.block, self.choice.endpoint


@require_http_methods(["GET", "HEAD", "POST"])
@needs(Role.ADMIN)
def model_page(request: Request) -> HttpResponse:
    config, fixed_by = configuration.current(), model_access.fixed_by()
    form = None if fixed_by else ModelForm(request.POST or None, config.APP_AGENT)
    action, context = request.POST.get("action"), {}
    if form and action in ("save", "remove"):
        try:
            require_as_shown(request, form.facts)
        except Refused as refusal:
            return refused(request, refusal, "model")
    if action == "test" and (form is None or form.is_valid()):
        context = _test(form.choice if form else None, config)
    elif form and action == "remove":
        model_access.remove(by=request.user)
        drafting.end_waits_for_replaced_models()
        messages.success(request, "The model and its key are removed.")
        return redirect("model")
    elif form and action == "save" and form.is_valid():
        model_access.save(form.choice, by=request.user)
        drafting.end_waits_for_replaced_models()
        messages.success(request, f"{form.endpoint.model} writes the drafts from now on.")
        return redirect("model")
    context |= {"form": form, "fixed_by": fixed_by, "endpoints": config.endpoints, "presets": PRESETS}
    if request.htmx:
        return render(request, "settings/model.html#result", context)
    context["redraftable"] = budget.estimate(drafting.behind_builtin_drafts(), config)
    return render(request, "settings/model.html", context, status=422 if form and form.errors else 200)


def _test(choice: model_access.Choice | None, config: Config) -> dict[str, Any]:
    endpoint = model_access.endpoint_to_test(choice, config)
    if endpoint is None:
        return {}
    try:
        return {"probe": model_access.test_in_full(endpoint, config), "wanted_images": endpoint.visual}
    except (ModelError, TemplateError) as error:
        return {"failure": error}
