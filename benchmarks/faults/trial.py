"""One server under traffic, and the checks that end every scenario."""

import argparse
import logging
import random
import threading
import time
import traceback
from collections.abc import Callable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import Error, connection

from benchmarks.faults.ledger import Ledger
from benchmarks.faults.machine import Server, wait_for
from benchmarks.faults.traffic import Traffic
from experiences.models import Episode, Revision
from experiences.search import SavedIndex
from experiences.services.retrieval import approved_index
from tests.fake_model import GOOD_REPLY, FakeModel, Request


def look(question: Callable[[], Any]) -> Any:
    """None while the database is away. A connection left open would spare SQLite its crash recovery."""
    try:
        return question()
    except Error:
        return None
    finally:
        connection.close()


class Trial:
    def __init__(self, model: FakeModel, options: argparse.Namespace, log: Path) -> None:
        self.model, self.options = model, options
        self.chance = random.Random(options.seed)
        self.embedding_model = settings.CONFIG.EXPERIENCE_EMBEDDING_MODEL
        self.server, self.ledger = Server(options.port, log, waitress=options.waitress), Ledger()
        self.traffic = Traffic(self.server.address, self.ledger, options.seed)
        self.figures: dict[str, Any] = {}
        self._stop = threading.Event()
        self._threads: list[threading.Thread] = []
        logging.getLogger("experiences").setLevel(logging.ERROR)  # We look at a damaged index on purpose.
        model.replies = [self.good_reply]
        connection.close()

    def __enter__(self) -> "Trial":
        self.server.start()
        return self

    def __exit__(self, *error: object) -> None:
        self._stop.set()
        self.server.kill_all()

    def good_reply(self, request: Request) -> dict[str, Any]:
        """No two are alike, so that no draft can pass for an approved one."""
        with self.traffic.phases["drafting"].under_way():
            time.sleep(0.1)
        self.model.requests.clear()
        mark = time.monotonic_ns()
        return GOOD_REPLY | {"Plan": [f"Click 'Tab {mark}'"], "Tips": [f"Mind row {mark}."], "Wordings": []}

    def wait_until_up(self) -> None:
        wait_for("the server to answer", lambda: self.traffic.send("/healthz", "GET"), pause=0.5)

    def start_traffic(self) -> None:
        self.wait_until_up()
        self._stop.clear()
        actors = {self.traffic.upload: 0.6, self.traffic.review: 0.3, self.traffic.ask: 0.4}
        self._threads = [
            threading.Thread(target=self._act, args=pair, daemon=True) for pair in actors.items()
        ]
        for thread in self._threads:
            thread.start()

    def stop_traffic(self) -> None:
        self._stop.set()
        for thread in self._threads:
            thread.join()

    def _act(self, action: Callable[[], None], pause: float) -> None:
        while not self._stop.wait(pause):
            try:
                look(action)
            except Exception:
                self.ledger.note("harness", traceback.format_exc())

    def work(self, count: int = 5) -> None:
        """Wait for that many more uploads, drafts, decisions and served experiences."""

        def counts() -> list[int]:
            drafted = look(Episode.objects.filter(state=Episode.State.SUMMARISED).count) or 0
            return [len(self.ledger.uploads), drafted, len(self.ledger.decisions), self.ledger.served]

        goals = [done + count for done in counts()]
        wait_for("work to go on", lambda: all(map(int.__ge__, counts(), goals)), pause=0.5)

    def timed(self, figure: str, step: Callable[[], object]) -> None:
        started = time.monotonic()
        step()
        self.figures.setdefault(figure, []).append(round(time.monotonic() - started, 1))

    def wait_for_drafts(self) -> None:
        undrafted = Episode.objects.exclude(state__in=[Episode.State.SUMMARISED, Episode.State.SKIPPED])
        wait_for(
            "every episode to be drafted or set aside", lambda: look(undrafted.exists) is False, pause=0.5
        )

    def index_is_level(self) -> bool:
        saved = SavedIndex.open(approved_index.index_file())
        try:
            held = saved.load().ids()
        except (OSError, ValueError):
            return False
        wanted = look(lambda: set(Revision.objects.in_service().values_list("pk", flat=True)))
        return held == wanted and self.embedding_model in saved.label.get("made_from", [])

    def settle(self) -> None:
        self.stop_traffic()
        self.wait_until_up()
        self.traffic.expected = {}
        if self.traffic.unsent:
            self.traffic.upload()
        self.wait_for_drafts()
        wait_for("the index to be level", self.index_is_level, 120)

    def check(self) -> None:
        self.ledger.check_uploads()
        self.ledger.check_decisions()
        self.ledger.check_drafts()
        if not self.index_is_level():
            self.ledger.note("index", "The files do not hold exactly the approved revisions.")
        for pk, text in self.ledger.serving.items():
            if text and pk not in [found["id"] for found in self.traffic.retrieve(text[0])]:
                self.ledger.note("search", f"Experience {pk} is approved, but its request does not find it.")
        for upload in self.ledger.uploads:
            self.traffic.retrieve(upload.request)

    def settle_and_check(self) -> None:
        try:
            self.settle()
        finally:
            self.check()

    def report(self) -> dict[str, Any]:
        return {
            "uploads": len(self.ledger.uploads),
            "decisions": len(self.ledger.decisions),
            "served": self.ledger.served,
            "statuses": self.traffic.statuses,
            **self.figures,
            "problems": {check: [len(found), *found[:3]] for check, found in self.ledger.problems.items()},
        }
