from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand, path_argument
from experiences.services.retrieval import ufo_store


class Command(ProductCommand):
    help = "Write the approved experiences as a store that stock UFO loads."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", nargs="?", type=path_argument, help="default: EXPERIENCE_SAVED_PATH")
        parser.add_argument("--ufo-version", type=int, choices=[1, 2, 3], default=3)

    def handle(self, *args: Any, folder: Path | None, ufo_version: int, **options: Any) -> None:
        folder = folder or ufo_store.saved_path()
        count = ufo_store.export(
            folder,
            ufo_version,
            progress=lambda done, total: self.show_progress(f"Embedded {done} of {total}"),
        )
        self.show_progress("")
        self.stdout.write(f"Wrote a store for UFO {ufo_version} to {folder}. Experiences in it: {count}.")
        if not str(folder.resolve()).isascii():
            self.tell("UFO on Windows cannot open a store unless its whole path is ASCII.")
