from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.services.retrieval import approved_index


class Command(ProductCommand):
    help = "Bring the index up to date with the approved revisions."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--rebuild", action="store_true", help="start from an empty index")

    def handle(self, *args: Any, rebuild: bool, **options: Any) -> None:
        report = approved_index.sync_index(
            rebuild=rebuild, progress=lambda done, total: self.show_progress(f"Indexed {done} of {total}")
        )
        self.show_progress("")
        self.stdout.write(f"Added {report.added}, removed {report.removed}. The index holds {report.total}.")
