from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand, path_argument
from experiences.management.encoding import add_encoding_argument, chosen_encoding
from experiences.models import Role
from experiences.services import accounts, groups
from experiences.services.desk import transfer


class Command(ProductCommand):
    help = (
        "Import exported JSON lines, or a UFO experience.yaml, demonstration file or store folder, as drafts."
    )

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("path", type=path_argument)
        parser.add_argument("--approve-as", metavar="USER", help="a reviewer who vouches for all of it")
        parser.add_argument(
            "--group",
            action="append",
            metavar="NAME",
            help="the group for texts that name none, in place of everyone; repeat this for several",
        )
        add_encoding_argument(parser)
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, path: Path, approve_as: str | None, json: bool, **options: Any) -> None:
        reviewer = accounts.user_named(approve_as, Role.REVIEWER) if approve_as else None
        report = transfer.import_experiences(
            [(path, None)],
            approve_as=reviewer,
            encoding=chosen_encoding(options),
            groups=groups.existing(options["group"] or ()),
        )
        if json:
            self.print_json(asdict(report))
        else:
            for failure in report.failed:
                self.stdout.write(f"failed    {failure.path}: {failure.reason}")
            for row in report.imported:
                if "masked" in row:
                    self.stdout.write(f"masked    {row['id']}: {row['masked']}")
            for row in [*report.imported, *report.unchanged]:
                if "reach_note" in row:
                    self.stdout.write(f"reach     {row['id']}: {row['reach_note']}")
            for row in report.not_approved:
                self.stdout.write(f"draft     {row['id']}: {row['not_approved']}")
            self.stdout.write(f"{report}.")
        self.exit_if_any(report.failed)
