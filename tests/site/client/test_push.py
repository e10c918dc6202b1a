import shutil
from types import SimpleNamespace

import pytest
from experience_client import Client, ClientError, ServerError, files, outbox
from experience_client.cli import main
from experience_client.push import push

from experiences.models import Session
from tests.ufo_logs import write_run


def test_only_new_and_changed_runs_are_sent(api, tmp_path, monkeypatch):
    folder = write_run(tmp_path / "logs" / "batch" / "一")
    whole = (folder / "response.log").read_bytes()
    (folder / "response.log").write_bytes(b"".join(whole.splitlines(keepends=True)[:2]) + b'{"Step": 2, "Ag')
    assert push(api, tmp_path / "logs", quiet_seconds=1000)
    assert not Session.objects.exists()
    assert push(api, tmp_path / "logs")
    assert Session.objects.get().step_count == 1

    (folder / "response.log").write_bytes(whole)
    assert push(api, tmp_path / "logs")
    assert Session.objects.get().step_count == 2

    monkeypatch.setattr(api, "upload", lambda *args, **kwargs: pytest.fail("sent again"))
    assert push(api, tmp_path / "logs")


def test_runs_are_spooled_while_the_server_is_down(api, agent, closed_url, tmp_path):
    folder = write_run(tmp_path / "logs" / "task")
    for _ in range(2):
        with pytest.raises(ClientError, match=r"cannot be reached.*Runs waiting in .*: 1\."):
            push(Client(closed_url, agent.secret), tmp_path / "logs")
    shutil.rmtree(folder)

    assert push(api, tmp_path / "logs")
    assert Session.objects.get().warnings == []
    assert list(outbox.folder().iterdir()) == []


def test_a_refused_run_is_kept_and_holds_up_no_other(api, tmp_path, capsys):
    (write_run(tmp_path / "logs" / "a") / "response.log").write_text("not a log", "utf-8")
    write_run(tmp_path / "logs" / "b")

    assert main(["push", "logs"]) == 1
    assert "holds no whole UFO row" in capsys.readouterr().err
    assert Session.objects.get().name == "b"
    assert len(list((files.home() / "refused").iterdir())) == 1


def test_a_run_that_meets_a_server_error_is_tried_again(api, tmp_path, monkeypatch):
    write_run(tmp_path / "logs" / "a", request="First")
    write_run(tmp_path / "logs" / "b", request="Second")
    upload = api.upload

    def fail_once(*args, **kwargs):
        monkeypatch.setattr(api, "upload", upload)
        raise ServerError("Broken", 500)

    monkeypatch.setattr(api, "upload", fail_once)
    assert not push(api, tmp_path / "logs")
    assert Session.objects.get().request == "Second"
    assert push(api, tmp_path / "logs")
    assert Session.objects.count() == 2


def test_watch_outlasts_a_problem_and_tells_it_once(api, tmp_path, monkeypatch, capsys):
    def stop():
        raise KeyboardInterrupt

    pauses = iter([lambda: None, lambda: write_run(tmp_path / "logs" / "task"), stop])
    monkeypatch.setattr("experience_client.cli.QUIET_SECONDS", 0)
    monkeypatch.setattr("experience_client.cli.time", SimpleNamespace(sleep=lambda seconds: next(pauses)()))

    assert main(["push", "logs", "--watch"]) == 130
    assert capsys.readouterr().err.count("is not a folder") == 1
    assert Session.objects.count() == 1
