"""The --encoding option, which both import commands have."""

from collections.abc import Mapping
from typing import Any

from django.core.management import CommandError, CommandParser

from experiences.lib.textfiles import EncodingError, encoding_named


def add_encoding_argument(parser: CommandParser) -> None:
    parser.add_argument(
        "--encoding",
        default="",
        metavar="NAME",
        help="such as gb18030 or windows-1251, if the guess is wrong",
    )


def chosen_encoding(options: Mapping[str, Any]) -> str:
    try:
        return encoding_named(options["encoding"])
    except EncodingError as error:
        raise CommandError(f"--encoding: {error}") from None
