from pathlib import Path
from typing import Any

from django.core.management import CommandParser

from experiences import exchange
from experiences.management.base import ProductCommand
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

    def handle(self, *args: Any, file: str, format: str | None, **options: Any) -> None:
        format = format or ("markdown" if file.lower().endswith((".md", ".markdown")) else "jsonl")
        pieces = transfer.export_experiences(format)
        if file == "-":
            for piece in pieces:
                self.stdout.write(piece, ending="")
            return
        with Path(file).open("w", encoding="utf-8", newline="\n") as target:
            target.writelines(pieces)
        self.tell(f"Wrote the approved experiences to {file}.")
