from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.services import accounts


class Command(ProductCommand):
    help = "Print a new agent key. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="the machine or agent that will hold it")
        parser.add_argument(
            "--group",
            action="append",
            metavar="NAME",
            help="a group for it, which is made if it is new; repeat this for several",
        )
        parser.add_argument(
            "--retrieve-only",
            action="store_true",
            help="it may get experiences and report outcomes, but may send no sessions or traces",
        )

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        _, secret = accounts.add_key(
            name, groups=options["group"] or (), retrieve_only=options["retrieve_only"]
        )
        self.stdout.write(secret)
