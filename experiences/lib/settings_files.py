"""A YAML file of settings, ours or UFO's, as people type and paste it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import yaml

from experiences.lib.textfiles import decode
from experiences.lib.yamltext import load_yaml

# What stands before a line's value: its indent, name and colon.
_LEAD = re.compile(r"""\s*+(?:-\s++)?(?:(?:'[^']*+'|"[^"]*+"|[^\s'"#\[{][^:]*+)\s*+:(?:\s++|$))?""")
_QUOTED = re.compile(r"""('(?:[^']|'')*+'|"(?:[^"\\]|\\.)*+")""")
_PLAIN_SPACES = str.maketrans("\u00a0\u3000", "  ")


def read_settings(path: Path, *, missing_ok: bool = False) -> dict[str, Any]:
    """Raises ValueError, naming the file and the cause."""
    try:
        values = load_yaml(_without_paste_marks(decode(path.read_bytes())))
    except OSError as error:
        if missing_ok and isinstance(error, FileNotFoundError):
            return {}
        raise ValueError(f"{path} cannot be read: {error.strerror}.") from None
    except (yaml.YAMLError, ValueError) as error:
        # The parser's whole message quotes the line, which may hold a key.
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}" if mark else str(path)
        raise ValueError(f"{place}: {getattr(error, 'problem', None) or 'not valid YAML'}.") from None
    if not isinstance(values, dict | None):
        raise ValueError(f"{path} must hold lines of the form NAME: value, with a space after the colon.")
    return with_tidy_names(values or {})


def with_tidy_names(values: Mapping[Any, Any]) -> dict[str, Any]:
    return {str(name).strip().upper(): value for name, value in values.items()}


def _without_paste_marks(text: str) -> str:
    """Without code fences, no-break spaces, tabs for indents, and the end mark that Windows' `copy` adds."""
    text = re.sub(r"^```.*$", "", text.rstrip("\x1a"), flags=re.MULTILINE)
    text = "\n".join(map(_with_plain_spaces, text.split("\n")))
    # A tab stands for one level, which is as wide as the smallest indent made of spaces.
    width = min(map(len, re.findall(r"^ +(?=[^\s#])", text, flags=re.MULTILINE)), default=4)
    return re.sub(r"^[ \t]+", lambda indent: indent[0].expandtabs(width), text, flags=re.MULTILINE)


def _with_plain_spaces(line: str) -> str:
    """A wide or no-break space inside a value is meant, as in a mask pattern. Around one it is a slip."""
    start = lead.end() if (lead := _LEAD.match(line)) else 0
    head, value = line[:start].translate(_PLAIN_SPACES), line[start:]
    if value.startswith(("'", '"', "{")) or re.match(r"""\[\s*['"]""", value):
        parts = _QUOTED.split(value)
        parts[::2] = (part.translate(_PLAIN_SPACES) for part in parts[::2])
        return head + "".join(parts)
    comment = re.search(r"\s#", value)
    end = len(value[: comment.start() if comment else None].rstrip())
    return head + value[:end] + value[end:].translate(_PLAIN_SPACES)
