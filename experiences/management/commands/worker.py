import os
import signal
import threading
from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.services import status, worker


class Command(ProductCommand):
    help = "Summarise episodes and keep the index level."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--drain", action="store_true", help="stop when nothing is waiting")

    def handle(self, *args: Any, drain: bool, **options: Any) -> None:
        if drain:
            worker.drain(progress=lambda left: self.show_progress(f"{left} episodes to summarise"))
            self.show_progress("")
            counts = status.counts()
            self.stdout.write(
                f"Done. To review: {counts['queue']}. Failed summaries: {counts['failed_summaries']}."
            )
            return
        stop = threading.Event()
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: stop.set())
        worker.run(stop)
        # A thread may be inside a model's native code, which aborts when Python shuts down around it.
        os._exit(0)
