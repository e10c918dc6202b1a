from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.services import accounts


class Command(ProductCommand):
    help = "Print a new agent key. It cannot be shown again."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name", help="the machine or agent that will hold it")

    def handle(self, *args: Any, name: str, **options: Any) -> None:
        _, secret = accounts.add_key(name)
        self.stdout.write(secret)
