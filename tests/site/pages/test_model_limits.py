"""The output limit and extra request fields, on the Model page and in the worker."""

from datetime import timedelta

import pytest
from django.utils import timezone

from experiences.models import Episode, Experience, ModelCall
from experiences.services import budget, configuration
from experiences.services.desk import drafting
from experiences.services.operations import waits
from tests.fake_model import FakeModel, Scripted, ollama, thinker
from tests.site.helpers import summarise_all, taught
from tests.site.pages.test_model_settings import submit  # noqa: F401  A fixture.


@pytest.mark.parametrize(
    ("server", "fields", "words"),
    [
        (thinker(6000), {}, "cut off at 4,096 tokens"),
        (thinker(6000), {"max_tokens": "8000"}, "small works."),
        (thinker(6000), {"extra_body": '{"enable_thinking": false}'}, "small works."),
        (ollama(4096), {}, "Its context is too small"),
        (ollama(2048), {}, "read only 2,048 tokens"),
        (thinker(0), {"extra_body": "thinking: off"}, "The extra request fields must be a JSON object"),
        (thinker(0), {"max_tokens": "0"}, "greater than or equal to 1"),
    ],
)
def test_the_test_button_shows_a_cut_off_and_a_small_context(submit, server, fields, words):  # noqa: F811
    with FakeModel(server) as model:
        assert words in submit("test", model.base_url, **fields)


def test_a_limit_from_the_environment_overrides_the_page_and_its_test(submit, configure):  # noqa: F811
    configure(EXPERIENCE_MODEL_MAX_TOKENS=7000)
    with FakeModel() as model:
        page = submit("test", model.base_url, max_tokens="50")
    assert "EXPERIENCE_MODEL_MAX_TOKENS is set by" in page
    assert model.requests[0].body["max_tokens"] == 7000


def test_a_cut_off_draft_is_not_paid_for_again_until_the_limit_changes(submit, agent, monkeypatch):  # noqa: F811
    with FakeModel(thinker(6000)) as model:
        submit("save", model.base_url)
        taught(agent)
        next_week = timezone.now() + timedelta(days=7)
        with monkeypatch.context() as later:
            later.setattr(timezone, "now", lambda: next_week)
            drafting.revive()
            summarise_all()
        assert ModelCall.objects.count() == len(model.requests) == 1
        assert "MAX_TOKENS" in Episode.objects.failed().get().error
        assert "waits for a change" in waits.next_try(Episode.objects.failed())

        assert 'value="8000"' in submit("save", model.base_url, max_tokens="8000")
        summarise_all()
    assert Experience.objects.get().current.written_by == "small"


def test_a_probe_that_is_cut_off_is_not_repeated_for_ever(agent, configure):
    with FakeModel(Scripted(status=401), thinker(6000)) as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        taught(agent)
        Episode.objects.update(run_after=timezone.now())
        for _ in range(3):
            drafting.revive()
            summarise_all()
    assert len(model.requests) == 3


def test_a_backlog_is_priced_call_by_call(agent, configure, monkeypatch):
    for request in ("Freeze a row", "Sort by date", "Add a chart"):
        taught(agent, request, controls=request.split())
    # This model's price doubles past 200,000 tokens in one call.
    configure(EXPERIENCE_MODEL="gemini-2.5-pro", OPENAI_BASE_URL="http://127.0.0.1:9/v1")
    monkeypatch.setattr(budget, "estimate_tokens", lambda *_: (90_000, 500))
    config, episodes = configuration.current(), Episode.objects.all()
    one = budget.estimate(episodes.filter(pk=episodes[0].pk), config)
    assert one.cost > 0 and budget.estimate(episodes, config).cost == pytest.approx(3 * one.cost)
