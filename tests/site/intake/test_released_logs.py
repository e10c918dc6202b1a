"""Release 0.1.0 wrote released_hashes.json, given the request "Do the task". Never change that file."""

import json
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from experiences.models import ErasedSession, Run, Session
from experiences.readers import read_path
from experiences.readers.jsontext import row_hash
from experiences.readers.released import pairing
from experiences.services.intake import copies, erasing, ingest, tombstones
from tests.readers.samples import write

GOLDEN = json.loads((Path(__file__).parents[2] / "readers/released_hashes.json").read_text("utf-8"))
GIVEN = ingest.Delivery(request="Do the task")


def lay_out(name, folder):
    write(folder, {path: text.encode() for path, text in GOLDEN[name]["files"].items()})
    return folder


def upgrade():
    migration = import_module("experiences.migrations.0012_released_hashes")
    migration.forwards(apps, SimpleNamespace(connection=connection))


def store_as_released(name):
    for run in GOLDEN[name]["runs"]:
        rows = run["hashes"].split()
        Session.objects.create(
            **{key: run[key] for key in ("name", "request", "format")},
            digest=copies.digest_of(rows),
            row_hashes=rows,
            step_count=run["steps"],
            run=Run.objects.create(),
        )
    upgrade()


def test_every_log_has_its_released_hashes(tmp_path):
    for name, golden in GOLDEN.items():
        records = read_path(lay_out(name, tmp_path / name), request=GIVEN.request)
        found = {
            " ".join(each[:16] for each in run.row_hashes): run.request
            for record in records
            for run in record.released_runs()
        }
        for run in golden["runs"]:
            was_given = run["request"] == GIVEN.request
            assert found[run["hashes"][17 * was_given :]] == ("" if was_given else run["request"]), name


@pytest.mark.parametrize("is_erased", [False, True])
def test_what_it_imported_or_erased_adds_nothing(is_erased, tmp_path):
    for name in GOLDEN:
        store_as_released(name)
    scored = Session.objects.filter(name__in=["trial", "t1"])
    scored.update(outcome="success", outcome_source="checker")
    if is_erased:
        for session in Session.objects.all():
            marks = tombstones._prefix_hashes("", session.row_hashes)
            ErasedSession.objects.bulk_create(map(ErasedSession, marks), ignore_conflicts=True)
            session.delete()
        upgrade()
    report = ingest.import_paths([lay_out(name, tmp_path / name) for name in GOLDEN], GIVEN)
    assert report.unchanged and not (report.imported or report.updated or report.failed)


def test_a_request_that_had_to_be_given_then_is_not_needed_now(tmp_path):
    store_as_released("osworld-reset")
    report = ingest.import_paths([lay_out("osworld-reset", tmp_path / "logs")], ingest.Delivery())
    assert str(report) == "0 imported, 0 updated, 1 unchanged, 0 failed"


def test_the_request_that_is_found_now_is_tried_as_the_one_given_to_an_erased_log(tmp_path):
    (record,) = read_path(logs := lay_out("osworld-reset", tmp_path / "logs"))
    (run,) = GOLDEN["osworld-reset"]["runs"]
    rows = [row_hash({"request": record.request})[:16], *run["hashes"].split()[1:]]
    ErasedSession.objects.bulk_create(map(ErasedSession, tombstones._prefix_hashes("", rows)))
    upgrade()
    assert (
        str(ingest.import_paths([logs], ingest.Delivery())) == "0 imported, 0 updated, 1 unchanged, 0 failed"
    )


@pytest.mark.parametrize("name", ["cc-clear.jsonl", "resumed.jsonl"])
def test_a_log_that_has_grown_since_updates_its_session(name, tmp_path):
    store_as_released("cc-clear")
    old = lay_out("cc-clear", tmp_path / "logs") / "cc-clear.jsonl"
    rows = [json.loads(line) for line in old.read_text("utf-8").splitlines()]
    call = {"type": "tool_use", "id": "t_9", "name": "Bash", "input": {"command": "wc -w notes.txt"}}
    message = {"id": "msg_9", "role": "assistant", "content": [call]}
    rows.append(
        rows[-1] | {"uuid": "9", "parentUuid": rows[-1]["uuid"], "type": "assistant", "message": message}
    )
    (tmp_path / name).write_text("\n".join(map(json.dumps, rows)), "utf-8")

    assert len(ingest.import_paths([tmp_path / name], ingest.Delivery()).updated) == 1
    assert len(ingest.import_paths([old], ingest.Delivery()).unchanged) == 1
    session = Session.objects.get()
    assert (session.request, session.step_count) == ("Count the lines in notes.txt", 2)


def test_a_score_that_came_since_updates_its_session(tmp_path):
    store_as_released("osworld")
    assert ingest.import_paths([lay_out("osworld", tmp_path / "logs")], ingest.Delivery()).updated
    assert Session.objects.values_list("outcome", "outcome_source").get() == ("failure", "checker")


def test_erasing_it_after_the_upgrade_keeps_it_out(tmp_path, admin):
    store_as_released("cc-clear")
    erasing.erase(Session.objects.get(), by=admin)
    assert not ingest.import_paths([lay_out("cc-clear", tmp_path / "logs")], ingest.Delivery()).imported


def test_a_new_installation_reads_each_log_once(tmp_path, monkeypatch, admin):
    monkeypatch.setattr(pairing, "runs_in", lambda *_: pytest.fail("The log was read twice."))
    assert ingest.import_paths([lay_out("cc-clear", tmp_path / "first")], GIVEN).imported
    erasing.erase(Session.objects.get(), by=admin)
    assert ingest.import_paths([lay_out("anthropic", tmp_path / "second")], GIVEN).imported
