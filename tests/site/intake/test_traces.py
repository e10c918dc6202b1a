"""The OTLP route, with made-up spans."""

import gzip
import json
import random
from datetime import timedelta

import pytest
from django.db.models import F
from django.test import Client
from google.rpc.status_pb2 import Status

from experiences.lib.otlp import JSON, PROTOBUF
from experiences.models import Experience, HeldSpan, Session, Trace
from experiences.readers.otel.sessions import NO_CONTENT, NO_ROOT
from experiences.services import worker
from experiences.services.intake import erasing, reading_again, traces
from tests.site.helpers import Agent, import_folder, summarise_all
from tests.traces import ACTIONS, AGENT, REQUEST, TRACE, actions_in, otlp, shopping, span, tool


@pytest.fixture(autouse=True)
def save_all(configure):
    configure(SAVE_EXPERIENCE="always")


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "export.json"
    path.write_text(json.dumps(otlp(shopping())), encoding="utf-8")
    return path


def send(agent, spans, route="/v1/traces"):
    response = agent.http.post(route, otlp(spans), content_type=JSON)
    assert response.status_code == 200, response.content
    return response.json()


def reading(session):
    actions = actions_in(episode.to_record() for episode in session.episodes.all())
    return session.request, actions, session.warnings


def age(**span):
    Trace.objects.update(
        received_at=F("received_at") - timedelta(**span), due_at=F("due_at") - timedelta(**span)
    )


@pytest.mark.parametrize("route", ["/v1/traces", "/api/v1/traces"])
def test_a_whole_trace_is_a_session_at_once(agent, route):
    assert send(agent, shopping(), route) == {}
    session = Session.objects.get(key=agent.key)
    assert reading(session) == (REQUEST, ACTIONS, [])
    assert not reading_again.read_again(session)
    agent.post("outcomes", run_id=TRACE, outcome="success")
    assert Session.objects.get().outcome == "success"


@pytest.mark.parametrize("seed", range(8))
def test_any_order_gives_one_session_and_one_whole_draft(agent, seed):
    spans = shopping(f"{seed + 1:032x}") * 2
    random.Random(seed).shuffle(spans)
    for each in spans:
        send(agent, [each])
        traces.read_waiting()
        summarise_all()
    session = Session.objects.get()
    assert reading(session) == (REQUEST, ACTIONS, [])
    lesson = Experience.objects.get().current.lesson
    assert len(lesson.plan) == 2 and "unlock" in lesson.plan[1].lower()


def test_a_trace_without_its_root_is_read_when_it_falls_quiet_and_half_makes_no_draft(agent):
    send(agent, shopping()[:4])
    job = worker.jobs()["read traces"]
    assert not job() and not Session.objects.exists()
    age(minutes=1)
    assert job() and not job()
    summarise_all()
    assert reading(Session.objects.get()) == (REQUEST, ACTIONS[:2], [NO_ROOT])
    assert not Experience.objects.exists()


def test_draining_does_not_wait_for_a_root(agent, embedder):
    send(agent, shopping()[:-1])
    worker.drain()
    assert reading(Session.objects.get()) == (REQUEST, ACTIONS, [NO_ROOT])
    assert Experience.objects.count() == 1


def test_a_very_late_span_joins_the_original(agent):
    spans = shopping()
    send(agent, spans[:3] + spans[4:])
    age(days=2)
    assert traces.delete_old() and not HeldSpan.objects.exists()
    send(agent, [spans[3]])
    assert reading(Session.objects.get()) == (REQUEST, ACTIONS, [])


def test_keys_never_mix(agent, admin):
    other = Agent("other")
    send(agent, shopping()[:-1])
    send(other, shopping(request="Order a teapot"))
    send(agent, shopping()[-1:])
    assert dict(Session.objects.values_list("key", "request")) == {
        agent.key.pk: REQUEST,
        other.key.pk: "Order a teapot",
    }
    erasing.erase(Session.objects.get(key=agent.key), by=admin)
    send(third := Agent("third"), shopping())
    assert set(Session.objects.values_list("key", flat=True)) == {other.key.pk, third.key.pk}


@pytest.mark.parametrize("is_file_first", [True, False])
@pytest.mark.parametrize("has_key", [True, False])
def test_a_file_of_the_trace_adds_nothing_and_erasing_holds_for_both(
    agent, admin, file, is_file_first, has_key
):
    sender = {"key": agent.key if has_key else None}
    if is_file_first:
        import_folder(file, **sender)
    for each in shopping():
        send(agent, [each])
        traces.read_waiting()
    assert import_folder(file, **sender).unchanged
    assert reading(Session.objects.get()) == (REQUEST, ACTIONS, [])

    erasing.erase(Session.objects.get(), by=admin)
    for spans in ([], shopping()[-2:-1], shopping(), [span(30, 1, 450, 460, tool("late", "pay"))]):
        send(agent, spans)
        assert not HeldSpan.objects.exists()
    import_folder(file, **sender)
    assert not Session.objects.exists()


def test_other_traces_are_held_in_outline_and_not_for_long(agent, monkeypatch):
    monkeypatch.setattr(traces, "MOST_OUTLINES", 5)
    send(agent, shopping()[:1])
    send(agent, [span(1, 0, 0, 9, {"cookie": "secret"}, trace=f"{n:032x}") for n in range(1, 20)])
    assert HeldSpan.objects.count() == 6 and not HeldSpan.objects.filter(content__contains="secret")
    age(hours=2)
    assert traces.delete_old()
    assert Trace.objects.get().source_id == TRACE


def test_a_trace_without_content_says_how_to_switch_it_on(agent):
    answer = send(agent, [span(1, 0, 0, 9, AGENT), span(2, 1, 1, 2, tool("a", "pay"))])
    assert answer == {"partialSuccess": {"errorMessage": NO_CONTENT}}
    summarise_all()
    assert Session.objects.get().warnings == [NO_CONTENT] and not Experience.objects.exists()
    assert not reading_again.read_again(Session.objects.get())


def test_a_span_with_a_bad_id_is_rejected_alone(agent):
    answer = send(agent, [*shopping(), span(9, 0, 0, 9, trace="no id")])
    assert answer["partialSuccess"]["rejectedSpans"] == "1" and Session.objects.exists()


@pytest.mark.parametrize(
    ("body", "kind", "encoding", "status"),
    [
        (b"", PROTOBUF, "", 200),
        (gzip.compress(b"{}"), JSON, "gzip", 200),
        (b"\xff\xff", PROTOBUF, "", 400),
        (b"[1]", JSON, "", 400),
        (b"{", JSON, "", 400),
        (b"{}", JSON, "gzip", 400),
        (gzip.compress(b"{}")[:-9], JSON, "gzip", 400),
        (gzip.compress(bytes(2**21)), PROTOBUF, "gzip", 413),
        (bytes(2**21), PROTOBUF, "", 413),
        (b"{}", JSON, "br", 415),
        (b"{}", "text/plain", "", 415),
    ],
    ids=range(11),
)
def test_statuses(agent, configure, body, kind, encoding, status):
    configure(EXPERIENCE_MAX_UPLOAD_MB=1)
    response = agent.http.generic(
        "POST", "/v1/traces", body, CONTENT_TYPE=kind, HTTP_CONTENT_ENCODING=encoding
    )
    assert response.status_code == status
    assert response["Content-Type"] == (PROTOBUF if kind == PROTOBUF else JSON)
    message = (
        Status.FromString(response.content).message if kind == PROTOBUF else response.json().get("message")
    )
    assert bool(message) == (status != 200)


def test_a_wrong_key_and_too_many_requests(agent, configure):
    refused = Client().post("/v1/traces", otlp(shopping()), content_type=JSON)
    assert refused.status_code == 401 and "OTEL_EXPORTER_OTLP_HEADERS" in refused.json()["message"]
    configure(EXPERIENCE_MAX_REQUESTS_PER_MINUTE=1)
    answers = [agent.http.post("/v1/traces", {}, content_type=JSON) for _ in range(3)]
    assert any(each.status_code == 429 and each["Retry-After"] for each in answers)
