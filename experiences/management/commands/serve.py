from typing import Any

from django.conf import settings
from django.core.management import CommandParser, call_command
from django.db import connection

from experiences.management.base import ProductCommand
from experiences.management.processes import Address, supervise
from experiences.models import User
from experiences.services import accounts, configuration, demo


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
        url = configuration.server_address()
        lines = [f"Experience Base is at {url}/ (Ctrl+C stops it)."]
        if settings.DEMO:
            lines.append(f"Log in with this one-time link:\n\n    {url}{accounts.make_link(demo.load())}")
        elif not User.objects.exists():
            lines.append(
                f"Create the first admin with this one-time link:\n\n    {url}{accounts.make_link(None)}"
            )
        connection.close()
        supervise(address, on_ready=lambda: self.stdout.write("\n" + "\n".join(lines) + "\n\n"))
