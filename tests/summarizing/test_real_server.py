"""Against a real server, which `.ci/real-model` starts. Its model may be too small to answer usefully."""

import os

import pytest

from experiences.summarizing import (
    Endpoint,
    ModelClient,
    ModelError,
    Templates,
    draft_builtin,
    draft_with_model,
    make_plan,
)
from tests.summarizing.episodes import total_episode

URL, MODEL = os.getenv("EXPERIENCE_TEST_MODEL_URL"), os.getenv("EXPERIENCE_TEST_MODEL")
pytestmark = pytest.mark.skipif(
    not (URL and MODEL),
    reason="set EXPERIENCE_TEST_MODEL_URL and EXPERIENCE_TEST_MODEL, or run .ci/real-model",
)


def real_client(calls, max_output_tokens):
    endpoint = Endpoint.from_block({"API_BASE": URL, "API_MODEL": MODEL})
    return ModelClient([endpoint], timeout=600, on_call=calls.append, max_output_tokens=max_output_tokens)


def assert_counted(calls):
    assert len(calls) in (1, 2)
    assert all(call.input_tokens > 100 and call.output_tokens > 0 for call in calls)


def test_a_real_reply_gives_a_sound_draft_or_a_clear_error():
    calls, episode = [], total_episode()
    try:
        draft = draft_with_model(episode, real_client(calls, 250), Templates.load())
    except ModelError as error:
        print(error)
        assert "the reply was unusable, also when asked again" in str(error)
        assert not error.transient
        assert len(calls) == 2
    else:
        print(draft)
        assert (draft.lesson.request, draft.lesson.applications) == (episode.request, ["EXCEL.EXE"])
        assert draft.lesson.plan
        assert "ZIP" not in " ".join(draft.lesson.plan)
    assert_counted(calls)


def test_a_real_reply_gives_a_plan_or_falls_back():
    calls, lesson = [], draft_builtin(total_episode())
    plan = make_plan("Add up the hours in column D", {4: lesson}, real_client(calls, 80))
    print(plan)
    if plan.generated_by == "built-in":
        assert "the reply was unusable" in plan.note
        assert [step.text for step in plan.steps] == lesson.plan
    assert plan.steps
    assert all(step.text and step.sources in ([], [4]) for step in plan.steps)
    assert_counted(calls)
