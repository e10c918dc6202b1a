"""A person names the encoding. Windows-1251 is never guessed, so only the name can make it right."""

import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from experiences.models import Experience, Session
from experiences.services.intake import files
from tests.site.helpers import command, zipped
from tests.ufo_logs import write_run

REQUEST = "Напечатать протокол"
PLAIN = json.dumps({"request": REQUEST, "steps": [{"action": "click"}]}, ensure_ascii=False).encode("cp1251")
STORES = {
    "experience.yaml": f"example0:\n  request: {REQUEST}\n  Tips: Save first.\n".encode("cp1251"),
    "library.jsonl": f'{{"request": "{REQUEST}", "plan": ["Print"]}}\n'.encode("cp1251"),
}


@pytest.fixture
def run(tmp_path):
    log = write_run(tmp_path / "logs" / "task", "C", request=REQUEST) / "response.log"
    rows = [json.loads(line) for line in log.read_bytes().splitlines()]
    log.write_bytes("\n".join(json.dumps(row, ensure_ascii=False) for row in rows).encode("cp1251"))
    for other in ("request.log", "evaluation.log"):
        log.with_name(other).unlink()
    return log.parent


def test_the_command_reads_a_tree_in_the_named_encoding(run):
    command("import_sessions", run.parent, "--encoding", "Windows-1251")
    session = Session.objects.get()
    assert session.request == REQUEST
    assert REQUEST in files.read_original(session.originals.get()).decode()


def test_the_api_and_the_page_read_the_named_encoding(run, agent, desk):
    assert agent.upload(run, encoding="cp1251").json()["imported"][0]["request"] == REQUEST
    form = {"file": SimpleUploadedFile("logs.zip", zipped(run)), "encoding": "cp1251"}
    assert desk.post("/sessions/import/", form).json()["unchanged"]
    sent = agent.http.post("/api/v1/sessions?encoding=cp1251", PLAIN, content_type="application/json")
    assert sent.json()["imported"][0]["request"] == REQUEST


@pytest.mark.parametrize(("name", "said"), [("klingon", "not a known encoding"), ("utf-8", "not in utf-8")])
def test_a_wrong_name_is_refused_everywhere(name, said, run, agent, desk, tmp_path):
    messages = [{"role": "user", "content": REQUEST}, {"role": "assistant", "tool_calls": []}]
    (tmp_path / "chat.json").write_bytes(json.dumps(messages, ensure_ascii=False).encode("cp1251"))
    (tmp_path / "plain.json").write_bytes(PLAIN)
    for path in (run, tmp_path / "chat.json", tmp_path / "plain.json"):
        with pytest.raises(CommandError, match=said):
            command("import_sessions", path, "--encoding", name)
    for response in (
        agent.upload(run, encoding=name),
        agent.http.post(f"/api/v1/sessions?encoding={name}", PLAIN, content_type="application/json"),
    ):
        assert response.status_code == 422 and said in response.json()["detail"]
    form = {"file": SimpleUploadedFile("a.json", PLAIN), "encoding": name}
    assert said in desk.post("/sessions/import/", form).text
    for file, content in STORES.items():
        (tmp_path / file).write_bytes(content)
        with pytest.raises(CommandError, match=said):
            command("import_experiences", tmp_path / file, "--encoding", name)
        form = {"file": SimpleUploadedFile(file, content), "encoding": name}
        assert said in desk.post("/library/import/", form).text
    assert not Session.objects.exists() and not Experience.objects.exists()


@pytest.mark.parametrize("name", STORES)
def test_experiences_are_read_in_the_named_encoding(name, desk, tmp_path):
    desk.post("/library/import/", {"file": SimpleUploadedFile(name, STORES[name]), "encoding": "cp1251"})
    assert Experience.objects.get().current.lesson.request == REQUEST
    (tmp_path / name).write_bytes(STORES[name])
    assert command("import_experiences", tmp_path / name, "--encoding", "cp1251", "--json")["unchanged"]
