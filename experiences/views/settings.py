from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import yesno
from django.views.decorators.http import require_http_methods

from experiences.config import Config, source_of
from experiences.models import Library, Role
from experiences.services import configuration
from experiences.services.errors import Refused
from experiences.views.common import Request, refused, require_as_shown, require_role


class SettingsForm(forms.Form):
    RAG_EXPERIENCE = forms.BooleanField(
        label="Serve experiences to agents",
        help_text="When off, agents get none and are told why. People can still search.",
        required=False,
    )
    RAG_EXPERIENCE_RETRIEVED_TOPK = forms.IntegerField(
        label="Most experiences in one answer", min_value=1, max_value=100
    )
    SAVE_EXPERIENCE = forms.ChoiceField(
        label="Summarise without asking",
        help_text="Applies to sessions that arrive from now on. The others wait for Save or Don't save.",
        choices=[
            ("auto", "Successful sessions (auto)"),
            ("always", "Every session (always)"),
            ("ask", "None: a person decides (ask)"),
            ("always_not", "None (always_not)"),
        ],
    )

    EXPERIENCE_RELEVANCE = forms.ChoiceField(
        label="How well an experience must fit",
        help_text="Stricter says “nothing fits” more often. Off always answers with the nearest.",
        choices=[("strict", "Strict"), ("normal", "Normal"), ("loose", "Loose"), ("off", "Off")],
    )
    EXPERIENCE_CONTROL_PERCENT = forms.IntegerField(
        label="Control group, in percent of runs",
        help_text="These runs get no experiences, so that the Overview can show their effect. 0 is none.",
        min_value=0,
        max_value=100,
    )
    EXPERIENCE_SECOND_REVIEWER = forms.BooleanField(
        label="Two reviewers for flagged text",
        help_text="Text that sends, deletes, pays, runs commands or holds links needs a second approval.",
        required=False,
    )
    EXPERIENCE_DAILY_COST_CAP = forms.FloatField(
        label="Daily cap in dollars",
        help_text="Drafting pauses when it is reached. 0 is no cap.",
        min_value=0,
    )
    EXPERIENCE_DAILY_TOKEN_CAP = forms.IntegerField(
        label="Daily cap in tokens", help_text="For a model with no known price. 0 is no cap.", min_value=0
    )

    def __init__(self, data: Any, config: Config, *, editable: bool) -> None:
        super().__init__(data, initial=config.model_dump(), label_suffix="")
        sources = configuration.sources()
        self.rows = [(field, source_of(field.name, sources)) for field in self]
        for field, source in self.rows:
            field.field.disabled = not editable or source not in ("default", configuration.PAGE)

    @property
    def facts(self) -> dict[str, object]:
        return {f"“{field.label}”": _in_words(field.initial) for field in self}


def _in_words(value: object) -> object:
    return yesno(value, "on,off") if isinstance(value, bool) else value


@require_http_methods(["GET", "HEAD", "POST"])
def settings_page(request: Request) -> HttpResponse:
    config = configuration.current()
    form = SettingsForm(None, config, editable=request.user.is_admin)
    if request.method == "POST":
        require_role(request, Role.ADMIN)
        try:
            with transaction.atomic():
                Library.lock()
                form = SettingsForm(request.POST, configuration.current(), editable=True)
                require_as_shown(request, form.facts)
                if form.is_valid():
                    return _save(request, form)
        except Refused as refusal:
            return refused(request, refusal, "settings")
    sources = configuration.sources()
    context = {
        "form": form,
        "home": settings.HOME,
        "others": [
            (name, _shown(name, getattr(config, name)), source_of(name, sources))
            for name in Config.model_fields
            if name not in form.fields
        ],
    }
    return render(request, "settings/general.html", context, status=422 if form.is_bound else 200)


def _save(request: Request, form: SettingsForm) -> HttpResponse:
    changed = {name: form.cleaned_data[name] for name in form.changed_data}
    configuration.change(changed, by=request.user)
    messages.success(request, "Settings saved." if changed else "No change.")
    return redirect("settings")


def _shown(name: str, value: Any) -> str:
    if not value:
        return ""
    if not Config.model_fields[name].repr:
        return "set, and not shown"
    return ", ".join(map(str, value)) if isinstance(value, list | dict) else str(value)
