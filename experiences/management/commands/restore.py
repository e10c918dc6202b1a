from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import CommandParser

from experiences.management.base import ProductCommand, path_argument
from experiences.services.operations.backups import restoring


class Command(ProductCommand):
    help = "Fill an empty home folder and database from a backup of this release or an earlier one."
    needs_schema = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", type=path_argument)

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        restored = restoring.restore(file.expanduser())
        self.stdout.write(
            f"Restored {restored.rows:,} rows and {restored.files:,} files, as of {restored.made_at}, "
            f"for {settings.HOME}"
        )
        for note in restored.notes:
            self.stdout.write(note)
