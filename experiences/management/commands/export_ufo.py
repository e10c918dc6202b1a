from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand, path_argument
from experiences.models import Experience
from experiences.services import groups
from experiences.services.retrieval import ufo_store


class Command(ProductCommand):
    help = "Write the approved experiences as a store that stock UFO loads."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("folder", nargs="?", type=path_argument, help="default: EXPERIENCE_SAVED_PATH")
        parser.add_argument("--ufo-version", type=int, choices=[1, 2, 3], default=3)
        parser.add_argument(
            "--group", action="append", metavar="NAME", help="add what is for this group; may be repeated"
        )

    def handle(
        self,
        *args: Any,
        folder: Path | None,
        ufo_version: int,
        group: list[str] | None = None,
        **options: Any,
    ) -> None:
        folder = folder or ufo_store.saved_path()
        count = ufo_store.export(
            folder,
            ufo_version,
            progress=lambda done, total: self.show_progress(f"Embedded {done} of {total}"),
            groups=groups.existing(group or []),
        )
        self.show_progress("")
        self.stdout.write(f"Wrote a store for UFO {ufo_version} to {folder}. Experiences in it: {count}.")
        if (left_out := Experience.objects.approved().count() - count) > 0:
            self.tell(f"Left out, as they are on trial or for other groups (see --group): {left_out}.")
        if not str(folder.resolve()).isascii():
            self.tell("UFO on Windows cannot open a store unless its whole path is ASCII.")
