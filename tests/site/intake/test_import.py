import base64
import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command

from experiences.models import Episode, Screenshot, Session, Step
from tests import ufo_logs
from tests.site.helpers import Agent, command, import_folder, zipped
from tests.ufo_logs import Subtask, png, write_run

TWO_APPS = [Subtask("Add up the column", "EXCEL.EXE"), Subtask("Paste the total", "WINWORD.EXE")]
PLAIN = {"request": "Open a file", "app": "notepad", "steps": [{"action": "click", "control": "File"}]}


def keep_rows(folder, count):
    log = folder / "response.log"
    whole = log.read_bytes()
    log.write_bytes(b"".join(whole.splitlines(keepends=True)[:count]))
    return lambda: log.write_bytes(whole)


def test_the_command_reports_sessions_and_episodes(tmp_path):
    write_run(tmp_path / "logs" / "report", subtasks=TWO_APPS)
    (session,) = command("import_sessions", tmp_path / "logs", "--json")["imported"]
    assert session["request"] == ufo_logs.REQUEST
    assert (session["applications"], session["outcome"]) == (["EXCEL.EXE", "WINWORD.EXE"], "success")
    assert session["episodes"] == [
        {"request": "Add up the column", "steps": 2},
        {"request": "Paste the total", "steps": 2},
    ]


def test_one_bad_folder_is_named_and_the_rest_arrive(tmp_path, capsys):
    write_run(tmp_path / "logs" / "good")
    (write_run(tmp_path / "logs" / "bad") / "response.log").write_text("not a log")
    with pytest.raises(CommandError, match="bad"):
        call_command("import_sessions", str(tmp_path / "logs"), "--json")
    report = json.loads(capsys.readouterr().out)
    assert (len(report["imported"]), len(report["failed"])) == (1, 1)


def test_importing_again_adds_nothing_however_it_arrives(tmp_path, agent):
    folder = write_run(tmp_path / "task")
    import_folder(folder)
    assert import_folder(folder).unchanged == [str(folder)]
    assert len(agent.upload(folder).json()["unchanged"]) == 1
    assert (Session.objects.count(), Step.objects.count()) == (1, 2)


def test_a_grown_log_updates_its_session_and_an_older_copy_does_not_shrink_it(tmp_path):
    folder = write_run(tmp_path / "task", subtasks=TWO_APPS, verdict=None)
    grow = keep_rows(folder, 2)
    first = import_folder(folder).imported[0]
    grow()
    assert [s["id"] for s in import_folder(folder).updated] == [first["id"]]
    keep_rows(folder, 2)
    assert import_folder(folder).unchanged
    assert [e.steps.count() for e in Session.objects.get().episodes.all()] == [2, 2]


def test_only_the_same_sender_can_grow_a_session(tmp_path, agent):
    folder = write_run(tmp_path / "task", verdict=None)
    grow = keep_rows(folder, 2)
    agent.upload(folder)
    grow()
    assert len(Agent("machine-2").upload(folder).json()["imported"]) == 1


def test_a_late_verdict_updates_the_session_and_has_it_summarised(tmp_path):
    import_folder(write_run(tmp_path / "task", verdict=None))
    assert Episode.objects.get().state == "unsaved"
    assert import_folder(write_run(tmp_path / "task")).updated[0]["outcome"] == "success"
    assert Episode.objects.get().state == "waiting"


def test_late_screenshots_fill_gaps_and_a_second_run_replaces_none(tmp_path):
    folder = write_run(tmp_path / "task", screenshots=False)
    import_folder(folder)
    assert import_folder(write_run(folder)).updated
    report = import_folder(write_run(folder, request="Something else", append=True))
    assert (len(report.imported), len(report.unchanged)) == (1, 1)
    first_step = Step.objects.filter(episode__session__request=ufo_logs.REQUEST).first()
    assert first_step.screenshot.read() == png(ufo_logs.REQUEST + "action_step1.png")


def test_a_damaged_screenshot_costs_a_warning_not_the_session(tmp_path):
    folder = write_run(tmp_path / "task")
    (folder / "action_step1.png").write_bytes(b"<script>")
    assert "action_step1.png" in import_folder(folder).imported[0]["warnings"][0]
    assert [step.screenshot is None for step in Step.objects.all()] == [True, False]


def test_equal_screenshots_are_stored_once_and_served_with_thumbnails(agent, desk, home):
    step = {"action": "click", "screenshot": base64.b64encode(png(size=(900, 600))).decode()}
    agent.post("sessions", request="Click twice", steps=[step, step])
    assert len(list(home.glob("files/screenshots/*/*"))) == 1
    url = f"/screenshots/{Screenshot.objects.get().pk}/"
    assert b"".join(desk.get(url).streaming_content) == png(size=(900, 600))
    assert desk.get(f"{url}thumbnail/")["Content-Type"] == "image/jpeg"


def test_the_original_log_can_be_downloaded(tmp_path, desk):
    folder = write_run(tmp_path / "task")
    import_folder(folder)
    log = Session.objects.get().originals.get(name="response.log")
    assert desk.get(f"/originals/{log.pk}/").text == (folder / "response.log").read_text()


def test_two_run_ids_are_two_sessions(agent):
    for run_id in ("one", "two", "one"):
        agent.post("sessions", **PLAIN, run_id=run_id)
    assert sorted(Session.objects.values_list("run__name", flat=True)) == ["one", "two"]


def test_plain_sessions_grow_only_within_a_run(agent):
    longer = PLAIN | {"steps": [*PLAIN["steps"], {"action": "click", "control": "Open"}]}
    agent.post("sessions", **PLAIN)
    assert agent.post("sessions", **longer).json()["imported"]
    agent.post("sessions", **PLAIN | {"request": "Other"}, run_id="r")
    assert agent.post("sessions", **longer | {"request": "Other"}, run_id="r").json()["updated"]


@pytest.mark.parametrize(
    ("body", "cause"),
    [(b'{"request": "x"}', "steps"), (b"{", "JSON"), (b"[]", "plain JSON"), (b"", "request body")],
)
def test_a_bad_body_is_refused_with_its_cause(agent, body, cause):
    response = agent.http.generic("POST", "/api/v1/sessions", body, content_type="application/json")
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_a_form_names_its_mistake(agent, tmp_path):
    assert "'file'" in agent.http.post("/api/v1/sessions", {"save": "true"}).json()["detail"]
    assert "save" in agent.upload(write_run(tmp_path / "task"), save="perhaps").json()["detail"]


def test_an_upload_over_the_limit_is_refused_by_name(agent, configure):
    configure(EXPERIENCE_MAX_UPLOAD_MB=1)
    response = agent.post("sessions", **PLAIN, padding="x" * 2**20)
    assert response.status_code == 413
    assert "EXPERIENCE_MAX_UPLOAD_MB" in response.json()["detail"]


def test_the_upload_page_records_who_sent_it(desk, reviewer, tmp_path):
    file = SimpleUploadedFile("日志.zip", zipped(write_run(tmp_path / "任务", verdict="no")))
    assert desk.post("/sessions/import/", {"file": file, "save": "on"}).json()["imported"]
    session = Session.objects.get()
    assert (session.uploaded_by, session.name, session.save_answer) == (reviewer, "任务", True)


def test_the_same_steps_with_another_ending_are_another_attempt(agent):
    for outcome in ("success", "failure", "success", "failure"):
        agent.post("sessions", **PLAIN, outcome=outcome)
    assert sorted(Session.objects.values_list("outcome", flat=True)) == ["failure", "success"]


def test_a_run_id_belongs_to_the_last_run_of_a_reused_folder(agent, tmp_path):
    folder = write_run(write_run(tmp_path / "task"), request="Second", append=True)
    agent.upload(folder, run_id="r")
    assert list(Session.objects.order_by("pk").values_list("run__name", flat=True)) == ["", "r"]
