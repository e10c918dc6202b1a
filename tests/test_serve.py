"""`serve` as a person runs it: real processes, on a loopback port."""

import http.client
import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import closing
from pathlib import Path

import pytest
from django.conf import settings

from experiences.management.processes import web_command
from experiences.management.welcome import curl
from experiences.services.retrieval.approved_index import index_file
from tests.servers import MANAGE, PATIENCE, free_address, own_environment, running

INDEX = index_file().relative_to(settings.HOME)

unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")


@pytest.fixture
def environment(tmp_path):
    return own_environment(
        EXPERIENCE_HOME=str(tmp_path / "经验 home"),
        # Starting and stopping must not depend on the model, so there is none to download.
        EXPERIENCE_EMBEDDING_MODEL=str(tmp_path / "no-model"),
        HF_HUB_OFFLINE="1",
    )


@pytest.fixture
def address():
    return free_address()


def get(url):
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url, timeout=PATIENCE) as response:
        return response.read().decode()


def refusal(environment, address):
    command = [*MANAGE, "serve", "--bind", str(address)]
    result = subprocess.run(command, env=environment, capture_output=True, encoding="utf-8", timeout=PATIENCE)
    assert result.returncode != 0
    assert len(result.stderr.splitlines()) == 1, result.stderr
    return result.stderr


@unix_only
@pytest.mark.parametrize("send", ["kill", "killpg"], ids=["to serve alone", "to all, as a terminal does"])
def test_it_offers_the_first_admin_link_and_ctrl_c_stops_everything(environment, address, tmp_path, send):
    log = tmp_path / "log"
    with running([*MANAGE, "serve", "--bind", str(address)], environment, log) as (server, wait_for):
        link = wait_for(lambda: re.search(rf"{address.url}/login/\S+(?=\n)", log.read_text("utf-8")))[0]
        assert json.loads(get(f"{address.url}/healthz")) == {"status": "ok"}
        assert 'name="password1"' in get(link)
        wait_for((Path(environment["EXPERIENCE_HOME"]) / INDEX).exists)  # The worker is up.

        getattr(os, send)(server.pid, signal.SIGINT)

        assert server.wait(PATIENCE) == 0
        with pytest.raises(ProcessLookupError):
            for _ in range(100):  # A model's export notices within a moment that its parent has gone.
                os.killpg(server.pid, 0)
                time.sleep(0.1)
    assert not re.search("Traceback|TLS", log.read_text(encoding="utf-8"))


@pytest.mark.skipif(sys.platform == "darwin", reason="macOS cannot tie a child to its parent")
def test_a_killed_serve_leaves_nothing_on_its_port(environment, address, tmp_path):
    with running([*MANAGE, "serve", "--bind", str(address)], environment, tmp_path / "log") as (server, wait):
        wait(address.answers)
        server.kill()
        deadline = time.monotonic() + PATIENCE
        while address.answers():
            assert time.monotonic() < deadline
            time.sleep(0.1)


def test_a_busy_port_is_named_in_one_line(environment, address):
    with socket.create_server((address.host, address.port)):
        message = refusal(environment, address)
    assert str(address) in message and "--bind" in message


def test_a_mistyped_setting_is_named_in_one_line(environment, address):
    message = refusal(environment | {"SAVE_EXPERIENCE": "allways"}, address)
    assert "SAVE_EXPERIENCE" in message and "allways" in message


def test_the_windows_web_server_serves(environment, address, tmp_path):
    subprocess.run([*MANAGE, "setup"], env=environment, check=True)
    command = [sys.executable, "-m", *web_command(address, "win32")]
    with running(command, environment, tmp_path / "log") as (_, wait_for):
        wait_for(address.answers)
        assert json.loads(get(f"{address.url}/healthz")) == {"status": "ok"}
        stylesheet = re.search(r'/static/[^"]+\.css', get(f"{address.url}/login/"))[0]
        assert "{" in get(address.url + stylesheet)


def test_the_windows_web_server_believes_a_trusted_proxy(environment, address, tmp_path):
    environment |= {"EXPERIENCE_URL": "https://localhost:1", "EXPERIENCE_TRUSTED_PROXIES": "127.0.0.1"}
    subprocess.run([*MANAGE, "setup"], env=environment, check=True)
    command = [sys.executable, "-m", *web_command(address, "win32")]
    with running(command, environment, tmp_path / "log") as (_, wait_for):
        wait_for(address.answers)
        with closing(http.client.HTTPConnection(address.host, address.port)) as connection:
            connection.request("GET", "/login/", headers={"X-Forwarded-Proto": "https"})
            assert connection.getresponse().status == 200


def test_curl_on_windows_takes_its_json_from_a_file(settings, tmp_path):
    settings.HOME = tmp_path
    line = curl("http://pc:8000", "KEY", "retrieve", {"request": 'Say "你好"'}, "win32")
    assert line.startswith("curl.exe http://pc:8000/api/v1/retrieve ") and "'" not in line
    assert json.loads(Path(re.search('-d "@(.+)"$', line)[1]).read_bytes()) == {"request": 'Say "你好"'}
