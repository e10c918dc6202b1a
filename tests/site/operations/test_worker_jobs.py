from datetime import UTC, datetime, timedelta
from types import SimpleNamespace

import pytest

from experiences.models import Library
from experiences.services import worker


@pytest.fixture
def clock(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(worker, "time", SimpleNamespace(monotonic=lambda: clock.now))
    return clock


@pytest.mark.parametrize(
    ("name", "expected"),
    [("heartbeat", [0, 15, 30]), ("retry failed", [0, 10, 20, 30]), ("check outcomes", [*range(0, 31, 2)])],
)
def test_a_job_rests_between_its_turns(clock, name, expected):
    job, turns = worker.jobs()[name], []
    job.work = lambda job: turns.append(clock.now)
    for second in range(31):
        clock.now = second
        assert job() is False
    assert turns == expected


def test_a_job_that_failed_is_due_again_without_its_rest(clock):
    job = worker.Recurring(lambda job: 1 / 0, pause=60)
    with pytest.raises(ZeroDivisionError):
        job()
    job.work = lambda job: True
    assert job() and not job()


def test_the_released_class_names_still_give_their_jobs():
    worker.Heartbeat()()
    assert Library.get().worker_seen_at
    names = "ReviveFailed KeepIndexLevel KeepQueueOrdered WatchOutcomes KeepStoreLevel KeepStoreEmbedded"
    assert [getattr(worker, name)().work for name in names.split()] == [
        worker._retry_failed_episodes,
        worker._update_index,
        worker._order_queue,
        worker._check_outcomes,
        worker._update_store,
        worker._embed_store,
    ]


@pytest.mark.parametrize(("is_behind", "seconds", "rest"), [(False, 1, 0.2), (True, 1, 3.2), (True, 60, 5.2)])
def test_a_long_search_for_rivals_leaves_most_of_the_time_to_agents(
    clock, monkeypatch, is_behind, seconds, rest
):
    def look_further(search):
        clock.now += seconds
        return is_behind

    start = datetime(2026, 1, 1, tzinfo=UTC)
    monkeypatch.setattr(worker, "timezone", SimpleNamespace(now=lambda: start + timedelta(seconds=clock.now)))
    monkeypatch.setattr(worker.watching.Search, "look_further", look_further)
    job = worker.jobs()["watch library"]
    job()
    assert job.due - clock.now == pytest.approx(rest)
