import os
import signal
import threading
from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.services import budget, configuration, worker
from experiences.services.operations import status


class Command(ProductCommand):
    help = "Summarise episodes and keep the index up to date."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--drain", action="store_true", help="stop when nothing is waiting")
        parser.add_argument(
            "--yes", action="store_true", help="accept the cost of a held backlog, and send it"
        )

    def handle(self, *args: Any, drain: bool, yes: bool, **options: Any) -> None:
        config = configuration.current()
        if yes and (held := budget.estimate(budget.held_backlog(config), config)):
            self.tell(f"Sending {held}")
            budget.release(held.newest, by=None)
        if drain:
            self._drain()
            return
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        worker.run(stop)
        # A thread may be inside a model's native code, which aborts when Python shuts down around it.
        os._exit(0)

    def _drain(self) -> None:
        worker.drain(progress=lambda left: self.show_progress(f"{left} episodes to summarise"))
        self.show_progress("")
        counts, config = status.counts(), configuration.current()
        self.stdout.write(f"To review: {counts['queue']}. Failed summaries: {counts['failed_summaries']}.")
        if held := budget.estimate(budget.held_backlog(config), config):
            self.stdout.write(f"Held until you add --yes, or send it from the Review page: {held}")
        if counts["awaiting_summary"] and (cap := budget.cap_reached(config)):
            self.stdout.write(f"Drafting is paused. {cap}")
