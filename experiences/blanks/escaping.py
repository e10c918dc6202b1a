"""A value as it must be written so that it stays text inside a web address or a command."""

import re
import shlex
from urllib.parse import quote

from experiences.lesson import SECRETS

_IN_ADDRESS = re.compile(r"https?://[^\s/'\"]+/[^\s'\"]*\Z")
_IN_COMMAND = re.compile(r"(?:Run|运行) `([^`]*)\Z")
_PLAIN = re.compile(r"[\w.,:/\\@+=-]+")


def escaped(value: str, before: str) -> str:
    """`before` is the text that leads up to the value's blank."""
    if value in SECRETS:
        return value
    if "://" in before and _IN_ADDRESS.search(before):
        return quote(value)
    command = _IN_COMMAND.search(before) if "`" in before else None
    # A blank that is the whole command is the asker's own command.
    if not command or not command[1] or _PLAIN.fullmatch(value):
        return value
    if command[1].count("'") % 2:
        return value.replace("'", "'\\''")
    if command[1].count('"') % 2:
        return re.sub(r'["$`]', r"\\\g<0>", value)
    # Double quotes work in every shell, where the value allows them.
    return shlex.quote(value) if re.search(r'["$`%!]', value) else f'"{value}"'
