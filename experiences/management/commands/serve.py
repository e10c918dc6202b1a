from typing import Any

from django.core.management import CommandParser, call_command
from django.db import connection

from experiences.management.base import ProductCommand
from experiences.management.processes import Address, supervise
from experiences.management.welcome import welcome
from experiences.services import configuration


class Command(ProductCommand):
    help = "Set up, then run the web server and the worker until Ctrl+C."
    may_upgrade = True

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--bind", default="127.0.0.1:8000", metavar="HOST:PORT")

    def handle(self, *args: Any, bind: str, **options: Any) -> None:
        address = Address.parse(bind)
        address.check_free()
        call_command("setup")
        configuration.remember_address(address.url)
        message = welcome(address)
        connection.close()
        supervise(address, on_ready=lambda: self.stdout.write(message))
