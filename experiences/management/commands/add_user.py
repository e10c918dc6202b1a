import io
import sys
from typing import Any

from django.core.management import CommandParser

from experiences.lib.textfiles import decode
from experiences.management.base import ProductCommand
from experiences.models import Role
from experiences.services import accounts, configuration


class Command(ProductCommand):
    help = "Add a person. Without a password, prints a one-time link for them."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("name")
        parser.add_argument("--role", choices=Role.values, required=True)
        parser.add_argument(
            "--password-stdin", action="store_true", help="read the password from standard input"
        )

    def handle(self, *args: Any, name: str, role: str, password_stdin: bool, **options: Any) -> None:
        password = _read_password() if password_stdin else None
        user = accounts.add_user(name, role, password)
        self.stdout.write(f"Added {user} as {role}.")
        if password is None:
            self.stdout.write(
                f"Their one-time link: {configuration.server_address()}{accounts.make_link(user)}"
            )


def _read_password() -> str:
    """PowerShell's pipe has an encoding of its own, a byte order mark and CRLF."""
    is_piped = isinstance(sys.stdin, io.TextIOWrapper) and not sys.stdin.isatty()
    line = decode(sys.stdin.buffer.readline()) if is_piped else sys.stdin.readline()
    return line.lstrip("\ufeff").rstrip("\r\n")
