"""One quick case of each fault that benchmarks/faults.py throws at real processes."""

import queue
import threading

import pytest
from django.db import connection
from django.utils import timezone

from experiences.models import Library
from experiences.services import drafting, worker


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
        if job is slow_model or isinstance(job, worker.Heartbeat):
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
