"""A throwaway installation for benchmarks that drive the product from inside and over HTTP."""

import atexit
import os
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]


def set_up(kept: Path | None = None, /, **settings: str) -> None:
    """Start Django on an empty home folder, or a `kept` one. Import the product's models only after this."""
    import django
    from django.core.management import call_command

    from experience_site import home
    from experiences.config import Config

    for name in {*Config.model_fields, "EXPERIENCE_DEMO"} - {"EXPERIENCE_EMBEDDING_MODEL"}:
        os.environ.pop(name, None)
    os.environ.update(settings)
    folder = os.environ["EXPERIENCE_HOME"] = str(kept or tempfile.mkdtemp(prefix="experience-benchmark-"))
    if not kept:
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
    os.environ["DJANGO_SETTINGS_MODULE"] = "experience_site.settings"
    home.prepare()
    django.setup()
    call_command("migrate", verbosity=0)


def empty() -> None:
    """Start again with an empty library, in the same process."""
    from django.core.management import call_command

    call_command("flush", interactive=False, verbosity=0)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def wait_until_up(url: str, seconds: float = 120) -> None:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        with suppress(OSError), urllib.request.urlopen(f"{url}/healthz", timeout=5):
            return
        time.sleep(0.1)
    raise TimeoutError(f"{url} did not come up.")


@contextmanager
def serving() -> Iterator[str]:
    """Run `serve` on that home folder, and give its address."""
    address = f"127.0.0.1:{free_port()}"
    command = [sys.executable, str(ROOT / "manage.py"), "serve", "--bind", address]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as server:
        try:
            wait_until_up(f"http://{address}")
            yield f"http://{address}"
        finally:
            server.terminate()
