"""Calls to shell, file and web tools in plain words, with no more code than one short command."""

import re
from dataclasses import dataclass

from experiences.lib.caches import bounded
from experiences.readers.records import Action

_COMMAND = ("command", "cmd", "commands")
_PATH = ("path", "file_path", "file_name", "filename", "file")
# A phrase, the last words of the tools' names, and the arguments that may hold its subject.
_KINDS = (
    ("run", "bash|shell|terminal|run|exec|execute|command|cmd|powershell", _COMMAND),
    (
        "script",
        "code|python|script|javascript|evaluate|cell|code interpreter|code execution",
        ("code", "script", "input"),
    ),
    ("read_file", "read|read file|view|view file|cat", _PATH),
    ("write_file", "write|write file|create|create file", _PATH),
    ("edit_file", "edit|edit file|patch|replace|insert", _PATH),
    ("delete_file", "delete file", _PATH),
    ("search_files", "grep|glob|search files|find files", ("pattern", "query")),
    ("search_web", "web search|search web|search google|google search", ("query", "queries")),
    ("search_for", "search", ("query",)),
    ("fetch", "fetch|fetch url", ("url",)),
    (
        "open",
        "navigate|go to url|goto|open tab|open url|open program|open page|visit url|new tab",
        ("url", "value"),
    ),
    ("extract", "extract|extract content|extract structured data", ("goal", "query")),
)
_LOOKING = ("read_file", "search_files", "fetch", "extract")
_LOOKING_COMMAND = re.compile(
    r"(?:cat|ls|dir|grep|rg|find|head|tail|pwd|ps|which|wc|sed -n|git (?:diff|log|status|show))\b"
)
_CHANGES_THINGS = re.compile(
    r"(?<![\d&])>|&&|;|\s-(?:delete|exec)\b|\|\s*(?:sudo|tee|sh|bash|xargs (?!grep))"
)
_CHANGE_FOLDER = re.compile(r"^cd \S+ && ")
_WRITES_FILE = re.compile(r"cat\s*(?:<<-?\s*\S+\s*)?>>?\s*(\S+)")
_SHELL = re.compile(r"(?:.*[/\\])?(?:(?:ba|z)?sh|pwsh|powershell|cmd)(?:\.exe)?", re.IGNORECASE)
_PATCHED_FILE = re.compile(r"^\*\*\* (Add|Update|Delete) File: (.+)", re.MULTILINE)
_OPENED_ADDRESS = re.compile(
    r"""\b(?:new_tab|goto|goto_url|navigate)\(\s*(?:url=)?["'](https?://[^"'\s]+)["']"""
)
_INLINE_SCRIPT = re.compile(r"(?:python3?|node) (?:-c|-e|-? ?<<)")


@dataclass(frozen=True)
class ToolUse:
    phrase: str
    subject: str = ""

    @property
    def only_looks(self) -> bool:
        if self.phrase != "run":
            return self.phrase in _LOOKING
        command = re.sub(r'"[^"]*"', "", _CHANGE_FOLDER.sub("", self.subject))
        return bool(_LOOKING_COMMAND.match(command)) and not _CHANGES_THINGS.search(command)


def tool_name(action: Action) -> str:
    """MCP tools are named mcp__server__tool."""
    return action.function.rpartition("__")[2] if action.function.startswith("mcp__") else action.function


def tool_use(action: Action) -> ToolUse | None:
    name = tool_name(action)
    if "str_replace" in name:  # one editor tool, with the verb as an argument
        name = str(action.arguments.get("command") or "edit")
    for phrase, keys in _kinds_named(name[-100:]):
        if key := next((key for key in keys if action.arguments.get(key)), None):
            text = _subject(key, action.arguments[key]).strip()
            return _command(text) if phrase == "run" else ToolUse(phrase, text)
    if name.endswith("apply_patch"):
        return _patch("\n".join(map(str, action.arguments.values())))
    return None


def address_opened(use: ToolUse) -> str:
    """The first page that a script opens in a browser."""
    found = _OPENED_ADDRESS.search(use.subject) if use.phrase == "script" else None
    return found[1] if found else ""


def _subject(key: str, value: object) -> str:
    if not isinstance(value, list):
        return str(value)
    parts = list(map(str, value))
    if len(parts) > 2 and _SHELL.fullmatch(parts[0]) and parts[-2].lower() in ("-c", "-lc", "-command", "/c"):
        return parts[-1]
    return ("; " if key in ("commands", "queries") else " ").join(parts)


def _patch(text: str) -> ToolUse | None:
    """Codex's patches name their files in their own text."""
    changes = _PATCHED_FILE.findall(text)
    verbs = {verb for verb, _ in changes}
    phrase = "write_file" if verbs == {"Add"} else "delete_file" if verbs == {"Delete"} else "edit_file"
    return ToolUse(phrase, ", ".join(dict.fromkeys(path.strip() for _, path in changes))) if changes else None


@bounded(256)
def _kinds_named(name: str) -> list[tuple[str, tuple[str, ...]]]:
    words = re.sub(r"[_-]+|(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return [(phrase, keys) for phrase, endings, keys in _KINDS if re.search(rf"\b(?:{endings})$", words)]


def _command(text: str) -> ToolUse:
    command = _CHANGE_FOLDER.sub("", text)
    if command.startswith("apply_patch") and (patch := _patch(command)):
        return patch
    if "<<" in command and (file := _WRITES_FILE.match(command)):
        return ToolUse("write_file", file[1])
    is_script = "\n" in command and _INLINE_SCRIPT.match(command)
    return ToolUse("script" if is_script else "run", text)
