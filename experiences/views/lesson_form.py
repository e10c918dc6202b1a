"""The editable text of an experience, and the way back from what was typed to a `Lesson`."""

import json
import re
from itertools import zip_longest
from typing import Any

from django import forms
from django.core.exceptions import BadRequest
from django.http import QueryDict
from pydantic import TypeAdapter

from experiences.lesson import FirstStep, Lesson, Tip
from experiences.textfiles import storable
from experiences.views.common import number

_TEXTS = TypeAdapter(list[str])


def _text(label: str, *, required: bool = False) -> forms.CharField:
    return forms.CharField(label=label, required=required, widget=forms.Textarea({"rows": 1, "cols": None}))


class LessonForm(forms.Form):
    request = _text("Request", required=True)
    kind = forms.ChoiceField(
        choices=[("procedure", "Procedure: how to do it"), ("pitfall", "Pitfall: what went wrong")]
    )
    applications = forms.CharField(required=False)
    observation = _text("Observation")
    thought = _text("Thought")
    control_text = _text("Control")
    control_label = _text("Control label")
    function = _text("Function")
    status = _text("Status")
    args = _text("Arguments (JSON)")
    comment = _text("Comment")

    def __init__(self, shown: Lesson, data: QueryDict | None = None) -> None:
        initial = shown.first_step.model_dump() | {
            "request": shown.request,
            "kind": shown.kind,
            "applications": ", ".join(shown.applications),
            "args": json.dumps(shown.first_step.args, ensure_ascii=False),
        }
        super().__init__(data, initial=initial, label_suffix="", use_required_attribute=False)
        self.shown = shown
        # The lists have no fields of their own: their rows are added, moved and deleted in the browser.
        self.plan, self.wordings, self.tips = shown.plan, shown.wordings, shown.tips
        if data is not None:
            self.plan, self.wordings = [*data.getlist("plan"), *_plan_rest(data)], data.getlist("wording")
            rows = zip_longest(data.getlist("tip"), data.getlist("tip_step"), fillvalue="")
            self.tips = [Tip(text=text, step=number(step) or None) for text, step in rows]

    def clean_applications(self) -> list[str]:
        if "applications" not in self.changed_data:
            return self.shown.applications  # A name may itself hold a comma.
        return re.split("[,，;；]", self.cleaned_data["applications"])

    def clean_args(self) -> dict[str, Any]:
        try:
            args = storable(json.loads(self.cleaned_data["args"] or "{}"))
        except (ValueError, RecursionError) as error:
            raise forms.ValidationError(f"This is not JSON: {error}.") from None
        if not isinstance(args, dict):
            raise forms.ValidationError('Write the arguments as an object, such as {"text": "hello"}.')
        return args

    @property
    def problems(self) -> str:
        named = [f"{field.label}: {field.errors[0]}" for field in self if field.errors]
        return " ".join(["Nothing was saved.", *named]) if named else ""

    @property
    def is_edited(self) -> bool:
        return self.is_bound and (not self.is_valid() or self.lesson != self.shown)

    @property
    def first_step_fields(self) -> list[forms.BoundField]:
        return [field for field in self if field.name in FirstStep.model_fields]

    @property
    def lesson(self) -> Lesson:
        typed = self.cleaned_data
        return Lesson(
            request=typed["request"],
            kind=typed["kind"],
            applications=typed["applications"],
            first_step=FirstStep(**{name: typed[name] for name in FirstStep.model_fields}),
            wordings=self.wordings,
            plan=self.plan,
            tips=self.tips,
        )


def _plan_rest(data: QueryDict) -> list[str]:
    """The end of a long plan, which the browser sends in one piece unless it has made rows of it."""
    try:
        return _TEXTS.validate_json(data.get("plan_rest", "[]"))
    except ValueError:
        raise BadRequest("plan_rest is not a list of texts.") from None
