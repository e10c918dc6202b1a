"""One quick case of each kind of fault that benchmarks/faults throws at real processes."""

import errno
import os
import queue
import sqlite3
import tempfile
import threading
from datetime import timedelta

import pytest
from django.db import OperationalError, connection
from django.utils import timezone

from experiences.models import Episode, Experience, Library, Session
from experiences.search import EmbeddingError, SavedIndex
from experiences.services import configuration, model_access, worker
from experiences.services.desk import drafting
from experiences.services.operations import outages
from experiences.services.retrieval import approved_index, serving
from experiences.summarizing import ModelError, probe
from tests.fake_model import GOOD_REPLY, FakeModel, Scripted
from tests.site.helpers import approved, import_folder, summarise_all
from tests.ufo_logs import write_run


@pytest.fixture
def model(configure, tmp_path):
    """With one episode waiting for it."""
    import_folder(write_run(tmp_path / "task"))
    with FakeModel() as fake:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=fake.base_url, EXPERIENCE_MODEL_TIMEOUT=1)
        yield fake


def later(times=1):
    """What the worker does once every wait is over."""
    for _ in range(times):
        Episode.objects.update(run_after=timezone.now())
        worker.jobs()["retry failed"]()
        summarise_all()


def no_room(*args):
    raise OSError(errno.ENOSPC, "No space left on device")


def failure_of(cause):
    error = OperationalError()
    error.__cause__ = cause
    return error


@pytest.mark.parametrize(
    "reply",
    [Scripted("busy", status=503), Scripted("Wrong key", status=401), "A poem", Scripted(body=b"\xff<html>")],
)
def test_what_failed_in_an_outage_of_any_length_is_drafted_once_the_model_is_back(model, reply):
    model.replies = [reply]
    later(drafting.MOST_IN_ALL + 1)
    assert Episode.objects.failed().get().attempts == drafting.MOST_ATTEMPTS
    model.replies = [GOOD_REPLY]
    later()
    assert Experience.objects.get().current.model == "small"


def test_an_episode_that_a_sound_model_cannot_draft_is_not_paid_for_without_end(model):
    model.replies = [{"ready": True}]
    summarise_all()
    drafting.revive()
    assert len(model.requests) == 2  # Not yet due.
    later(10)
    # Two tries at a draft each time, after one short question.
    assert len(model.requests) == 2 + 3 * len(drafting.LATER_ATTEMPTS)
    assert Episode.objects.failed().exists()


def test_a_model_that_is_out_is_asked_ever_less_often_and_not_beyond_the_cap(model, configure):
    model.replies = ["A poem"]
    summarise_all()
    Episode.objects.update(run_after=timezone.now())
    job, pauses = worker.jobs()["retry failed"], []
    for _ in range(7):
        job.due = 0
        job()
        pauses.append(job.pause)
    assert pauses == [20, 40, 80, 160, 320, 600, 600]
    model.requests.clear()
    job()
    configure(EXPERIENCE_DAILY_TOKEN_CAP=1)
    later()
    assert not model.requests


def test_a_failed_redraft_is_left_to_its_reviewer(model, reviewer):
    summarise_all()
    drafting.redraft(Experience.objects.get(), "Shorter", by=reviewer)
    model.replies = [Scripted("Wrong key", status=401), GOOD_REPLY]
    later(2)
    assert Episode.objects.failed().exists()


def test_what_waits_out_an_outage_is_not_held_as_a_backlog(model, configure, agent):
    configure(EXPERIENCE_BACKLOG_LIMIT=1)
    model.replies = [Scripted("busy", status=503), GOOD_REPLY]
    summarise_all()
    agent.post("sessions", request="Open the map", steps=[{"action": "open"}], save=True)
    later()
    assert Experience.objects.count() == 2


def test_retry_after_holds_the_queue_on_a_last_attempt_too(model, agent):
    agent.post("sessions", request="Open the map", steps=[{"action": "open"}], save=True)
    Episode.objects.update(attempts=drafting.MOST_ATTEMPTS - 1)
    model.replies = [Scripted("slow down", status=429, headers={"Retry-After": "600"})]
    summarise_all()
    assert Episode.objects.awaiting_summary().get().run_after > timezone.now() + timedelta(seconds=500)


def test_an_answer_that_trickles_in_for_ever_times_out(model):
    model.replies = [Scripted(trickle=True)]
    with pytest.raises(ModelError, match="did not answer within") as raised:
        probe(model_access.client(configuration.current()))
    assert raised.value.transient


def test_plans_that_wait_for_a_model_cannot_take_every_thread(model, agent, reviewer, configure, monkeypatch):
    configure(EXPERIENCE_MODEL_TIMEOUT=60)
    approved(reviewer, "Freeze the top row")
    monkeypatch.setattr(serving, "_planning", threading.BoundedSemaphore(1))
    model.replies = [{"Steps": ["Freeze it"]}]
    with serving._planning:
        crowded = agent.post("plan", request="Freeze the top row").json()
    assert crowded["steps"] and "other plans are waiting" in crowded["reason"] and not model.requests
    for _ in range(2):
        assert agent.post("plan", request="Freeze the top row").json()["generated_by"] == "small"


def test_a_full_disk_refuses_an_upload_whole_and_takes_it_later(agent, tmp_path, home, monkeypatch):
    folder = write_run(tmp_path / "task")
    agent.http.raise_request_exception = False
    with monkeypatch.context() as full:
        full.setattr(os, "fsync", no_room)
        response = agent.upload(folder)
        configuration.remember_address("http://127.0.0.1:8000")  # As `serve` does when it starts.
    assert response.status_code == 507 and "disk is full" in response.json()["detail"]
    assert not Session.objects.exists() and not [path for path in home.rglob("*") if path.is_file()]
    assert len(agent.upload(folder).json()["imported"]) == 1


@pytest.mark.parametrize(
    ("sql", "outage"),
    [("INSERT INTO t VALUES (zeroblob(100000))", outages.DISK_FULL), ("SELECT * FROM mistake", None)],
)
def test_a_full_sqlite_is_told_from_a_mistake_of_ours(sql, outage):
    small = sqlite3.connect(":memory:")
    small.executescript("CREATE TABLE t (x); PRAGMA max_page_count = 2")
    with pytest.raises(sqlite3.OperationalError) as raised:
        small.execute(sql)
    small.close()
    assert outages.behind(failure_of(raised.value)) == outage


@pytest.mark.parametrize(("state", "status"), [(None, 503), ("57P01", 503), ("53100", 507), ("54000", 500)])
def test_a_failure_of_postgresql_is_named_to_agents_and_people(agent, desk, state, status):
    def away(*args):
        raise failure_of(type("DriverError", (Exception,), {"sqlstate": state})())

    agent.http.raise_request_exception = desk.raise_request_exception = False
    with connection.execute_wrapper(away):
        responses = [agent.post("retrieve", request="Print it"), desk.get("/review/")]
    for response in responses:
        assert (response.status_code, "Retry-After" in response) == (status, status != 500)


@pytest.mark.parametrize("damage", ["garbage", "deleted", "unseen"])
def test_the_worker_mends_the_index_files(reviewer, embedder, configure, monkeypatch, damage):
    configure(EXPERIENCE_VECTOR_INDEX="faiss")
    approved(reviewer)
    job, path = worker.jobs()["update index"], approved_index.index_file()
    assert job() and not job()
    assert approved_index.indexed_count() == 1
    path.with_name(".left-by-a-kill.tmp").touch()
    path.with_stem("approved-changes").write_bytes(b"garbage")
    before = path.stat()
    path.write_bytes(bytes(before.st_size if damage == "unseen" else 10))
    if damage == "deleted":
        path.unlink()
    if damage == "unseen":
        # It comes to light only when the large file is next written.
        os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
        monkeypatch.setattr("experiences.search.index_files.MOST_CHANGES", 0)
        approved(reviewer, "Print the page")
        with pytest.raises(ValueError, match="cannot be read"):
            job()
    assert job()
    assert len(SavedIndex.open(path).load()) == Experience.objects.count()
    assert not list(path.parent.glob(".*.tmp")) + list(path.parent.glob("*-changes.zip"))


@pytest.mark.django_db(transaction=True)
def test_the_heartbeat_goes_on_while_a_job_is_stuck(monkeypatch):
    stop, stuck, beats = threading.Event(), threading.Event(), queue.Queue()
    repeat, threads = worker._repeat, []

    def slow_model():
        stuck.set()
        return stop.wait()

    def watched(job, stop):
        def beat():
            job()
            beats.put(Library.get().worker_seen_at)

        threads.append(threading.current_thread())
        if job is slow_model or getattr(job, "work", None) is worker._record_heartbeat:
            repeat(job if job is slow_model else beat, stop)
        connection.close()

    monkeypatch.setattr(drafting, "summarise_next", slow_model)
    monkeypatch.setattr(worker, "_repeat", watched)
    monkeypatch.setattr(worker, "SECONDS_BETWEEN_HEARTBEATS", 0)
    monkeypatch.setattr(worker, "IDLE_SECONDS", 0.01)
    threading.Thread(target=worker.run, args=(stop,)).start()
    try:
        assert stuck.wait(30)
        since = timezone.now()
        while beats.get(timeout=30) <= since:
            pass
    finally:
        stop.set()
        for thread in threads:
            thread.join()
    assert Library.get().worker_seen_at > since


@pytest.mark.parametrize(("quiet", "logged"), [(3600, "abb"), (0, "aabbb")])
def test_a_fault_that_goes_on_does_not_flood_the_log(quiet, logged, monkeypatch, caplog):
    stop, faults = threading.Event(), ["a", "a", "b", "b", None, "b"]

    def job():
        fault = faults.pop(0)
        if not faults:
            stop.set()
        if fault:
            raise EmbeddingError(fault)
        return True

    monkeypatch.setattr(worker, "close_old_connections", lambda: None)
    monkeypatch.setattr(worker, "SECONDS_AFTER_ERROR", 0)
    monkeypatch.setattr(worker, "SECONDS_BETWEEN_SAME_ERRORS", quiet)
    worker._repeat(job, stop)
    assert caplog.messages == [f"The worker will try again: {fault}" for fault in logged]


def test_a_refused_upload_leaves_no_copy_to_fill_the_disk(agent, tmp_path, monkeypatch):
    folder, temporary = write_run(tmp_path / "task"), tmp_path / "temporary"
    temporary.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(temporary))
    monkeypatch.setattr(os, "fsync", no_room)
    agent.http.raise_request_exception = False
    assert agent.upload(folder).status_code == 507
    assert list(temporary.iterdir()) == []
