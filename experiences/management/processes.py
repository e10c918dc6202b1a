"""The web server and the worker, as child processes of `serve`."""

import logging
import os
import signal
import socket
import subprocess
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import ifaddr

from experiences.management import orphans
from experiences.services import configuration
from experiences.services.errors import Refused

logger = logging.getLogger(__name__)

CONNECTIONS = 1000
SECONDS_TO_STOP = 10


@dataclass(frozen=True)
class Address:
    host: str
    port: int

    @classmethod
    def parse(cls, text: str) -> "Address":
        host, _, port = text.strip().rpartition(":")
        if not (port.isdecimal() and 0 < int(port) < 65536):
            raise Refused(f"--bind takes HOST:PORT, such as 127.0.0.1:8000, not {text!r}.")
        return cls(host or "127.0.0.1", int(port))

    def __str__(self) -> str:
        return f"{self.host}:{self.port}"

    @property
    def is_everywhere(self) -> bool:
        return self.host in ("0.0.0.0", "[::]")

    @property
    def is_loopback(self) -> bool:
        return self.host in ("localhost", "[::1]") or self.host.startswith("127.")

    @property
    def url(self) -> str:
        return f"http://{socket.gethostname().lower() if self.is_everywhere else self.host}:{self.port}"

    def check_free(self) -> None:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            socket.create_server((self.host.strip("[]"), self.port), family=family).close()
        except OSError as error:
            cause = (error.strerror or str(error)).partition(" (while")[0]
            raise Refused(f"Cannot listen on {self}: {cause}. Choose another address with --bind.") from None

    def answers(self) -> bool:
        host = "localhost" if self.is_everywhere else self.host.strip("[]")
        with suppress(OSError), socket.create_connection((host, self.port), timeout=1):
            return True
        return False

    def numbers(self) -> list[str]:
        """This machine's IPv4 addresses on its networks."""
        found = (str(ip.ip) for adapter in ifaddr.get_adapters() for ip in adapter.ips if ip.is_IPv4)
        return [number for number in found if not number.startswith(("127.", "169.254."))]

    def names(self) -> list[str]:
        """The host names by which a browser may reach this server."""
        names = [self.host]
        if not self.is_loopback:
            names += [f"{socket.gethostname()}.local", *self.numbers()]
            with suppress(OSError, UnicodeError):
                name, aliases, _ = socket.gethostbyname_ex(socket.gethostname())
                names += [name, *aliases]
        return names


def web_command(address: Address, platform: str = sys.platform) -> list[str]:
    if platform == "win32":
        return ["experience_site.server.waitress_server", str(address)]
    # One process with threads, since each process holds a copy of the embedding model.
    return [
        "gunicorn",
        f"--bind={address}",
        "--workers=1",
        "--worker-class=experience_site.server.gunicorn_worker.Worker",
        f"--worker-connections={CONNECTIONS}",
        # These threads only wait for clients, and start when needed. Those that run Django are in `lanes`.
        f"--threads={CONNECTIONS}",
        "--no-sendfile",
        "--timeout=120",
        "--graceful-timeout=5",
        "--log-level=warning",
        "--no-control-socket",
        "experience_site.wsgi:application",
    ]


def supervise(address: Address, on_ready: Callable[[], None]) -> None:
    """Run both until a signal asks to stop, starting again any that dies."""
    signals: list[int] = []
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda number, _: signals.append(number))

    commands = {"web server": web_command(address), "worker": ["experience_site", "worker"]}
    children = {name: _start(command, address) for name, command in commands.items()}
    try:
        while not signals and not address.answers():
            if children["web server"].poll() is not None:
                raise Refused("The web server stopped while starting; its message is above.")
            time.sleep(0.1)
        if not signals:
            on_ready()
        while not signals:
            dead = [name for name, child in children.items() if child.poll() is not None]
            time.sleep(2 if dead else 0.2)
            for name in [] if signals else dead:
                logger.warning(
                    "The %s stopped (exit %s); starting it again.", name, children[name].returncode
                )
                children[name] = _start(commands[name], address)
    finally:
        _stop(list(children.values()))


def _start(command: list[str], address: Address) -> subprocess.Popen[bytes]:
    project = str(Path(__file__).resolve().parents[2])
    # glibc would give each thread a heap of its own, and each would keep the memory of its longest request.
    environment = {"MALLOC_ARENA_MAX": "2", **os.environ} | {
        "PYTHONPATH": os.pathsep.join(filter(None, [project, os.environ.get("PYTHONPATH")])),
        "EXPERIENCE_ALLOWED_HOSTS": ",".join(
            [*configuration.current().EXPERIENCE_ALLOWED_HOSTS, *address.names()]
        ),
    }
    # -P keeps the current folder off the import path.
    return subprocess.Popen(
        [sys.executable, "-P", "-m", *command], env=environment, preexec_fn=orphans.prevent()
    )


def _stop(children: list[subprocess.Popen[bytes]]) -> None:
    for child in children:
        child.terminate()
    for child in children:
        try:
            child.wait(SECONDS_TO_STOP)
        except subprocess.TimeoutExpired:
            child.kill()
            child.wait()
