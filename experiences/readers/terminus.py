"""Harbor's Terminus agent, which sends keys to a terminal and sees one screen for a whole turn."""

import re
from contextlib import suppress

from experiences.readers.jsontext import Row, as_dict, as_text, parse_json_text
from experiences.readers.logs import objects
from experiences.readers.records import Limits, ReadError
from experiences.readers.transcript import Transcript, between_tags

FINISH = "mark_task_complete"

# These are tmux's names for keys.
_KEY = re.compile(r"(?:[CMS]-)+\w+|(?:[CM]-)+\W|Enter|Escape|Tab|Space|BSpace|Up|Down|Left|Right|F\d\d?")
_KEY_NAMES = {"C": "ctrl", "M": "alt", "S": "shift", "BSpace": "backspace"}
# An answer to a program's question, or a command to an editor.
_NO_COMMAND = re.compile(r"[ynq]|yes|no|:\w{1,2}!?|\x1b.*", re.IGNORECASE | re.DOTALL)
_SCREEN_START = re.compile(r"^(?:New Terminal Output|Current Terminal Screen):\n?", re.MULTILINE)
_CONFIRMATION = "\n\nAre you sure you want to mark the task as complete?"
_PROMPT = re.compile(r"(?:\(\S+\) )?(?:\S+@\S+|bash-[\d.]+)?[#$]")
_SHELL_FAULT = re.compile(r"-?(?:ba)?sh: .+")
_PROGRAM_FAULT = re.compile(
    r"(?:E|fatal|ERROR|[Ee]rror): .+|make(?:\[\d+\])?: \*\*\* .+|[\w.]+(?:Error|Exception): .+"
    r"|[\w./-]+: .*(?:No such file or directory|Permission denied|(?:Is|Not) a directory|fatal error).*"
)
# What these print is a file's text, which may tell of any error.
_SHOWS_TEXT = ("cat", "head", "tail", "grep", "sed", "awk", "less", "echo", "printf", "journalctl")
# A long command wraps on the screen, so only its start is looked for.
_ECHO_LENGTH = 40
_LONGEST_SCREEN = 20_000


def is_keystrokes(call: Row) -> bool:
    return isinstance(as_dict(call.get("arguments")).get("keystrokes"), str)


def parse_reply(reply: str, limits: Limits) -> tuple[str, list[Row]]:
    """The thought and the calls in a reply that Harbor's `raw_content` option kept as the model wrote it."""
    if "<response>" in reply:
        fields: Row = {tag: between_tags(reply, tag) for tag in ("analysis", "plan", "task_complete")}
        parts = [part for part in reply.split("<keystrokes")[1:] if "</keystrokes>" in part]
        keys = [part.partition(">")[2].partition("</keystrokes>")[0] for part in parts]
        fields["commands"] = [{"keystrokes": each} for each in keys]
    else:
        fields = {}
        with suppress(ReadError):
            fields = as_dict(parse_json_text(reply[reply.find("{") : reply.rfind("}") + 1], limits))
    if "commands" not in fields:
        return reply, []
    calls = [{"function_name": "bash_command", "arguments": each} for each in objects(fields["commands"])]
    if as_text(fields.get("task_complete")).lower() == "true":
        calls.append({"function_name": FINISH})
    return "\n".join(as_text(fields.get(key)) for key in ("analysis", "plan")), calls


def add_calls(calls: list[Row], observation: str, transcript: Transcript) -> None:
    """Add a turn's calls, each with its own part of the screen."""
    sent = [call["arguments"]["keystrokes"] if is_keystrokes(call) else None for call in calls]
    screen = _SCREEN_START.split(observation.partition(_CONFIRMATION)[0], maxsplit=1)[-1]
    outputs = _outputs(sent, screen[-_LONGEST_SCREEN:])
    for index, (call, keys) in enumerate(zip(calls, sent, strict=True)):
        name, arguments = (
            (call.get("function_name"), call.get("arguments")) if keys is None else _meaning(keys)
        )
        action = transcript.call(name, arguments, call.get("tool_call_id"))
        output, is_own = outputs.get(index, ("", False))
        transcript.answer(call.get("tool_call_id"), output)
        action.error = _fault(keys, output) if keys and is_own and name == "bash_command" else ""


def _meaning(keys: str) -> tuple[str, Row]:
    text = keys.strip()
    if not text and "\n" not in keys:
        return ("press", {"keys": ["space"]}) if keys else ("wait", {})
    if not text or _KEY.fullmatch(text):
        parts = re.split(r"(?<=[CMS])-", text or "Enter")
        return "hotkey", {"keys": [_KEY_NAMES.get(part, part).lower() for part in parts]}
    if keys.endswith(("\n", "\r")) and not _NO_COMMAND.fullmatch(text):
        return "bash_command", {"command": text}
    return "type", {"text": keys}


def _outputs(sent: list[str | None], screen: str) -> dict[int, tuple[str, bool]]:
    """For a call's index: its output, and whether that is surely its own.

    The screen is cut where a command stands after a prompt. If none does, it all goes to the last.
    """
    typed = [index for index, keys in enumerate(sent) if keys is not None]
    echoes: list[tuple[int, int]] = []
    start = 0
    for index in typed:
        if head := (sent[index] or "").strip().partition("\n")[0][:_ECHO_LENGTH]:
            places = [place for mark in "#$" if (place := screen.find(f"{mark} {head}", start)) >= 0]
            if places:
                start = min(places) + 1
                echoes.append((index, screen.rfind("\n", 0, start) + 1))
    if not echoes:
        return {index: (screen.strip(), len(typed) == 1) for index in typed[-1:]}
    outputs = {}
    for (index, begin), (following, end) in zip(echoes, [*echoes[1:], (typed[-1] + 1, None)], strict=True):
        is_own = not any(keys and keys.strip() for keys in sent[index + 1 : following])
        outputs[index] = ("\n".join(_printed(screen[begin:end].partition("\n")[2])), is_own)
    return outputs


def _printed(output: str) -> list[str]:
    return [line.rstrip() for line in output.strip().split("\n") if not _PROMPT.fullmatch(line.strip()[:200])]


def _fault(command: str, output: str) -> str:
    """The screen shows no exit code, so a command has failed only if its last line plainly says so."""
    line = next((line[:500] for line in reversed(_printed(output)) if line), "")
    program = "".join(command.split(maxsplit=1)[:1])
    may_quote = program in _SHOWS_TEXT and not line.startswith(f"{program}: ")
    return line if _SHELL_FAULT.fullmatch(line) or (not may_quote and _PROGRAM_FAULT.fullmatch(line)) else ""
