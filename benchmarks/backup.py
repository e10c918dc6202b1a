"""Memory of backup and restore, and the waits of a writer beside them (Unix): python -m benchmarks.backup"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

from benchmarks import scratch

BATCH = 1000
STEPS_PER_SCREENSHOT = 10


def grow(episode_id: int, content: object, steps: int) -> None:
    from django.conf import settings

    from experiences.models import Screenshot, Step

    for start in range(Step.objects.count() + 1, steps, BATCH):
        numbers = range(start, min(start + BATCH, steps + 1))
        shots = [Screenshot(os.urandom(32).hex(), "png", 1, 1) for _ in numbers[::STEPS_PER_SCREENSHOT]]
        for shot in Screenshot.objects.bulk_create(shots):
            path = Path(settings.MEDIA_ROOT, shot.file_name)
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(os.urandom(20_000))
        Step.objects.bulk_create(Step(episode_id=episode_id, number=n, content=content) for n in numbers)


def measure(*arguments: str, meanwhile: Callable[[], None] = lambda: None, **settings: str) -> str:
    command = [sys.executable, str(scratch.ROOT / "manage.py"), *arguments]
    child = subprocess.Popen(command, env=os.environ | settings, stdout=subprocess.DEVNULL)
    while not (ended := os.wait4(child.pid, os.WNOHANG))[0]:
        meanwhile()
        time.sleep(0.05)
    _, status, usage = ended
    if status:
        sys.exit(f"{arguments[0]} failed.")
    return f"{usage.ru_utime + usage.ru_stime:.0f} s, {usage.ru_maxrss / 1024:.0f} MB"


def main() -> None:
    scratch.set_up()
    from experiences.models import Event, Screenshot, Step
    from experiences.services.intake import ingest

    ingest.import_paths([scratch.ROOT / "experiences" / "demo_sessions" / "export-pdf"], ingest.Delivery())
    step, waits = Step.objects.all()[0], []

    def write() -> None:
        started = time.monotonic()
        Event.objects.create(actor="benchmark", verb=Event.Verb.COMMENTED)
        waits.append(time.monotonic() - started)

    print("| Steps | Screenshots | File | Backup | Slowest write meanwhile | Restore |\n" + "|---" * 6 + "|")
    for steps in (20_000, 200_000):
        grow(step.episode_id, step.content, steps)
        waits.clear()
        with tempfile.TemporaryDirectory() as folder:
            file = Path(folder, "backup.tar")
            backup = measure("backup", str(file), meanwhile=write)
            restore = measure("restore", str(file), EXPERIENCE_HOME=f"{folder}/home")
            sizes = f"{steps:,} | {Screenshot.objects.count():,} | {file.stat().st_size / 1e6:.0f} MB"
            print(f"| {sizes} | {backup} | {max(waits) * 1000:.0f} ms | {restore} |", flush=True)


if __name__ == "__main__":
    main()
