"""The rollout files that Codex CLI keeps of its sessions: the model's items, with events among them."""

import re

from experiences.readers.calls import action_of
from experiences.readers.codex_calls import Work, command_line, scripted_command, work_in
from experiences.readers.failures import failure_in
from experiences.readers.jsontext import Row, as_dict, as_int, as_list, as_text
from experiences.readers.logs import at
from experiences.readers.openai import add_item
from experiences.readers.prompts import read_prompt
from experiences.readers.records import Action, Limits
from experiences.readers.transcript import Transcript

_CALLS = ("function_call", "custom_tool_call", "local_shell_call")
_SHELLS = ("shell", "shell_command", "exec_command", "local_shell", "container.exec")
_HEADER = re.compile(
    r"(?:(?:Chunk ID:|Wall time|Exit code:|Process (?:exited|running)|Script (?:completed|running|failed)"
    r"|Original token count:|Total output lines:)[^\n]*(?:\n|\Z))+(?:Output:)?"
)
_STILL_RUNNING = re.compile(r"(?:Process running with session|Script running with cell) ID (\S+)")


def add_rollout(rows: list[Row], transcript: Transcript, limits: Limits) -> None:
    items = _standing([_item(row) for row in rows])
    typed = {read_prompt(_typed_text(item)).words for item in items} - {""}
    has_prompts = any(map(_is_prompt, items))
    calls = _Calls(transcript, limits)
    is_turn_open = has_answered = False
    for item in items:
        kind = as_text(item.get("type"))
        if kind in ("task_started", "turn_started", "task_complete", "turn_complete"):
            is_turn_open = kind.endswith("started")
        if kind in ("turn_aborted", "error") or (kind == "task_complete" and item.get("error")):
            transcript.interrupt()
            is_turn_open = False
        elif kind in _CALLS:
            calls.begin(item)
            has_answered = False
        elif kind.endswith("_call_output"):
            calls.end(item)
        elif kind == "user_message" and not has_prompts:
            transcript.ask(_typed_text(item))
        elif item.get("role") == "user" and _is_injected(item, typed):
            continue
        elif kind in ("message", "reasoning", "web_search_call", "image_generation_call") or "role" in item:
            add_item(item, transcript)
            has_answered = item.get("role") == "assistant" and item.get("phase") != "commentary"
        elif kind == "item_completed" or kind.endswith("_end"):
            calls.report(as_dict(item.get("item")) or item)
    is_cut_off = calls.flush() or is_turn_open
    if is_cut_off and not has_answered:
        transcript.interrupt()


def _item(row: Row) -> Row:
    """In early versions, an item was a row by itself."""
    if row.get("type") == "compacted":
        return {"type": "compacted", "summary": at(row, "payload", "message")}
    return as_dict(row.get("payload")) if row.get("type") in ("response_item", "event_msg") else row


def _standing(items: list[Row]) -> list[Row]:
    """The items less the turns that were rolled back, and the summaries written for a compaction."""
    kept: list[Row] = []
    turn_starts: list[int] = []
    for item in items:
        if item.get("type") == "thread_rolled_back":
            count = max(as_int(item.get("num_turns")) or 0, 0)
            if count and turn_starts:
                del kept[turn_starts[-count:][0] :], turn_starts[-count:]
                kept.append({"type": "task_complete"})
        elif item.get("type") == "compacted":
            for earlier in kept[-4:]:
                text = _text(earlier.get("content")) if earlier.get("role") == "assistant" else ""
                if text and as_text(item.get("summary")).endswith(text):
                    earlier.clear()
        else:
            turn_starts += [len(kept)] if _is_prompt(item) else []
            kept.append(dict(item))
    return kept


def _text(content: object) -> str:
    parts = as_list(content)
    return "\n".join(as_text(part.get("text") if at(part, "type") else part) for part in parts).strip()


def _is_prompt(item: Row) -> bool:
    return item.get("role") == "user" and bool(read_prompt(_text(item.get("content"))).words)


def _typed_text(item: Row) -> str:
    if at(item, "item", "type") == "usermessage":
        return _text(at(item, "item", "content"))
    return as_text(item.get("message")) if item.get("type") == "user_message" else ""


def _is_injected(message: Row, typed: set[str]) -> bool:
    """Each version adds new blocks in the user's name, but an event repeats only what a person typed."""
    words = read_prompt(_text(message.get("content"))).words
    return bool(typed) and words not in typed and words.startswith("<") and words.endswith(">")


def add_work(work: Work, transcript: Transcript, call_id: str = "") -> Action:
    action = transcript.call(work.name, work.arguments, call_id)
    transcript.answer(call_id, work.output)
    action.error = work.error
    return action


class _Calls:
    """Joins each call with its result, its later polls and the events that report on it."""

    def __init__(self, transcript: Transcript, limits: Limits) -> None:
        self._transcript, self._limits = transcript, limits
        self._actions: dict[str, Action] = {}
        self._unanswered: set[str] = set()
        self._reported_errors: dict[str, str] = {}
        # Commands that outlived their call, by the id of their process, and the polls that wait for them.
        self._running: dict[str, Action] = {}
        self._polls: dict[str, Action] = {}
        # In code mode the model writes a script, and events tell what the script did.
        self._script: Row = {}
        self._script_work: list[Work] = []

    def begin(self, item: Row) -> None:
        self._add_script()
        call_id = as_text(item.get("call_id") or item.get("id"))
        name = as_text(item.get("name")) or "local_shell"
        self._unanswered.add(call_id)
        if name == "exec" and item.get("type") == "custom_tool_call":
            self._script = item
            return
        given = item.get("arguments") or item.get("input") or item.get("action")
        arguments = action_of("", given, self._limits).arguments
        process = as_text(arguments.get("session_id") or arguments.get("cell_id"))
        if name in ("write_stdin", "wait") and not arguments.get("chars") and process in self._running:
            self._polls[call_id] = self._running[process]
            return
        if name in _SHELLS:
            name, given = _shell_call(name, arguments)
        self._actions[call_id] = self._transcript.call(name, given, call_id)

    def end(self, item: Row) -> None:
        call_id = as_text(item.get("call_id") or item.get("id"))
        is_reported = self._add_script()
        self._unanswered.discard(call_id)
        output = item.get("output")
        text = _text(at(output, "content") or output)
        header = match[0] if (match := _HEADER.match(text)) else ""
        printed = text[len(header) :].strip()
        if text.startswith('{"output"'):
            printed = as_text(action_of("", text, self._limits).arguments.get("output"))
        for part in as_list(output):
            self._transcript.see(at(part, "image_url"))
        error = self._reported_errors.pop(call_id, "") or failure_in(text)
        if header.startswith("Script failed") or at(output, "success") is False:
            error = error or printed[:1_000] or text
        if action := self._polls.pop(call_id, None):
            self._transcript.identify(printed)
            action.result, action.error = f"{action.result}\n{printed}".strip()[-4_000:], error
        elif (action := self._actions.get(call_id)) and not is_reported:
            self._transcript.answer(call_id, printed)
            action.error = error
        if action and (running := _STILL_RUNNING.search(header)):
            self._running[running[1]] = action
        self._transcript.next_turn()

    def report(self, event: Row) -> None:
        call_id = as_text(event.get("call_id") or event.get("id"))
        work = work_in(event, as_text(self._script.get("input")))
        if work and call_id in self._actions:
            self._actions[call_id].error = self._reported_errors[call_id] = work.error
        elif work and self._script:
            self._script_work.append(work)

    def flush(self) -> bool:
        """Add what is still open. Gives whether the last call is without its result."""
        self._add_script()
        return next(reversed(self._actions), None) in self._unanswered

    def _add_script(self) -> bool:
        """Gives whether events stood in for the script."""
        script, done, self._script, self._script_work = self._script, self._script_work, {}, []
        call_id, code = as_text(script.get("call_id")), as_text(script.get("input"))
        for number, work in enumerate(done):
            self._actions[call_id] = add_work(work, self._transcript, "" if number else call_id)
        if script and not done:
            command = scripted_command(code)
            name, arguments = ("exec_command", {"command": command}) if command else ("exec", {"code": code})
            self._actions[call_id] = self._transcript.call(name, arguments, call_id)
        return bool(done)


def _shell_call(name: str, arguments: Row) -> tuple[str, Row]:
    """Time limits and sandbox settings are no part of what was done."""
    command = arguments.get("command") or arguments.get("cmd")
    if isinstance(command, list) and command[:1] == ["apply_patch"]:
        return "apply_patch", {"input": as_text(command[-1])}
    folder = arguments.get("workdir") or arguments.get("working_directory")
    line = command_line(command) if isinstance(command, list) else as_text(command)
    return name, {"command": line, "workdir": folder} if line else arguments
