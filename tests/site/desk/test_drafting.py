from datetime import timedelta

import pytest
from django.utils import timezone

from experiences.models import Episode, Experience, ModelCall, Revision
from experiences.services.desk import changes, drafting, review
from tests.fake_model import GOOD_REPLY, FakeModel, Scripted
from tests.site.helpers import import_folder, lesson, summarise_all
from tests.ufo_logs import Subtask, write_run

BUILTIN = changes.Authorship(Revision.Origin.BUILTIN)


@pytest.fixture
def episode(tmp_path):
    import_folder(write_run(tmp_path / "task"))
    return Episode.objects.get()


def expire_waits():
    Episode.objects.update(run_after=timezone.now())


def test_a_key_alone_calls_no_model(episode, configure):
    with FakeModel() as model:
        configure(OPENAI_API_KEY="key", OPENAI_BASE_URL=model.base_url)
        summarise_all()
    item = Experience.objects.in_queue().get()
    assert (model.requests, item.current.written_by) == ([], "Built-in drafter")
    assert item.current.lesson.plan[-1] == "Click 'Save'"
    assert item.evidence.get().episode == episode


@pytest.mark.parametrize(("prices", "cost"), [({}, None), ({"openai/small": {"input": 1, "output": 5}}, 2)])
def test_a_model_writes_the_draft_and_its_use_is_recorded(episode, configure, desk, prices, cost):
    with FakeModel() as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url, PRICES=prices)
        summarise_all()
    item = Experience.objects.get()
    assert (item.current.model, item.current.lesson.tip_texts) == ("small", GOOD_REPLY["Tips"])
    assert list(ModelCall.objects.values_list("input_tokens", "output_tokens", "cost")) == [(1000, 200, cost)]
    assert ("cost unknown" in desk.get(item.get_absolute_url()).text) == (cost is None)


def test_retry_after_holds_the_whole_queue(episode, configure, tmp_path):
    import_folder(write_run(tmp_path / "other", request="Another", subtasks=[Subtask("Print it", "word")]))
    with FakeModel(Scripted("slow down", status=429, headers={"Retry-After": "600"}), GOOD_REPLY) as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        summarise_all()
        assert len(model.requests) == 1
        assert all(e.run_after > timezone.now() + timedelta(seconds=500) for e in Episode.objects.all())
        expire_waits()
        summarise_all()
    assert Experience.objects.count() == 2


def test_a_failure_is_shown_with_its_cause_and_can_be_retried(episode, configure, desk):
    with FakeModel(Scripted("Incorrect key", status=401), GOOD_REPLY) as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        summarise_all()
        assert "Incorrect key" in desk.get("/review/").text
        assert "Incorrect key" in desk.get(episode.session.get_absolute_url()).text
        desk.post("/review/retry/")
        summarise_all()
    assert Experience.objects.count() == 1


def test_a_model_that_stays_down_ends_in_failure(episode, configure):
    with FakeModel(Scripted("busy", status=503)) as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        for _ in range(drafting.MOST_ATTEMPTS):
            assert not Episode.objects.failed()
            expire_waits()
            summarise_all()
    assert "busy" in Episode.objects.failed().get().error


def test_a_dead_workers_episode_is_taken_over_and_its_late_result_dropped(episode):
    abandoned = drafting.claim()
    assert drafting.claim() is None
    expire_waits()
    summarise_all()
    drafting.finish(abandoned, lesson("Late"), BUILTIN, [])
    assert Revision.objects.get().request != "Late"


def test_an_episode_that_kills_every_worker_ends_in_failure(episode):
    for _ in range(drafting.MOST_IN_ALL):
        drafting.claim()
        expire_waits()
    summarise_all()
    assert "worker stopped" in Episode.objects.failed().get().error


def test_a_late_verdict_proposes_a_revision_and_changes_none(tmp_path, reviewer):
    import_folder(write_run(tmp_path / "task", verdict=None), save=True)
    summarise_all()
    item = Experience.objects.get()
    review.approve(item, by=reviewer, seen=item.version)
    import_folder(write_run(tmp_path / "task", verdict="no"))
    summarise_all()
    item = Experience.objects.in_queue().get()
    assert (item.state, item.live.kind, item.head.kind) == ("approved", "procedure", "pitfall")


def test_a_new_summary_does_not_bury_a_persons_edit(tmp_path, reviewer):
    import_folder(write_run(tmp_path / "task", verdict=None), save=True)
    summarise_all()
    item = Experience.objects.get()
    review.edit(item, lesson("Edited"), by=reviewer, seen=item.version)
    import_folder(write_run(tmp_path / "task", verdict="no"))
    summarise_all()
    assert Experience.objects.get(pk=item.pk).current.request == "Edited"
    assert Experience.objects.in_queue().count() == 2


def test_the_draft_follows_a_verdict_that_changes_back(agent):
    for outcome in ("success", "failure", "success"):
        agent.post("sessions", request="Open it", steps=[{"action": "open"}], run_id="r", outcome=outcome)
        summarise_all()
    assert Experience.objects.in_queue().get().current.kind == "procedure"
