"""The OTLP route under each real server, which decides from the headers whose body it takes in."""

import json
import sys

import pytest

from tests.deploy.visitors import Visitor
from tests.servers import running
from tests.test_serve import unix_only
from tests.traces import otlp, shopping

JSON = {"Content-Type": "application/json"}


@pytest.mark.parametrize("name", [pytest.param("gunicorn", marks=unix_only), "waitress"])
def test_large_and_chunked_bodies_are_taken_in(name, host, processes, tmp_path):
    server = host("home", EXPERIENCE_EMBEDDING_MODEL=str(tmp_path / "no-model"), HF_HUB_OFFLINE="1")
    key = server.run("add_key", "machine")
    if name == "gunicorn":
        server.serve()
        wait_for = server.wait_for
    else:
        command = [sys.executable, "-m", "experience_site.server.waitress_server", str(server.address)]
        _, wait_for = processes.enter_context(running(command, server.environment, tmp_path / "server.log"))
    wait_for(server.address.answers)

    # The padding comes first, so that a body which is cut short cannot be read.
    pieces = [b" " * 3_000_000, json.dumps(otlp([*shopping(), {"spanId": "?"}])).encode()]
    with Visitor(server.address.url, key) as agent:
        for content in (b"".join(pieces), iter(pieces)):
            answer = agent.post("/v1/traces", content=content, headers=JSON)
            assert answer.json()["partialSuccess"]["rejectedSpans"] == "1"
    with Visitor(server.address.url, "wrong") as stranger:
        assert stranger.post("/v1/traces", content=pieces[1] * 30, headers=JSON).status_code == 401
