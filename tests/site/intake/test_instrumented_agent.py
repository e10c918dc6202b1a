"""Pydantic AI and OpenTelemetry's own exporter, with a stand-in model on loopback."""

import asyncio
import json
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor, SimpleSpanProcessor

from experiences.models import Session
from experiences.readers.otel.sessions import NO_CONTENT
from tests.traces import ACTIONS, REQUEST, actions_in


class Model(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))["messages"]
        turn = sum(message["role"] == "assistant" for message in sent)
        message = {"role": "assistant", "content": "It is on its way."}
        for name, arguments, *_ in ACTIONS[turn : turn + 1]:
            function = {"name": name, "arguments": json.dumps(arguments)}
            calls = [{"id": f"call_{turn}", "type": "function", "function": function}]
            message |= {"content": None, "tool_calls": calls}
        choices = [{"index": 0, "message": message, "finish_reason": "stop"}]
        reply = {"id": "r", "object": "chat.completion", "created": 1, "model": "any", "choices": choices}
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())


@pytest.fixture
def run_agent(live_server, agent, monkeypatch):
    # It is slow to import, so other tests do not wait for it.
    import pydantic_ai
    from pydantic_ai.capabilities import Instrumentation
    from pydantic_ai.models.openai import OpenAIChatModel
    from pydantic_ai.providers.openai import OpenAIProvider

    def search(query: str) -> str:
        return "Item 7"

    def order(item: int, unlock: bool = False) -> str:
        if not unlock:
            raise pydantic_ai.ModelRetry("The basket is locked")
        return "Ordered"

    def run(processor, base="", compression="none", include_content=True):
        monkeypatch.setenv("no_proxy", "*")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", live_server.url + base)
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", f"Authorization=Bearer%20{agent.secret}")
        monkeypatch.setenv("OTEL_EXPORTER_OTLP_COMPRESSION", compression)
        tracing = TracerProvider()
        tracing.add_span_processor(processor(OTLPSpanExporter()))
        settings = pydantic_ai.InstrumentationSettings(
            tracer_provider=tracing, include_content=include_content
        )
        provider = OpenAIProvider(base_url=f"http://127.0.0.1:{server.server_port}/v1", api_key="none")
        model = OpenAIChatModel("any", provider=provider)
        shopper = pydantic_ai.Agent(model, tools=[search, order], capabilities=[Instrumentation(settings)])
        with ThreadPoolExecutor(1) as apart:  # The browser tests may leave an event loop in this thread.
            apart.submit(asyncio.run, shopper.run(REQUEST)).result()
        tracing.shutdown()
        return Session.objects.get(key=agent.key)

    with HTTPServer(("127.0.0.1", 0), Model) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield run
        server.shutdown()


@pytest.mark.parametrize("sending", [(SimpleSpanProcessor, "", "none"), (BatchSpanProcessor, "/api", "gzip")])
def test_a_run_becomes_one_session(run_agent, sending):
    session = run_agent(*sending)
    assert (session.request, session.step_count, session.warnings) == (REQUEST, 3, [])
    first, failed, last = actions_in([session.episodes.get().to_record()])
    assert (first, failed[:2], last) == (ACTIONS[0], ACTIONS[1][:2], ACTIONS[2])
    assert "The basket is locked" in failed[3]


def test_a_run_without_content_says_so(run_agent):
    session = run_agent(BatchSpanProcessor, include_content=False)
    assert (session.step_count, session.warnings) == (3, [NO_CONTENT])
