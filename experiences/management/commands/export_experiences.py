from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from experiences import exchange
from experiences.management.base import ProductCommand
from experiences.models import KeyGroup
from experiences.services import groups
from experiences.services.desk import transfer


class Command(ProductCommand):
    help = "Write the approved experiences as JSON lines, which import again, or as Markdown."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", help="- for standard output")
        parser.add_argument(
            "--format",
            type=str.lower,
            choices=list(exchange.FORMATS),
            help="default: markdown for a .md file, otherwise jsonl",
        )
        reach = parser.add_mutually_exclusive_group()
        reach.add_argument(
            "--group",
            action="append",
            metavar="NAME",
            help="add what is for this group to what is for everyone; repeat this for several",
        )
        reach.add_argument("--all-groups", action="store_true", help="add what is for any group")

    def handle(self, *args: Any, file: str, format: str | None, **options: Any) -> None:
        format = format or ("markdown" if file.lower().endswith((".md", ".markdown")) else "jsonl")
        named = groups.existing(options["group"] or ())
        chosen = list(KeyGroup.objects.all()) if options["all_groups"] else named
        _, left_out = transfer.count_export(chosen)
        for sentence in left_out:
            self.tell(sentence)
        pieces = transfer.export_experiences(format, chosen)
        if file == "-":
            for piece in pieces:
                self.stdout.write(piece, ending="")
            return
        with Path(file).open("w", encoding="utf-8", newline="\n") as target:
            target.writelines(pieces)
        self.tell(f"Wrote the approved experiences to {file}.")
