from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand, path_argument
from experiences.services.errors import Refused
from experiences.services.operations.backups import making


class Command(ProductCommand):
    help = "Write every row, screenshot and original log, the secret and config.yaml to one file."
    needs_schema = False

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", metavar="FILE", help="or a folder, in which it gets a dated name")
        parser.add_argument("--keep", type=int, metavar="N", help="keep only the folder's N newest backups")

    def handle(self, *args: Any, file: str, keep: int | None, **options: Any) -> None:
        if keep is not None and keep < 1:
            raise Refused("--keep must be at least 1.")
        path = path_argument(file)
        is_folder = keep or path.is_dir() or file.endswith(("/", "\\", '"'))
        made = making.into_folder(path, keep) if is_folder else making.to_file(path)
        self.stdout.write(f"Backed up {made.rows:,} rows and {made.files:,} files to {made.path}")
        if made.missing:
            self.tell(
                f"Missing from storage, and so from the backup: {made.missing:,}, such as "
                f"{made.first_missing}. Unless they expired or were erased just now, check the storage."
            )
