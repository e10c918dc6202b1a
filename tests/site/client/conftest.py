import os
import socket
import subprocess
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import experience_client
import pytest
from django.urls import resolve
from experience_client import Client

from experiences.search import calibration_for
from tests.site.client import stand_in


@pytest.fixture(autouse=True)
def machine(monkeypatch, tmp_path):
    """An agent's machine with no settings and no proxy."""
    for name in list(os.environ):
        if name.lower().endswith("_proxy") or name in ("EXPERIENCE_URL", "EXPERIENCE_KEY"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("EXPERIENCE_CLIENT_HOME", str(tmp_path / "客户端"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def api(machine, live_server, agent, monkeypatch):
    monkeypatch.setenv("EXPERIENCE_URL", live_server.url)
    monkeypatch.setenv("EXPERIENCE_KEY", agent.secret)
    return Client()


@pytest.fixture
def serving(api, embedder, configure):
    configure(RAG_EXPERIENCE=True)
    # Warm up as a real server does, because the launcher waits only two seconds for its first answer.
    resolve("/api/v1/status")
    calibration_for(embedder)
    embedder.embed_quickly("Ready")


@pytest.fixture
def closed_url():
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


@pytest.fixture
def fake_server():
    """Starts a server that calls `answer(handler)`, and gives its address and the requests it got."""
    servers = []

    def start(answer):
        seen = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.rfile.read(int(self.headers.get("Content-Length", 0)))
                seen.append(self)
                answer(self)

            do_POST = do_GET

            def reply(self, status, body=b"", headers=()):
                self.send_response(status)
                for name, value in [("Content-Length", len(body)), *headers]:
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        servers.append(ThreadingHTTPServer(("127.0.0.1", 0), Handler))
        Thread(target=servers[-1].serve_forever, args=[0.01], daemon=True).start()
        return f"http://127.0.0.1:{servers[-1].server_port}", seen

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def make_ufo(tmp_path):
    return lambda version, **settings: stand_in.Ufo(tmp_path / "我的 UFO", version, **settings)


@pytest.fixture
def launch():
    def run(ufo, *arguments, typed="", module=("experience_client", "ufo"), **environment):
        environment["PYTHONPATH"] = str(Path(experience_client.__file__).parents[1])
        return subprocess.run(
            [stand_in.python(), "-m", *module, *arguments],
            cwd=ufo.folder,
            env=os.environ | {"PYTHONIOENCODING": "cp1252"} | environment,
            input=typed,
            capture_output=True,
            encoding="cp1252",
            timeout=60,
        )

    return run
