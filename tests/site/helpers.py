import io
import json
import uuid
import zipfile

from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.test import Client

from experiences.lesson import Blank, FirstStep, Lesson, Tip
from experiences.models import Revision, Session
from experiences.services import accounts
from experiences.services.desk import changes, drafting, review
from experiences.services.intake import ingest
from experiences.views.lesson_form import LessonForm

PASSWORD = "correct horse battery"


class Agent:
    def __init__(self, name):
        self.key, self.secret = accounts.add_key(name)
        self.http = Client(headers={"Authorization": f"Bearer {self.secret}"})

    def post(self, route, **body):
        return self.http.post(f"/api/v1/{route}", body, content_type="application/json")

    def retrieve(self, request, **options):
        response = self.post("retrieve", request=request, **options)
        assert response.status_code == 200, response.content
        return response.json()["experiences"]

    def upload(self, folder, **fields):
        file = SimpleUploadedFile("logs.zip", zipped(folder))
        return self.http.post("/api/v1/sessions", {"file": file, **fields})


def zipped(folder):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path in sorted(folder.rglob("*")):
            archive.write(path, path.relative_to(folder.parent))
    return buffer.getvalue()


def lesson(request="Freeze the top row", app="EXCEL.EXE", tips=("Scroll to the top first.",), **fields):
    defaults = {
        "plan": ["Click 'View'", "Click 'Freeze Panes'"],
        "first_step": FirstStep(function="click_input", control_text="View", args={"button": "left"}),
    }
    return Lesson(request=request, applications=[app], tips=[Tip(text=t) for t in tips], **defaults | fields)


def with_blanks(**changes):
    """Arguments for `lesson`, `draft` or `approved`."""
    return {
        "request": 'Replace every "{old text}" with "{new text}"',
        "app": "Notepad.exe",
        "plan": ["Type '{old text}' into 'Find'", "Type '{new text}' into 'With'", "Click 'Replace all'"],
        "first_step": FirstStep(function="set_edit_text", control_text="Find", args={"text": "{old text}"}),
        "blanks": [Blank(name="old text", example="Room 2"), Blank(name="new text", example="Room 5")],
    } | changes


def draft(*args, **kwargs):
    return changes.create(lesson(*args, **kwargs), changes.Authorship(Revision.Origin.BUILTIN))


def approved(by, *args, **kwargs):
    item = draft(*args, **kwargs)
    return review.approve(item, by=by, seen=item.version)


def import_folder(folder, **delivery):
    return ingest.import_paths([folder], ingest.Delivery(**delivery))


def taught(
    agent, request="Freeze the top row", controls=("View", "Freeze Panes"), outcome="success", **fields
):
    """Send a run of clicks, in which one on a control that starts with ! fails, and summarise it."""
    steps = [
        {"action": "click", "control": c.lstrip("!"), "error": "Disabled" * (c[0] == "!")} for c in controls
    ]
    body = {"app": "excel", "run_id": uuid.uuid4().hex, "save": True} | fields
    report = agent.post("sessions", request=request, steps=steps, outcome=outcome, **body).json()
    summarise_all()
    return Session.objects.get(pk=(report["imported"] + report["updated"])[0]["id"])


def summarise_all():
    while drafting.summarise_next():
        pass


def form_data(item, **changes):
    """What a browser posts from the page of `item`."""
    shown = item.current.lesson
    form = LessonForm(shown)
    data = form.initial | {
        "blanks_shown": "yes",
        "version": item.version,
        "revision": item.current.number,
        "plan": shown.plan,
        "wording": shown.wordings,
        "tip": shown.tip_texts,
        "tip_step": [tip.step or "" for tip in shown.tips],
    }
    for row in form.blanks:
        for name, value in row.fields:
            data.setdefault(name, []).append(value)
    return data | changes


def command(*args):
    output = io.StringIO()
    call_command(*map(str, args), stdout=output)
    return json.loads(output.getvalue()) if "--json" in args else output.getvalue()
