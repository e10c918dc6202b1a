"""The filters of each list, as its URL gives them."""

from collections.abc import Callable
from datetime import date
from typing import Any

from django import forms
from django.http import HttpRequest
from django.utils.choices import CallableChoiceIterator

from experiences.models import AgentKey, Application, Event, User
from experiences.services.operations import activity_search
from experiences.views.common import number

Options = list[tuple[str, str]]


class Filters(forms.Form):
    """A filter whose value cannot be read is ignored, and the others still apply."""

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request.GET, auto_id=False)
        for field in self.fields.values():
            field.required = False
        self.full_clean()
        self.chosen: dict[str, Any] = dict.fromkeys(self.fields) | self.cleaned_data


class Number(forms.IntegerField):
    """Digits only, and no more of them than a database takes as an id."""

    widget = forms.HiddenInput

    def to_python(self, value: Any) -> int | None:
        return number(value) or None


class IsoDate(forms.DateField):
    widget = forms.DateInput({"type": "date"})
    input_formats = ["%Y-%m-%d"]

    def strptime(self, value: str, format: str) -> date:
        return date.fromisoformat(value)  # This also reads 20260131 and 2026-W05-6.


class _Menu(forms.Select):
    def use_required_attribute(self, initial: Any) -> bool:
        return False  # Django would run the options' query a second time to decide this.


def _menu(label: str, anything: str, options: Callable[[], Options]) -> forms.CharField:
    """Not a ChoiceField, since a URL may hold a value that the menu lacks, such as EXCEL.EXE for excel."""
    choices = CallableChoiceIterator(lambda: [("", anything), *options()])
    return forms.CharField(widget=_Menu({"aria-label": label}, choices))


def _search_box(label: str, **attrs: Any) -> forms.CharField:
    return forms.CharField(widget=forms.SearchInput({"placeholder": label, "aria-label": label} | attrs))


def _application_menu() -> forms.CharField:
    return _menu(
        "Application", "Any application", lambda: list(Application.objects.values_list("key", "name"))
    )


def _people() -> Options:
    return [(name, name) for name in User.objects.order_by("username").values_list("username", flat=True)]


def _keys() -> Options:
    names = AgentKey.objects.order_by("name").values_list("name", flat=True).distinct()
    return [(name, name) for name in names]


def _verbs() -> Options:
    return [(verb.value, verb.label[0].upper() + verb.label[1:]) for verb in Event.Verb]


class LibraryFilters(Filters):
    q = _search_box("Search requests, plans and tips")
    app = _application_menu()
    kind = _menu("Kind", "Any kind", lambda: [("procedure", "Procedures"), ("pitfall", "Pitfalls")])
    state = forms.CharField(widget=forms.HiddenInput)

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        # Links to All were released with an empty state.
        self.chosen["state"] = (self.chosen["state"] or "all") if "state" in request.GET else "approved"
        self.data = request.GET.dict() | {"state": self.chosen["state"]}


class SessionFilters(Filters):
    q = _search_box("Filter by request or folder name")
    app = _application_menu()
    show = _menu(
        "Saving",
        "Saved or not",
        lambda: [("waiting", "Waiting for Save"), ("declined", "Not saved"), ("failed", "Summary failed")],
    )
    outcome = forms.CharField(widget=forms.HiddenInput)


class RunFilters(Filters):
    q = _search_box("Filter by request or run_id")
    key = _menu("Machine", "Any machine", _keys)
    session = _menu(
        "Session", "Session or not", lambda: [("yes", "With a session"), ("no", "With no session")]
    )
    outcome = forms.CharField(widget=forms.HiddenInput)
    trial = Number()


class ActivityFilters(Filters):
    q = _search_box("Filter by any word")
    actor = _menu("Who", "Anyone", _people)
    verb = _menu("What", "Anything", _verbs)
    since = IsoDate()
    experience = Number()

    @property
    def query(self) -> activity_search.Query:
        chosen = dict(self.chosen)
        return activity_search.Query(text=chosen.pop("q"), **chosen)


class FoldedFilters(Filters):
    into = Number()


class SuspendFilters(Filters):
    app = _application_menu()
    key = _menu("Contributing key", "From any key", _keys)
    approver = _menu("Approver", "Approved by anyone", _people)


class TryFilters(Filters):
    q = _search_box("Request", placeholder="What should the agent do?", required=True)
    app = _application_menu()
    top_k = Number()

    def __init__(self, request: HttpRequest) -> None:
        super().__init__(request)
        self.fields["q"].widget.attrs["autofocus"] = not self.chosen["q"]
