import io
import json
import socket
import subprocess
import sys
import time
from email.utils import formatdate
from pathlib import Path

import pytest
from PIL import Image

from experiences.readers.records import Attachment
from experiences.summarizing import Endpoint, ModelClient, ModelError, Templates, Usage, draft_with_model
from tests.fake_model import GOOD_REPLY, FakeModel, Scripted
from tests.summarizing.episodes import total_episode


def draft(*endpoints, **options):
    episode, picture = total_episode(), io.BytesIO()
    Image.new("RGB", (40, 30)).save(picture, "PNG")
    episode.steps[0].screenshot = Attachment("1.png", picture.getvalue)
    return draft_with_model(episode, ModelClient(endpoints, **options), Templates.load())


def failure(*endpoints, **options):
    with pytest.raises(ModelError) as caught:
        draft(*endpoints, **options)
    return caught.value


def test_importing_loads_nothing_heavy():
    code = (
        "import sys, experiences.summarizing; print({'openai', 'genai_prices', 'django'} & set(sys.modules))"
    )
    root = Path(__file__).parents[2]
    assert subprocess.check_output([sys.executable, "-c", code], cwd=root, text=True).strip() == "set()"


@pytest.mark.parametrize("fields", [{}, {"api_type": "aoai", "api_key": "own-key"}])
def test_nothing_is_taken_from_the_environment(monkeypatch, fields):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID", "API_VERSION"):
        monkeypatch.setenv(f"OPENAI_{name}", "ambient")
    monkeypatch.setenv("AZURE_OPENAI_AD_TOKEN", "ambient")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "X-Token: ambient\nauthorization: Bearer ambient")
    with FakeModel() as model, FakeModel() as other:
        monkeypatch.setenv("OPENAI_BASE_URL", other.base_url)
        draft(model.endpoint(**fields))
    assert "ambient" not in str(model.requests[0])
    assert other.requests == []


def test_azure_is_asked_by_deployment_and_priced_by_model():
    calls = []
    with FakeModel() as model:
        block = {"API_TYPE": "aoai", "API_BASE": model.base_url.removesuffix("/v1"), "API_KEY": "own-key"}
        endpoint = Endpoint.from_block(block | {"API_MODEL": "gpt-4o", "API_DEPLOYMENT_ID": "team"})
        draft(endpoint, prices={"azure/gpt-4o": {"input": 1, "output": 10}}, on_call=calls.append)
    assert model.requests[0].path == "/openai/deployments/team/chat/completions?api-version=2024-10-21"
    assert model.requests[0].headers["api-key"] == "own-key"
    assert calls == [Usage("gpt-4o", 1000, 200, 3.0)]


@pytest.mark.parametrize(
    ("name", "usage", "expected"),
    [
        ("gpt-4o", (1000, 200), (1000, 200, pytest.approx(0.0045))),
        ("home-made", (1000, 200), (1000, 200, None)),
        ("gpt-4o", None, (None, None, None)),
        ("gpt-4o", (0, 0), (None, None, None)),
    ],
)
def test_usage_is_reported_for_unusable_replies_too(name, usage, expected):
    calls = []
    with FakeModel(Scripted("Sorry.", usage=usage)) as model:
        error = failure(model.endpoint(name), on_call=calls.append)
    assert calls == [Usage(name, *expected)] * 2
    assert "no JSON object" in str(error) and not error.transient


def test_one_repair_tells_the_model_what_was_wrong():
    with FakeModel("Certainly!", GOOD_REPLY) as model:
        result = draft(model.endpoint())
    assert result.repaired and json.loads(result.raw_reply) == GOOD_REPLY
    assert "no JSON object" in model.requests[1].body["messages"][-1]["content"]


@pytest.mark.parametrize(
    "reply",
    [
        "No.",
        Scripted(status=500),
        Scripted(status=401),
        Scripted(body=b"<html>Sign in</html>"),
        Scripted(body=b'{"choices": null}'),
        Scripted(body=b'{"error": {"code": 502, "message": "upstream"}}'),
    ],
)
def test_the_backup_answers_after_any_failure(reply):
    with FakeModel(reply) as primary, FakeModel() as backup:
        result = draft(primary.endpoint(), backup.endpoint("spare", visual=False))
    assert (result.model, result.repaired) == ("spare", False)
    assert primary.requests[0].images and not backup.requests[0].images


@pytest.mark.parametrize(("status", "transient"), [(401, False), (404, False), (429, True), (503, True)])
def test_errors_are_sorted_not_retried_and_never_hold_the_key(status, transient):
    with FakeModel(Scripted("Something about made-up-key", status=status)) as model:
        error = failure(model.endpoint(api_key="made-up-key"))
    assert (error.transient, error.retry_after, len(model.requests)) == (transient, None, 1)
    assert f"(HTTP {status}): Something about [key]" in str(error)
    assert model.requests[0].headers["authorization"] == "Bearer made-up-key"


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"Retry-After": "7"}, 7),
        ({"Retry-After": "2", "retry-after-ms": "1500"}, 1.5),
        ({"Retry-After": "Wed, 21 Oct 2015 07:28:00 GMT"}, 0),
        ({"Retry-After": formatdate(time.time() + 10**6, usegmt=True)}, pytest.approx(10**6, rel=0.01)),
        ({"Retry-After": "soon"}, None),
        ({"Retry-After": "inf"}, None),
    ],
)
def test_retry_after_survives_a_backup_that_fails_for_good(headers, seconds):
    with FakeModel(Scripted(status=429, headers=headers), Scripted(status=401)) as model:
        error = failure(model.endpoint(), model.endpoint("spare"))
    assert (error.transient, error.retry_after) == (True, seconds)
    assert "Backup spare: the key was not accepted" in str(error)


def test_silence_and_a_closed_port_are_transient():
    with FakeModel(Scripted(hang=True)) as model:
        error = failure(model.endpoint(), timeout=0.2)
    assert error.transient and "did not answer within 0.2 seconds" in str(error)
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        error = failure(Endpoint("m", base_url=f"http://127.0.0.1:{closed.getsockname()[1]}/v1"))
    assert error.transient and "could not connect to 127.0.0.1" in str(error)


def test_only_what_a_server_refuses_is_left_out():
    refusals = [
        Scripted("Use 'max_completion_tokens', not 'max_tokens'", status=400),
        Scripted("'temperature' cannot be 0", status=400),
        Scripted("image input is not supported", status=500),
        Scripted("Unknown field response_format", status=422),
    ]
    with FakeModel(*refusals, GOOD_REPLY) as model:
        assert not draft(model.endpoint()).repaired
    assert [bool(request.images) for request in model.requests] == [True, True, True, False, False]
    assert "response_format" in model.requests[3].body
    assert set(model.requests[4].body) == {"model", "messages", "max_completion_tokens"}


@pytest.mark.parametrize(("message", "requests"), [("Bad request", 2), ("Over the context length", 4)])
def test_giving_way_has_an_end(message, requests):
    with FakeModel(Scripted(message, status=400)) as model:
        error = failure(model.endpoint())
    assert (len(model.requests), error.transient) == (requests, False)
    assert not model.requests[-1].images
