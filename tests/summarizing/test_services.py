"""The model client against stand-ins that answer as each service's documents say."""

import json
from datetime import date

import pytest

from experiences.config import ConfigError, combine, from_environment
from experiences.summarizing import (
    PRESETS,
    Endpoint,
    ModelClient,
    ModelError,
    Templates,
    draft_with_model,
    price_of,
    probe,
    rehearse,
)
from experiences.summarizing.rehearsal import _long_run
from tests.fake_model import GOOD_REPLY, FakeModel, Scripted, error_body, ollama, thinker
from tests.summarizing.test_client import draft, failure

TEMPLATES = Templates.load()


def draft_long_run(model):
    return draft_with_model(_long_run(), ModelClient([model.endpoint(visual=False)]), TEMPLATES)


def test_a_reply_cut_off_by_thinking_is_paid_for_once_and_names_the_setting():
    calls = []
    with FakeModel(thinker(6000)) as model:
        error = failure(model.endpoint(), on_call=calls.append)
    assert [call.output_tokens for call in calls] == [4096]
    assert "cut off at 4,096 tokens" in str(error) and "MAX_TOKENS" in str(error)
    assert error.needs_change and not error.transient


@pytest.mark.parametrize("setting", [{"MAX_TOKENS": "8000"}, {"EXTRA_BODY": {"enable_thinking": False}}])
def test_either_setting_lets_a_thinking_model_finish(setting):
    with FakeModel(thinker(6000)) as model:
        draft(Endpoint.from_block({"API_BASE": model.base_url, "API_MODEL": "m"} | setting))
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("before", "words"),
    [
        ([], "after 200 tokens, though the output limit"),
        ([Scripted("max_tokens must be at most 2048", 400)], "at the server's own limit"),
    ],
)
def test_a_cut_off_that_a_higher_limit_would_not_mend_says_so(before, words):
    with FakeModel(*before, Scripted("{", finish_reason="length")) as model:
        assert words in str(failure(model.endpoint()))


def test_a_backup_that_is_cut_off_does_not_end_the_wait_for_the_first_model():
    with FakeModel(Scripted(status=503)) as out, FakeModel(thinker(6000)) as cut:
        assert not failure(out.endpoint(), cut.endpoint()).needs_change
        assert failure(cut.endpoint(), out.endpoint()).needs_change


def test_what_a_person_set_is_neither_raised_nor_dropped():
    refusals = [Scripted("Use 'max_completion_tokens', not 'max_tokens'", 400), Scripted("No", 400)]
    with FakeModel(*refusals) as model:
        failure(model.endpoint(max_tokens=900, extra_body={"temperature": 1}))
    assert model.requests[1].body["max_completion_tokens"] == 900
    assert [request.body["temperature"] for request in model.requests] == [1, 1, 1]


def test_dashscope_gets_the_field_that_it_demands_unless_it_is_set():
    def dashscope(request):
        refusal = Scripted("parameter.enable_thinking must be set to false for non-streaming calls", 400)
        return refusal if request.body.get("enable_thinking", True) else GOOD_REPLY

    with FakeModel(dashscope) as model:
        draft(model.endpoint())
        assert len(model.requests) == 2 and model.requests[1].images
        assert "must be set to false" in str(failure(model.endpoint(extra_body={"enable_thinking": True})))


@pytest.mark.parametrize(
    ("key", "value"),
    [
        *(("MAX_TOKENS", value) for value in (0, -1, "4k", 1.5, True, 10**9, "²")),
        *(("EXTRA_BODY", value) for value in ("{a: 1}", "[1]", '{"a": NaN}', '{"a": "\\ud800"}', 7)),
        ("EXTRA_BODY", {"day": date(2026, 1, 1)}),
        ("EXTRA_BODY", {"stream": True}),
        ("EXTRA_BODY", {"max_tokens": 9}),
    ],
)
def test_a_bad_limit_or_field_names_its_setting(key, value):
    with pytest.raises(ValueError, match=f"^{key}"):
        Endpoint.from_block({"API_MODEL": "m", "API_KEY": "k", key: value})


def test_the_environment_overrides_the_first_models_block_only():
    block = {"API_MODEL": "m", "API_KEY": "k", "MAX_TOKENS": 100}
    environment = {"EXPERIENCE_MODEL_MAX_TOKENS": "9000", "EXPERIENCE_MODEL_EXTRA_BODY": '{"user": "a #1"}'}
    config = combine([from_environment(environment)])
    first, backup = config.model_copy(update={"APP_AGENT": block, "BACKUP_AGENT": block}).endpoints
    assert (first.max_tokens, first.extra_body) == (9000, {"user": "a #1"})
    assert (backup.max_tokens, backup.extra_body) == (100, {})
    with pytest.raises(ConfigError, match=r"EXPERIENCE_MODEL_EXTRA_BODY.*JSON object"):
        combine([from_environment({"EXPERIENCE_MODEL_EXTRA_BODY": "thinking off"})])


@pytest.mark.parametrize(("context", "keeps"), [(4096, 4096), (4096, 2050), (5000, 5000), (8192, 8191)])
def test_a_draft_is_taken_only_from_a_prompt_that_ollama_read_whole(context, keeps):
    with FakeModel(ollama(context, keeps=keeps)) as model:
        draft_long_run(model)
    assert len(model.requests[0].text) // 3 > context >= len(model.requests[-1].text) // 3


def test_a_context_that_no_prompt_fits_is_an_error():
    with FakeModel(ollama(2048)) as model, pytest.raises(ModelError, match="OLLAMA_CONTEXT_LENGTH") as raised:
        draft_long_run(model)
    assert raised.value.needs_change
    assert len({request.text for request in model.requests}) == len(model.requests)


@pytest.mark.parametrize("tokens", [37, 3333, 8192])
def test_a_count_that_leaves_out_cached_tokens_or_is_only_round_is_no_cut(tokens):
    with FakeModel(Scripted(GOOD_REPLY, usage=(tokens, 200))) as model:
        draft_long_run(model)
    assert len(model.requests) == 1


@pytest.mark.parametrize(
    ("server", "warning"),
    [
        (ollama(16_384), ""),
        (ollama(16_384, counts=False), ""),
        (thinker(0), ""),
        (ollama(4096), "Its context is too small"),
        (ollama(4096, counts=False), "It did not repeat a word"),
    ],
)
def test_a_rehearsal_shows_what_the_small_probe_cannot(server, warning):
    with FakeModel(server) as model:
        client = ModelClient([model.endpoint()])
        probe(client)
        found = rehearse(client, TEMPLATES).warning
    assert found.startswith(warning) and bool(found) == bool(warning)
    assert len(model.requests[0].text) < 200 and len(model.requests[1].text) > 24_000


@pytest.mark.parametrize(
    ("choice", "words", "transient"),
    [
        ({"error": {"code": 502, "message": "Provider disconnected"}}, "Provider disconnected", True),
        ({"error": {"code": "server_error", "message": "Gone"}}, "the server failed", True),
        ({"error": {"code": 402, "message": "Add credits"}}, "no credit", False),
        ({"finish_reason": "error"}, "broken off", True),
        ({"finish_reason": "insufficient_system_resource"}, "broken off", True),
    ],
)
def test_an_error_in_a_choice_is_no_reply_but_is_counted(choice, words, transient):
    calls, half = [], {"message": {"content": json.dumps(GOOD_REPLY)[:-30]}}
    with FakeModel(Scripted(fields={"choices": [half | choice]})) as model:
        error = failure(model.endpoint(), on_call=calls.append)
    assert words in str(error) and error.transient == transient
    assert [call.input_tokens for call in calls] == [1000]


@pytest.mark.parametrize(
    ("reply", "words", "transient"),
    [
        (error_body(429, type="exceeded_current_quota_error", message="Suspended"), "no credit", False),
        (error_body(429, code="insufficient_quota", message="See platform.openai.com"), "no credit", False),
        # Qwen's limit on tokens a minute.
        (error_body(429, code="insufficient_quota", message="Check your plan"), "rate limit", True),
        (error_body(429, type="engine_overloaded_error", message="Overloaded"), "rate limit", True),
        (error_body(400, type="content_filter", message="High risk"), "content filter", False),
        (error_body(403, message="Flagged", metadata={"reasons": ["violence"]}), "content filter", False),
        (Scripted("In-flight budget", 402, {"Retry-After": "3"}), "In-flight budget", True),
    ],
)
def test_kimis_and_openrouters_errors_are_sorted_by_their_bodies(reply, words, transient):
    with FakeModel(reply) as model:
        error = failure(model.endpoint())
    assert words in str(error) and error.transient == transient


@pytest.mark.parametrize(
    "refusal",
    [
        error_body(
            400, type="invalid_request_error", message="Your request exceeded model token limit : 8192"
        ),
        error_body(400, message="Provider returned error", metadata={"raw": "prompt is too long"}),
    ],
)
def test_a_prompt_that_is_refused_as_too_long_is_shortened(refusal):
    with FakeModel(lambda request: refusal if len(request.text) > 20_000 else GOOD_REPLY) as model:
        draft_long_run(model)
    assert len(model.requests) == 2


@pytest.mark.parametrize(("written", "total", "billed"), [(200, 1900, 900), (0, 1060, 60), (200, 1200, 200)])
def test_thinking_that_shows_only_in_the_total_is_output(written, total, billed):
    calls, usage = [], {"prompt_tokens": 1000, "completion_tokens": written, "total_tokens": total}
    with FakeModel(Scripted(GOOD_REPLY, fields={"usage": usage})) as model:
        draft(model.endpoint("m"), prices={"m": {"input": 0, "output": 1000}}, on_call=calls.append)
    assert (calls[0].output_tokens, calls[0].cost) == (billed, billed)


def test_the_ollama_preset_is_free_unless_it_is_priced_or_in_the_cloud():
    address = next(preset.address for preset in PRESETS if preset.name == "Ollama")

    def price(model, **prices):
        return price_of(Endpoint.from_block({"API_BASE": address, "API_MODEL": model}), prices, 1000, 1000)

    assert price_of(Endpoint("deepseek-r1"), {}, 1000, 1000) > 0
    assert price("deepseek-r1") == 0
    assert price("deepseek-r1", **{"ollama/deepseek-r1": {"input": 1, "output": 2}}) == 3
    assert price("gpt-oss:120b-cloud") is None


DATED = "/openai/deployments/team/chat/completions?api-version=2025-01-01-preview"
FOUNDRY = "/models/chat/completions?api-version=2024-05-01-preview"
AOAI = {"API_TYPE": "aoai", "API_DEPLOYMENT_ID": "team", "API_VERSION": "2024-02-15-preview"}


@pytest.mark.parametrize(
    ("pasted", "block", "asked"),
    [
        ("/openai/v1/", AOAI, "/openai/v1/chat/completions"),
        ("/openai/v1/responses", AOAI, "/openai/v1/chat/completions"),
        ("/openai/v1/?api-version=preview", {}, "/openai/v1/chat/completions?api-version=preview"),
        (DATED, {"API_MODEL": "gpt-4o"}, DATED),
        ("/openai/responses?api-version=2025-01-01-preview", {}, DATED),
        (f"/openai-gateway{DATED}", {"API_TYPE": "aoai"}, f"/openai-gateway{DATED}"),
        (FOUNDRY, {}, FOUNDRY),
        ("/v1beta/openai/", {}, "/v1beta/openai/chat/completions"),
    ],
)
def test_an_address_from_azures_portal_is_asked_as_azure_wants(pasted, block, asked):
    with FakeModel() as model:
        address = model.base_url.removesuffix("/v1") + pasted
        draft(Endpoint.from_block({"API_BASE": address, "API_MODEL": "team", "API_KEY": "own-key"} | block))
    (request,) = model.requests
    assert (request.path, request.body["model"]) == (asked, "team")
    if "/deployments/" in asked or block:
        assert request.headers["api-key"] == "own-key"


def test_a_bare_azure_resource_is_known_by_its_name():
    endpoint = Endpoint.from_block(
        {"API_BASE": "https://x.openai.azure.com/", "API_MODEL": "m", "API_KEY": "k"}
    )
    assert endpoint.asks_by_deployment and endpoint.api_version
