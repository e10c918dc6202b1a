"""Anthropic's messages, as a list or as Claude Code's JSON lines."""

from collections.abc import Iterator

from experiences.readers.files import File, Folder
from experiences.readers.jsontext import Row, as_dict, as_list, as_text
from experiences.readers.logs import at, keys_in, load, objects
from experiences.readers.messages import runs_in
from experiences.readers.records import Limits, SessionRecord
from experiences.readers.targets import site_of
from experiences.readers.transcript import Transcript, total_cost

DESCRIPTION = "Anthropic messages with tool calls"
FILE_PATTERNS = ()

_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")


def read(file: File, folder: Folder, limits: Limits) -> Iterator[SessionRecord]:
    if not {"role", "content", "type", "name", "input"} <= keys_in(file):
        return
    for log, _, rows in runs_in(load(file, limits)):
        # Leave out a subagent's rows, and those that the program wrote in the user's name.
        own = [row for row in rows if not row.get("issidechain") and not row.get("ismeta")]
        messages = [as_dict(row.get("message")) or row for row in own]
        if not any(block.get("type") in _CALLS for one in messages for block in objects(one.get("content"))):
            continue
        transcript = Transcript("anthropic", log, folder, limits)
        reply_id = None
        for message in messages:
            if message.get("role") == "user":
                _add_user_message(message, transcript)
            elif message.get("role") == "assistant":
                # Claude Code writes one row for each block of a reply.
                if not reply_id or message.get("id") != reply_id:
                    transcript.next_turn()
                reply_id = message.get("id")
                _add_reply(message, transcript)
            else:
                transcript.pass_over(message.get("role"))
        if transcript.awaits_result:
            transcript.note_unfinished()
        transcript.session.cost = total_cost(row.get("total_cost_usd") for row in rows[-1:])
        yield transcript.finish()


def _add_user_message(message: Row, transcript: Transcript) -> None:
    if text := _content(message.get("content"), transcript).strip():
        transcript.ask(text)


def _add_reply(message: Row, transcript: Transcript) -> None:
    for block in as_list(message.get("content")):
        if at(block, "type") in _CALLS:
            transcript.call(block.get("name"), block.get("input"), block.get("id"))
        else:
            transcript.think(as_text(at(block, "thinking")) or _content(block, transcript))


def _content(content: object, transcript: Transcript) -> str:
    """The text of the blocks. Results, images and tabs go to the transcript."""
    texts = []
    for block in as_list(content):
        kind = at(block, "type")
        if kind == "tool_result":
            text = _content(block.get("content"), transcript)
            transcript.answer(
                block.get("tool_use_id"), text, as_text(block.get("is_error")).lower() == "true"
            )
        elif kind == "image":
            transcript.see(at(block, "source", "data") or at(block, "source", "url"))
        elif kind == "browser_state":
            active = next((tab for tab in objects(block.get("tabs")) if tab.get("active")), {})
            transcript.application = site_of(as_text(active.get("url")))
            for step in transcript.steps[-1:]:
                step.application = step.application or transcript.application
        else:
            texts.append(as_text(block.get("text") if isinstance(block, dict) else block))
    return "\n".join(texts)
