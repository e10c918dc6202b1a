"""Every page at 100,000 experiences and 300,000 sessions: python -m benchmarks.scale

The baseline is the same pages at a hundredth of that. `scale_library` makes both libraries.
"""

import argparse
import atexit
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Any

from benchmarks import scale_library, scratch
from benchmarks.scale_library import EXPERIENCES, ON_TRIAL

REPEATS = 20
PAGES = f"""/ /review/ /review/?page=20 /review/folded/ /review/wordings/ /review/look/ /review/look/?page=2
/review/activity/ /review/activity/?actor=admin&verb=approved /review/activity/?q=task+777
/experiences/20/ /experiences/21/ /experiences/2/ /experiences/{ON_TRIAL}/ /experiences/2/runs/
/experiences/{ON_TRIAL}/runs/ /experiences/new/
/library/ /library/?page=15 /library/?app=app3&state=approved /library/?kind=pitfall
/library/?q=freeze /library/?q=nowhere /library/?q=task+777
/library/?sort=most-used /library/?sort=least-used /library/?sort=best /library/?sort=worst
/library/?sort=last-served /library/?sort=longest-unserved /library/?sort=group /library/?sort=best&page=1000
/library/?use=never /library/?use=few /library/?use=10 /library/?success=high /library/?success=low
/library/?success=untold /library/?served=7 /library/?served=not-30 /library/?group=finance /library/?group=everyone
/library/?trial=yes /library/?app=app3&sort=worst /library/?app=app3&group=finance&served=not-30&sort=most-used
/library/?q=freeze&sort=most-used /library/?q=nowhere&sort=best&served=not-30
/library/reach/?app=app3&to=Finance /library/reach/?group=finance&to=everyone /library/reach/?to=Finance /library/reach/?to=everyone
/library/suspend/?app=app3 /library/suspend/?key=pc-0 /library/suspend/?approver=admin /library/export/
/runs/ /runs/?page=50 /runs/?outcome=failure
/sessions/ /sessions/?page=50 /sessions/?app=app3&outcome=failure /sessions/?show=waiting /sessions/?q=freeze
/sessions/?q=nowhere /sessions/40/ /try/?q=freeze+the+top+row /agents/ /settings/ /settings/people/""".split()
ACTIONS = [
    "/library/suspend/?app=app3",
    "/library/reach/?app=app3&to=Finance",
    "/library/suspend/?approver=admin",
]


def logged_in() -> Any:
    from django.test import Client

    from experiences.models import User

    started = time.perf_counter()
    from experience_site import wsgi

    for thread in wsgi.warming:
        thread.join()
    print(f"The server warmed up in {time.perf_counter() - started:.0f} s.", file=sys.stderr)
    client = Client(headers={"Host": "localhost"})
    client.force_login(User.objects.get(username="admin"), "django.contrib.auth.backends.ModelBackend")
    return client


def time_pages(pages: list[str], repeats: int) -> None:
    from django.db import connection, reset_queries
    from django.test.utils import CaptureQueriesContext

    client = logged_in()
    for page in pages:
        times, busy = [], []
        for _ in range(repeats + 1):
            reset_queries()
            start, start_busy = time.perf_counter(), time.thread_time()
            with CaptureQueriesContext(connection) as queries:
                status = client.get(page).status_code
            times.append(1000 * (time.perf_counter() - start))
            busy.append(1000 * (time.thread_time() - start_busy))
            if status != 200:
                sys.exit(f"{page} answered {status}.")
        slow = statistics.quantiles(times[1:], n=20, method="inclusive")[-1]
        figures = (times[0], slow, statistics.median(busy[1:]), len(queries))
        print(page, *(f"{figure:.0f}" for figure in figures), flush=True)


def time_actions() -> None:
    """Press each bulk button and then Undo, while another thread writes down answers as an agent's would be."""
    from django.db import OperationalError, connection

    from experiences.models import Action, AgentKey
    from experiences.services.retrieval import runs

    client, key = logged_in(), AgentKey.objects.first()

    def timed(address: str, fields: dict[str, str]) -> str:
        waits, done = [0.0], threading.Event()

        def ask() -> None:
            while not done.wait(0.2):
                start = time.perf_counter()
                with suppress(OperationalError):  # It gave up, and its wait shows that.
                    runs.record(key, "", "Freeze the top row", "", [])
                waits.append(time.perf_counter() - start)
            connection.close()

        agent = threading.Thread(target=ask)
        agent.start()
        start, start_busy = time.perf_counter(), time.thread_time()
        client.post(address, fields)
        took, busy = time.perf_counter() - start, time.thread_time() - start_busy
        done.set()
        agent.join()
        return f"{took:.1f} s ({busy:.1f} s of processor; an agent waited {max(waits):.1f} s at most)"

    for page in ACTIONS:
        fields = dict(re.findall(r'name="(ids|seen)" value="([^"]*)"', client.get(page).text))
        pressed = timed(page, fields | {"reason": "An audit"})
        action = Action.objects.latest("pk")
        undone = timed(f"/review/undo/action/{action.pk}/", {})
        action.refresh_from_db()
        if not action.is_undone:
            sys.exit(f"{page} could not be undone.")
        print(f"{page}: {action.count:,} in {pressed}. Undo: {undone}.", flush=True)


def one_size(options: argparse.Namespace) -> None:
    kept = options.keep and options.keep.resolve() / str(options.size)
    if options.actions and kept and kept.exists():
        # Actions add to the history, so they get a copy.
        copy = Path(tempfile.mkdtemp(prefix="experience-benchmark-"))
        atexit.register(shutil.rmtree, copy, ignore_errors=True)
        kept = shutil.copytree(kept, copy / "home")
    elif options.actions:
        kept = None
    scratch.set_up(kept)
    from experiences.models import Experience

    if not Experience.objects.exists():
        scale_library.teach_one()
    if Experience.objects.count() < options.size:
        scale_library.multiply(options.size)
    if options.actions:
        time_actions()
    else:
        time_pages([page for page in PAGES if options.only in page], options.repeats)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("size", nargs="?", type=int, help="time only a library of this many experiences")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the libraries here, to use again")
    parser.add_argument("--only", default="", metavar="TEXT", help="only the pages whose address holds this")
    parser.add_argument("--repeats", type=int, default=REPEATS)
    parser.add_argument("--actions", action="store_true", help="time the bulk buttons instead of the pages")
    options = parser.parse_args()
    if options.actions:
        options.size = options.size or EXPERIENCES
    if options.size:
        one_size(options)
        return
    command = [sys.executable, "-m", "benchmarks.scale", *sys.argv[1:]]
    small, large = (
        subprocess.check_output([*command, str(n)], text=True) for n in (EXPERIENCES // 100, EXPERIENCES)
    )
    print(
        "| Page | p95, small | p95, large | Processor, large | First view, large | Queries, small and large |"
    )
    print("|---|---|---|---|---|---|")
    for before, after in zip(small.splitlines(), large.splitlines(), strict=True):
        (page, _, usual, _, few), (_, first, slow, busy, many) = before.split(), after.split()
        print(f"| `{page}` | {usual} ms | {slow} ms | {busy} ms | {first} ms | {few}, {many} |")


if __name__ == "__main__":
    main()
