from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.services.desk import watching
from experiences.services.operations import health, status, waits
from experiences.services.retrieval import approved_index

LABELS = {
    "sessions": "Sessions",
    "awaiting_answer": "Sessions waiting for Save",
    "awaiting_summary": "Episodes to summarise",
    "failed_summaries": "Failed summaries",
    "nothing_to_learn": "Episodes with no lesson",
    "queue": "Decisions waiting",
    "needs_a_look": "Needs a look",
    "indexed": "In the index",
}


class Command(ProductCommand):
    help = "Count what is stored and what is waiting."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, json: bool, **options: Any) -> None:
        not_compared = watching.glance(has_worker=health.pulse().worker_is_up)
        counts = status.counts()
        report = {**counts, "indexed": approved_index.indexed_count(), "awaiting_comparison": not_compared}
        if json:
            self.print_json(report)
            return
        for name, label in LABELS.items():
            self.stdout.write(f"{label:<28}{report[name]:>8,}")
        for state, count in counts["experiences"].items():
            self.stdout.write(f"{f'Experiences {state}':<28}{count:>8,}")
        if not_compared:
            self.stdout.write(
                f"More may need a look: the worker has yet to compare {not_compared:,} lessons."
            )
        for wait in waits.why_waiting().pauses:
            self.stdout.write(f"Drafting waits. {wait}")
