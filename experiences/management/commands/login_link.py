from typing import Any

from django.core.management import CommandParser

from experiences.management.base import ProductCommand
from experiences.services import accounts, configuration


class Command(ProductCommand):
    help = "Print a one-time link that logs a user in."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("user")

    def handle(self, *args: Any, user: str, **options: Any) -> None:
        self.stdout.write(configuration.server_address() + accounts.make_link(accounts.user_named(user)))
