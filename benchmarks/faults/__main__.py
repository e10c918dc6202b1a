"""Faults thrown at a real `serve`, on Linux: python -m benchmarks.faults [SCENARIO ...]

Prints a line of JSON for each scenario, and exits non-zero if any check failed. See docs/faults.md.
"""

import argparse
import atexit
import json
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import scratch
from benchmarks.faults.machine import Postgres, mount_small_disk
from tests.fake_model import FakeModel

SENDERS = ["stalls", "flood", "observation", "members", "caches", "emoji", "chinese"]
SCENARIOS = ["control", "index", "embedding", "serve", "disk", "database", "model", "kills", *SENDERS]


def run(name: str, options: argparse.Namespace) -> bool:
    """One scenario to a process, since Django is set up once."""
    folder = Path(tempfile.mkdtemp(prefix=f"faults-{name}-"))
    started = time.monotonic()
    settings = {"EXPERIENCE_MODEL": "scripted", "EXPERIENCE_MODEL_TIMEOUT": "5"}
    if name in SENDERS:
        settings = {}  # The built-in drafter copies from the log, so a long log reaches the lesson.
    if name == "disk":
        os.environ["TMPDIR"] = tempfile.tempdir = str(mount_small_disk(folder / "disk"))
    if name == "database" or options.postgres:
        postgres = Postgres(options.port + 1)
        atexit.register(postgres.remove)
        settings["DATABASE_URL"] = postgres.start()
    with FakeModel() as model:
        if "EXPERIENCE_MODEL" in settings:
            settings["OPENAI_BASE_URL"] = model.base_url
        scratch.set_up(**settings)
        from benchmarks.faults import scenarios, senders
        from benchmarks.faults.trial import Trial

        with Trial(model, options, folder / "server.log") as trial:
            try:
                getattr(senders if name in SENDERS else scenarios, name)(trial)
                if name != "control":
                    trial.settle_and_check()
            except TimeoutError as error:
                trial.ledger.note("recovery", str(error))
    result = {"scenario": name, "seconds": round(time.monotonic() - started), **trial.report()}
    print(json.dumps(result, ensure_ascii=False), flush=True)
    if result["problems"]:
        print(f"The server's log is {folder / 'server.log'}", file=sys.stderr)
    elif name != "disk":
        shutil.rmtree(folder)
    return not result["problems"]


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help=", ".join(SCENARIOS))
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--port", type=int, default=18300, help="PostgreSQL takes the next five")
    parser.add_argument("--postgres", action="store_true", help="use it in every scenario")
    parser.add_argument("--waitress", action="store_true", help="use the web server that Windows gets")
    parser.add_argument("--other-model", default="sentence-transformers/all-MiniLM-L6-v2")
    options = parser.parse_intermixed_args()
    if unknown := set(options.scenarios) - set(SCENARIOS):
        parser.error(f"There is no scenario named {unknown.pop()}.")
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))  # So that the server is stopped too.
    if len(options.scenarios) == 1:
        return run(options.scenarios[0], options)
    flags = [argument for argument in sys.argv[1:] if argument not in SCENARIOS]
    command = [sys.executable, "-m", "benchmarks.faults", *flags]
    return not sum(subprocess.call([*command, name]) != 0 for name in options.scenarios or SCENARIOS)


if __name__ == "__main__":
    sys.exit(not main())
