"""Tests against the real server that `.ci/real-model` starts.

Its model can answer a simple question, but is too small to write a draft or a plan. So these tests show that
we can talk to a real server and that we handle bad replies. They do not show that our prompts work.
"""

import os
from types import SimpleNamespace

import pytest

from experiences.summarizing import (
    Endpoint,
    ModelClient,
    ModelError,
    ReplyError,
    Templates,
    draft_builtin,
    draft_with_model,
    make_plan,
    transport,
)
from tests.summarizing.episodes import total_episode

URL, MODEL = os.getenv("EXPERIENCE_TEST_MODEL_URL"), os.getenv("EXPERIENCE_TEST_MODEL")
pytestmark = pytest.mark.skipif(
    not (URL and MODEL),
    reason="set EXPERIENCE_TEST_MODEL_URL and EXPERIENCE_TEST_MODEL, or run .ci/real-model",
)


@pytest.fixture
def exchanges(monkeypatch):
    """Records each request that the server answered, with its reply."""
    recorded = []

    def complete(endpoint, request, timeout):
        body = transport.complete(endpoint, request, timeout)
        choice, usage = body["choices"][0], body["usage"]
        recorded.append(
            SimpleNamespace(
                messages=request["messages"],
                reply=choice["message"]["content"],
                finish_reason=choice["finish_reason"],
                tokens=(usage["prompt_tokens"], usage["completion_tokens"]),
            )
        )
        return body

    monkeypatch.setattr("experiences.summarizing.client.complete", complete)
    return recorded


def real_client(calls, max_output_tokens):
    endpoint = Endpoint.from_block({"API_BASE": URL, "API_MODEL": MODEL})
    return ModelClient([endpoint], timeout=600, on_call=calls.append, max_output_tokens=max_output_tokens)


def assert_asked_twice(exchanges, calls):
    """The second request repeats the first, with the bad reply and its fault. Both are counted."""
    first, second = exchanges
    *repeated, bad_reply, complaint = second.messages
    assert repeated == first.messages
    assert first.reply.strip() and bad_reply == {"role": "assistant", "content": first.reply}
    assert complaint["content"].startswith("That reply cannot be used: ")
    assert [(call.input_tokens, call.output_tokens) for call in calls] == [first.tokens, second.tokens]
    assert calls[1].input_tokens > calls[0].input_tokens > 10


def test_a_simple_question_is_answered_in_one_call(exchanges):
    calls, question = [], [{"role": "user", "content": "What is the capital of France?"}]
    answer = real_client(calls, 200).ask(lambda visual, budget: question, str)
    assert "Paris" in answer.value
    assert (answer.model, answer.repaired) == (MODEL, False)
    assert [exchange.finish_reason for exchange in exchanges] == ["stop"]
    assert [(call.input_tokens, call.output_tokens) for call in calls] == [exchanges[0].tokens]


def test_an_unusable_reply_is_asked_for_again_and_then_reported(exchanges):
    def refuse(text):
        raise ReplyError("it names the wrong city")

    calls, question = [], [{"role": "user", "content": "What is the capital of France?"}]
    with pytest.raises(ModelError, match=r"also when asked again|was cut off"):
        real_client(calls, 200).ask(lambda visual, budget: question, refuse)
    assert_asked_twice(exchanges, calls)


def test_an_unusable_draft_is_reported(exchanges):
    calls = []
    with pytest.raises(ModelError, match=r"also when asked again|was cut off") as raised:
        draft_with_model(total_episode(), real_client(calls, 250), Templates.load())
    assert str(raised.value).startswith(MODEL)
    assert not raised.value.transient
    assert [(call.input_tokens, call.output_tokens) for call in calls] == [each.tokens for each in exchanges]


def test_a_plan_that_is_cut_off_gives_way_to_the_built_in_one(exchanges):
    calls, request, lessons = [], "Add up the hours in column D", {4: draft_builtin(total_episode())}
    # No plan fits in so few tokens, so the result does not depend on the model's exact words.
    plan = make_plan(request, lessons, real_client(calls, 5))
    assert [exchange.finish_reason for exchange in exchanges] == ["length"]
    assert "cut off at 5 tokens" in plan.note
    assert plan.generated_by == "built-in"
    assert plan.steps and plan.steps == make_plan(request, lessons, None).steps
