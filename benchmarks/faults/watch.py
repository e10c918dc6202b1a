"""What one sender costs everybody else: the time of `/retrieve`, and the server's memory."""

import os
import re
import signal
import statistics
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from benchmarks.faults.machine import wait_for
from benchmarks.faults.trial import Trial

MEMORY_CAP_MB = 2048
SLOWEST_SECONDS = 1.0


def peak_mb(pid: int) -> int:
    with suppress(OSError):
        if found := re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()):
            return int(found[1]) // 1024
    return 0


def prepare(trial: Trial) -> None:
    """Gives the server a few experiences, and takes the baseline."""
    trial.start_traffic()
    trial.work(3)
    trial.settle()
    wait_for("search", lambda: trial.traffic.send("/api/v1/status?search=true", "GET").json()["search_ready"])
    with watched(trial, "baseline"):
        time.sleep(5)


@contextmanager
def watched(trial: Trial, name: str) -> Iterator[dict[str, Any]]:
    """Times `/retrieve` ten times a second. A process that passes the cap is killed, as in a container."""
    pids = {process: trial.server.find(process) for process in ("web", "worker")}
    for pid in pids.values():
        Path(f"/proc/{pid}/clear_refs").write_text("5")  # The peak starts again from now.
    peaks = dict.fromkeys(pids, 0)
    figures = trial.figures[name] = {"peak MB": peaks}
    times: list[float] = []
    done = threading.Event()

    def ask() -> None:
        while not times or not done.wait(0.1):
            started = time.monotonic()
            # No two are alike, so that no cache answers.
            request = f"{trial.ledger.uploads[0].request} by {time.monotonic_ns()}"
            if not trial.traffic.send("/api/v1/retrieve", json={"request": request}):
                trial.ledger.note("retrieve", f"A retrieval failed during {name}.")
            times.append(time.monotonic() - started)

    def cap() -> None:
        while not done.wait(0.02):
            for process, pid in pids.items():
                peaks[process] = max(peaks[process], peak := peak_mb(pid))
                if peak > MEMORY_CAP_MB:
                    trial.ledger.note("memory", f"The {process} process passed the cap during {name}.")
                    os.kill(pid, signal.SIGKILL)
                    return

    threads = [threading.Thread(target=job, daemon=True) for job in (ask, cap)]
    for thread in threads:
        thread.start()
    try:
        yield figures
    finally:
        done.set()
        for thread in threads:
            thread.join()
    figures["retrieve ms"] = {
        "count": len(times),
        "median": round(1000 * statistics.median(times)),
        "slowest": round(1000 * max(times)),
        "slowest was number": times.index(max(times)) + 1,
    }
    if max(times) > SLOWEST_SECONDS:
        trial.ledger.note("retrieve", f"A retrieval took {max(times):.1f} s during {name}.")
