"""Erasing a run keeps its copies out, and takes nothing from other runs."""

import pytest

from experiences.models import ErasedSession, ModelCall, Session
from experiences.services import configuration, model_access
from experiences.services.intake import erasing, tombstones
from experiences.summarizing import Usage
from tests.site.helpers import Agent, import_folder
from tests.ufo_logs import write_run

SHORTER, SAME, LONGER = ["View"], ["View", "Freeze"], ["View", "Freeze", "Save"]


def send(agent, controls, run_id):
    steps = [{"action": "click", "control": control} for control in controls]
    return agent.post("sessions", request="Freeze it", steps=steps, run_id=run_id, save=False).json()


@pytest.mark.parametrize("controls", [SHORTER, SAME, LONGER], ids=["shorter", "same", "longer"])
@pytest.mark.parametrize(
    ("is_same_key", "run_id", "is_taken"),
    [(True, "r1", False), (True, "r2", True), (False, "r1", True), (False, "r2", True), (False, "", True)],
)
def test_only_the_erased_run_is_kept_out(agent, admin, controls, is_same_key, run_id, is_taken):
    send(agent, SAME, "r1")
    erasing.erase(Session.objects.get(), by=admin)
    answer = send(agent if is_same_key else Agent("machine-2"), controls, run_id)
    assert (len(answer["imported"]), Session.objects.count()) == (is_taken, is_taken)


@pytest.mark.parametrize(("controls", "is_taken"), [(SHORTER, True), (SAME, False), (LONGER, True)])
def test_with_no_run_id_or_folder_only_a_whole_copy_is_kept_out(agent, admin, controls, is_taken):
    send(agent, SAME, "")
    erasing.erase(Session.objects.get(), by=admin)
    assert len(send(agent, controls, "")["imported"]) == is_taken


def test_a_later_run_in_the_same_folder_is_taken(agent, admin, tmp_path):
    folder = write_run(tmp_path / "task")
    agent.upload(folder, run_id="r1")
    erasing.erase(Session.objects.get(), by=admin)
    assert not agent.upload(folder).json()["imported"]
    assert not import_folder(folder).imported
    assert agent.upload(folder, run_id="r2").json()["imported"]


def test_a_folder_that_a_person_imported_stays_erased_when_its_machine_sends_it(agent, admin, tmp_path):
    folder = write_run(tmp_path / "task")
    import_folder(folder)
    erasing.erase(Session.objects.get(), by=admin)
    assert not agent.upload(folder, run_id="r1").json()["imported"]


def test_what_the_first_release_erased_stays_erased():
    rows = ["a", "b", "c"]
    marks = [*tombstones._prefix_hashes("", rows), list(tombstones._prefix_hashes("1 run r1\n", rows))[-1]]
    ErasedSession.objects.bulk_create(map(ErasedSession, marks))
    assert tombstones.covers(rows, 1, "r1", "") and tombstones.covers([*rows, "d"], 1, "r1", "")
    assert tombstones.covers(rows[:2], 1, "", "task")
    assert not tombstones.covers(rows[:2], 2, "r2", "")


def test_a_call_is_still_counted_when_its_session_is_erased_meanwhile(agent, admin, configure, monkeypatch):
    configure(APP_AGENT={"API_BASE": "http://127.0.0.1:9/v1", "API_MODEL": "made-up", "API_KEY": "none"})
    monkeypatch.setattr(model_access, "ModelClient", lambda *args, on_call, **options: on_call)
    send(agent, SAME, "r1")
    session = Session.objects.get()
    on_call = model_access.client(configuration.current(), session.episodes.get())
    erasing.erase(session, by=admin)
    on_call(Usage(model="made-up", input_tokens=900, output_tokens=100, cost=0.25))
    assert list(ModelCall.objects.values_list("episode", "cost")) == [(None, 0.25)]
