"""Real `serve` processes for tests."""

import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

from experiences.config import Config
from experiences.management.processes import Address

ROOT = Path(__file__).resolve().parent.parent
MANAGE = [sys.executable, str(ROOT / "manage.py")]
PATIENCE = 60


def free_address():
    with socket.create_server(("127.0.0.1", 0)) as free:
        return Address(*free.getsockname())


def own_environment(**settings):
    """This process's environment, without its settings."""
    ours = {*Config.model_fields, "DJANGO_SETTINGS_MODULE", "EXPERIENCE_DEMO"}
    return {name: value for name, value in os.environ.items() if name.upper() not in ours} | settings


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
