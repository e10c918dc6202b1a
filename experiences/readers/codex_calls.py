"""Codex CLI's calls and results, which its versions record in several ways."""

import json
import re
import shlex
from dataclasses import dataclass, field

from experiences.readers.failures import UNEXPLAINED, failure_in, message_of
from experiences.readers.jsontext import Row, as_dict, as_int, as_list, as_text
from experiences.readers.logs import at, objects

_SHELL = re.compile(r"(?:^|[/\\])(?:(?:ba|z|da)?sh|pwsh|powershell|cmd)(?:\.exe)?$", re.IGNORECASE)
_SCRIPT_FLAGS = ("-c", "-lc", "-command", "/c")
# Splitting a line takes more than linear time.
_LONGEST_SPLIT = 20_000
_SCRIPTED_COMMAND = re.compile(r"""\.exec_command\(\s*\{\s*["']?cmd["']?\s*:\s*("(?:[^"\\]|\\.)*+")\s*[,}]""")


@dataclass
class Work:
    """Something that Codex did, as an event reports it."""

    name: str
    arguments: Row = field(default_factory=dict)
    output: str = ""
    error: str = ""


def command_line(command: object) -> str:
    """The command as the model wrote it, without the shell that Codex starts for it."""
    words = [as_text(word) for word in command] if isinstance(command, list) else _split(as_text(command))
    if len(words) > 2 and _SHELL.search(words[0]) and words[-2].lower() in _SCRIPT_FLAGS:
        return words[-1]
    return shlex.join(words) if isinstance(command, list) else as_text(command)


def _split(line: str) -> list[str]:
    try:
        return shlex.split(line) if len(line) < _LONGEST_SPLIT else []
    except ValueError:
        return []


def scripted_command(script: str) -> str:
    """The command of a script that does nothing but run one."""
    found = _SCRIPTED_COMMAND.search(script) if script.count("tools.") == 1 else None
    try:
        return (
            as_text(json.loads(found[1]).encode(errors="replace").decode().replace("\0", "")) if found else ""
        )
    except ValueError:
        return ""


def work_in(event: Row, script: str = "") -> Work | None:
    """`script` is the code that caused the event, if any did."""
    kind = as_text(event.get("type") or event.get("item_type")).replace("_", "")
    if kind in ("commandexecution", "execcommandbegin", "execcommandend"):
        work = _command(event)
    elif kind in ("filechange", "patchapplybegin", "patchapplyend"):
        work = _patch(event, script)
    elif kind in ("mcptoolcall", "mcptoolcallbegin", "mcptoolcallend"):
        work = _mcp_call(event)
    elif kind in ("websearch", "websearchend") or event.get("kind") == "web.search":
        work = Work("web_search", {"query": event.get("query")})
    elif kind == "collabtoolcall":
        work = Work(as_text(event.get("tool")), {"prompt": event.get("prompt")})
    else:
        return None
    if event.get("status") == "declined":
        work.error = "The user declined it."
    elif event.get("success") is False or (event.get("status") == "failed" and not event.get("exit_code")):
        work.error = work.error or work.output[:1_000] or UNEXPLAINED
    return work


def _printed(event: Row) -> str:
    streams = f"{as_text(event.get('stdout'))}\n{as_text(event.get('stderr'))}".strip()
    return as_text(event.get("aggregated_output")) or streams


def _command(event: Row) -> Work:
    output, code = _printed(event), as_int(event.get("exit_code"))
    error = failure_in(f"Exit code: {code}\nOutput:\n{output}") if code else ""
    return Work("shell", {"command": command_line(event.get("command"))}, output, error)


def _patch(event: Row, script: str) -> Work:
    output, changes = _printed(event), event.get("changes")
    if isinstance(changes, dict):
        # The paths are keys, which were put in lower case when the log was loaded.
        written = f"{output}\n{script}"
        names = re.findall(r"(?:^[AMD] |\*\*\* \w+ File: )((?:(?!\\n)[^\n])+)", written, re.MULTILINE)
        paths = list(dict.fromkeys(names)) or list(changes)
    else:
        paths = [as_text(change.get("path")) for change in objects(changes)]
    return Work("apply_patch", {"path": ", ".join(paths)}, output)


def _mcp_call(event: Row) -> Work:
    call = as_dict(event.get("invocation")) or event
    result = as_dict(at(event, "result", "ok") or event.get("result"))
    output = "\n".join(as_text(at(part, "text")) for part in as_list(result.get("content"))).strip()
    error = message_of(event.get("error") or result.get("err"))
    if result.get("iserror") is True or result.get("is_error") is True:
        error = error or output or UNEXPLAINED
    name = f"mcp__{as_text(call.get('server'))}__{as_text(call.get('tool'))}"
    return Work(name, as_dict(call.get("arguments")), output, error[:1_000])
