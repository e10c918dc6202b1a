"""`serve` as a person runs it: real processes, on a loopback port."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest
from django.conf import settings

from experiences.config import Config
from experiences.management.processes import Address, web_command
from experiences.services.indexing import index_file

ROOT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(ROOT / "manage.py")]
INDEX = index_file().relative_to(settings.HOME)
PATIENCE = 60

unix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs process groups")


@pytest.fixture
def environment(tmp_path):
    ours = {*Config.model_fields, "DJANGO_SETTINGS_MODULE", "EXPERIENCE_DEMO"}
    inherited = {name: value for name, value in os.environ.items() if name.upper() not in ours}
    return inherited | {
        "EXPERIENCE_HOME": str(tmp_path / "经验 home"),
        # Starting and stopping must not depend on the model, so there is none to download.
        "EXPERIENCE_EMBEDDING_MODEL": str(tmp_path / "no-model"),
        "HF_HUB_OFFLINE": "1",
    }


@pytest.fixture
def address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return Address(*free.getsockname())


@contextmanager
def running(command, environment, log):
    with log.open("wb") as output:
        process = subprocess.Popen(
            command, cwd=ROOT, env=environment, stdout=output, stderr=output, start_new_session=True
        )

    def wait_for(condition):
        deadline = time.monotonic() + PATIENCE
        while not (result := condition()):
            assert process.poll() is None and time.monotonic() < deadline, log.read_bytes()
            time.sleep(0.1)
        return result

    try:
        yield process, wait_for
    finally:
        if sys.platform == "win32":
            process.kill()
        else:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        process.wait()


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
            os.killpg(server.pid, 0)
    assert "Traceback" not in log.read_text(encoding="utf-8")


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
