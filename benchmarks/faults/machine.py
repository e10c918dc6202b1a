"""What the faults are done to: the server's processes, a small disk and a PostgreSQL of our own."""

import atexit
import errno
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from benchmarks.scratch import ROOT

T = TypeVar("T")
DISK_MB = 48


def wait_for(what: str, condition: Callable[[], T], seconds: float = 300, pause: float = 0.2) -> T:
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds:g} s in vain for {what}.")
        time.sleep(pause)
    return found


class Server:
    """`serve` and what it starts. Only `serve` itself is ever started from here."""

    def __init__(self, port: int, log: Path, *, waitress: bool = False) -> None:
        self.address, self.log, self.waitress = f"127.0.0.1:{port}", log, waitress
        self.started: list[subprocess.Popen[bytes]] = []

    def start(self, **settings: str) -> None:
        program = ["-m", "benchmarks.faults.as_on_windows"] if self.waitress else [str(ROOT / "manage.py")]
        command = [sys.executable, *program, "serve", "--bind", self.address]
        with self.log.open("ab") as log:
            self.started.append(
                subprocess.Popen(
                    command, env=os.environ | settings, stdout=log, stderr=log, start_new_session=True
                )
            )

    def kill_all(self) -> None:
        for process in self.started:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        self.started.clear()

    def pid_of(self, name: str) -> int | None:
        """Of "serve", "worker", "master" (gunicorn's) or "web" (the process that answers requests)."""
        if name == "serve":
            return self.started[-1].pid
        parent = self.pid_of("master" if name == "web" and not self.waitress else "serve")
        sign = b"\0worker\0" if name == "worker" else b"experience_site.server."
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(OSError):
                its_parent = int((process / "stat").read_bytes().rpartition(b")")[2].split()[1])
                if its_parent == parent and sign in (process / "cmdline").read_bytes():
                    return int(process.name)
        return None

    def find(self, name: str) -> int:
        return wait_for(f"the {name} process", lambda: self.pid_of(name) or 0)


def mount_small_disk(folder: Path) -> Path:
    folder.mkdir()
    if subprocess.call(["mount", "-t", "tmpfs", "-o", f"size={DISK_MB}m", "tmpfs", folder]):
        sys.exit("The disk scenario mounts a tmpfs, which takes root.")
    atexit.register(subprocess.call, ["umount", "--lazy", folder])
    return folder


def fill_disk(filler: Path, leaving: int) -> None:
    assert filler.parent.is_mount(), "Only the small disk may be filled."
    with filler.open("ab", buffering=0) as file:
        try:
            for _ in range(DISK_MB + 1):
                file.write(bytes(2**20))
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
        file.truncate(max(0, file.tell() - leaving))


class Postgres:
    def __init__(self, port: int) -> None:
        self.port = port
        self.state = Path(tempfile.gettempdir(), f"experience-services-{os.getuid()}-{port}")

    def start(self) -> str:
        return re.findall(r"postgres://\S+", self._script("start"))[0]

    def stop(self, *, crash: bool) -> None:
        """SIGQUIT ends it with no checkpoint, so it starts again by crash recovery."""
        pid_file = self.state / "postgres" / "postmaster.pid"
        os.kill(int(pid_file.read_text().split()[0]), signal.SIGQUIT if crash else signal.SIGINT)
        wait_for("PostgreSQL to stop", lambda: not pid_file.exists())

    def remove(self) -> None:
        self._script("stop")

    def _script(self, action: str) -> str:
        environment = os.environ | {"EXPERIENCE_TEST_PORT": str(self.port), "TMPDIR": str(self.state.parent)}
        return subprocess.check_output(
            ["bash", ROOT / ".ci" / "services", action], env=environment, text=True
        )
