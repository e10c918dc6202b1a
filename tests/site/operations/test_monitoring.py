import io
import json
import logging
import shutil
from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.core.files.storage import default_storage
from django.core.management import CommandError, call_command
from django.db import InterfaceError, OperationalError, connection
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from experiences.lib import logs
from experiences.models import Decision, Episode, Library, Screenshot
from experiences.services import accounts, configuration, worker
from experiences.services.operations import doctor, health
from experiences.services.retrieval import approved_index, ufo_store
from tests.fake_model import FakeModel, Scripted
from tests.site.helpers import approved, command, draft, import_folder
from tests.ufo_logs import write_run

GB = 1024**3


@pytest.fixture(autouse=True)
def disk(monkeypatch):
    disk = SimpleNamespace(total=500 * GB, free=100 * GB)
    monkeypatch.setattr(shutil, "disk_usage", lambda path: disk)
    return disk


def ago(**time):
    return timezone.now() - timedelta(**time)


def database_down(error=OperationalError):
    def fail(*query):
        raise error("connection to postgres://eb:hunter2-long@db/eb failed")

    return connection.execute_wrapper(fail)


def test_pages_warn_while_the_worker_is_silent(desk):
    worker.jobs()["heartbeat"]()
    assert "worker is not running" not in desk.get("/library/").text
    Library.objects.update(worker_seen_at=ago(seconds=61))
    assert "worker is not running" in desk.get("/library/").text
    assert desk.get("/healthz").status_code == 200


def test_a_worker_that_never_ran_is_missed_once_work_waits(tmp_path):
    import_folder(write_run(tmp_path / "task"), save=True)
    assert not health.pulse().worker_is_down
    Episode.objects.update(run_after=ago(minutes=2))
    assert health.pulse().worker_is_down


def test_pages_warn_while_the_index_lags(desk, reviewer, embedder):
    def warns():
        return "index is behind" in desk.get("/library/").text

    for request in ("Freeze the top row", "Print it"):
        approved(reviewer, request)
        assert not warns()
        Decision.objects.update(created_at=ago(minutes=6))
        assert warns()
        approved_index.sync_index()
        assert not warns()
    if not approved_index.uses_pgvector():
        approved_index.index_file().write_bytes(b"damaged")
        assert warns()


@pytest.mark.parametrize(
    ("total", "free", "warns"),
    [(10, 0.9, True), (10, 1.1, False), (200, 9, True), (200, 11, False), (9000, 21, False)],
)
def test_pages_warn_while_the_disk_fills(desk, disk, total, free, warns):
    disk.total, disk.free = total * GB, free * GB
    assert ("disk is filling" in desk.get("/library/").text) == warns


@pytest.mark.parametrize("error", [OperationalError, InterfaceError])
def test_healthz_fails_with_the_database_and_tells_no_more(client, error):
    with database_down(error):
        response = client.get("/healthz")
    assert (response.status_code, response.json()) == (503, {"status": "The database does not answer."})


def test_metrics_count_what_happened(agent, reviewer, configure, embedder, tmp_path):
    configure(RAG_EXPERIENCE=True)
    agent.retrieve("Freeze the top row")
    approved(reviewer)
    draft("Print it")
    agent.retrieve("Freeze the top row")
    import_folder(write_run(tmp_path / "task"), save=True)
    worker.jobs()["heartbeat"]()
    families = text_string_to_metric_families(agent.http.get("/metrics").text)
    found = {
        " ".join([sample.name.removeprefix("experience_"), *sample.labels.values()]): sample.value
        for family in families
        for sample in family.samples
    }
    assert found.pop("queue_oldest_seconds") > 0
    assert {name: value for name, value in found.items() if value} == {
        "sessions": 1,
        "experiences approved": 1,
        "experiences pending": 1,
        "queue": 1,
        "awaiting_summary": 1,
        "recent_retrievals hit": 1,
        "recent_retrievals miss": 1,
        "worker_up": 1,
        "disk_free_bytes": 100 * GB,
    }


@pytest.fixture
def log(monkeypatch):
    """What the real handler writes."""
    stream = io.StringIO()
    (handler,) = (h for h in logging.getLogger().handlers if isinstance(h.formatter, logs.Formatter))
    monkeypatch.setattr(handler, "stream", stream)
    return stream


def test_a_failing_request_logs_no_login_link(client, viewer, log):
    link = accounts.make_link(viewer)
    client.raise_request_exception = False
    with database_down():
        assert client.get(link).status_code == 503
    assert "/login/[hidden]" in log.getvalue() and "postgres://[hidden]@db" in log.getvalue()
    assert link.split("/")[2] not in log.getvalue() and "hunter2" not in log.getvalue()


def test_no_library_logs_a_secret(configure, agent, admin, log):
    configure(
        OPENAI_API_KEY="first-key",
        BACKUP_AGENT={"API_KEY": "second-key"},
        DATABASE_URL="postgres://eb:p%40ss-word@db/eb",
        EXPERIENCE_S3_SECRET_KEY="bucket-key",
        EXPERIENCE_WEBHOOK_URL="https://chat.example/hooks/T0/abc",
    )
    configuration.change({"APP_AGENT": {"API_KEY": "typed-key"}}, by=admin)
    configuration.current()
    secrets = [
        agent.secret,
        "first-key",
        "second-key",
        "typed-key",
        "p@ss-word",
        "bucket-key",
        "/hooks/T0/abc",
    ]
    for name in ("experiences.worker", "gunicorn.error", "waitress", "urllib3"):
        logging.getLogger(name).error("Sent %s", secrets, exc_info=ValueError(*secrets))
    assert log.getvalue().count("[hidden]") == 4 * 2 * len(secrets)
    assert [secret for secret in secrets if secret in log.getvalue()] == []


def examined():
    """The checks that are not ok. The version of SQLite is not the test's business."""
    output = io.StringIO()
    try:
        call_command("doctor", "--json", stdout=output)
        failed = False
    except CommandError:
        failed = True
    report = json.loads(output.getvalue())
    assert report["ok"] != failed
    assert failed == any(check["status"] == "fault" for check in report["checks"])
    assert all(check["fix"] for check in report["checks"] if check["status"] in ("fault", "warning"))
    return {
        c["check"]: c for c in report["checks"] if c["status"] != "ok" and "rare fault" not in c["detail"]
    }


@pytest.fixture
def sound(reviewer, embedder, tmp_path):
    import_folder(write_run(tmp_path / "task"), save=False)
    approved(reviewer)
    approved_index.sync_index()
    worker.jobs()["heartbeat"]()
    assert examined() == {}


def test_doctor_finds_a_lost_screenshot_a_lagging_index_and_a_silent_worker(sound, reviewer):
    default_storage.delete(Screenshot.objects.earliest("pk").file_name)
    approved(reviewer, "Print it")
    Library.objects.update(worker_seen_at=ago(hours=1))
    found = examined()
    assert {name: check["status"] for name, check in found.items()} == {
        "screenshots": "fault",
        "index": "warning",
        "worker": "warning",
    }
    assert "sync_index --rebuild" in found["index"]["fix"]
    command("sync_index", "--rebuild")
    assert "index" not in examined()


def test_doctor_goes_on_without_the_database(sound):
    with database_down():
        found = examined()
    assert found["database"]["status"] == "fault" and "hunter2" not in found["database"]["detail"]
    assert found["index"]["status"] == "skipped" and "storage" not in found


def test_doctor_finds_unusable_storage_and_a_missing_embedding_model(settings, configure, tmp_path):
    settings.MEDIA_ROOT.write_text("A file is in the way.")
    configure(EXPERIENCE_EMBEDDING_MODEL=str(tmp_path / "no-model"))
    found = examined()
    assert found["storage"]["status"] == found["embedding model"]["status"] == "fault"


def test_doctor_tries_the_model_of_the_settings_page_and_no_backup_hides_it(sound, admin, configure):
    with FakeModel(Scripted("Bad key typed-key", 401), {"ready": True}) as model, FakeModel() as backup:
        configure(BACKUP_AGENT={"API_MODEL": "spare", "API_BASE": backup.base_url})
        block = {"API_MODEL": "main", "API_BASE": model.base_url, "API_KEY": "typed-key"}
        configuration.change({"APP_AGENT": block}, by=admin)
        found = examined()["language model"]
        assert found["status"] == "fault" and "main" in found["detail"] and "typed-key" not in found["detail"]
        assert examined() == {}
        assert len(backup.requests) == 1


def test_doctor_finds_a_ufo_store_that_is_behind_or_changed(sound, reviewer, ufo_embedder):
    command("export_ufo")
    assert examined() == {}
    approved(reviewer, "Print it")
    assert "behind" in examined()["UFO store"]["detail"]
    (ufo_store.saved_path() / "experience.yaml").write_text("{}")
    assert "has changed" in examined()["UFO store"]["detail"]


def test_which_sqlite_versions_have_the_log_race():
    versions = [(3, 40, 1), (3, 44, 6), (3, 45, 0), (3, 50, 7), (3, 51, 2), (3, 51, 3)]
    assert list(map(doctor.has_log_race, versions)) == [True, False, True, False, True, False]
