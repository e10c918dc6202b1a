"""OpenAI's chat messages and Responses items, which may be mixed in one list."""

from collections.abc import Iterator

from experiences.readers.files import File, Folder
from experiences.readers.jsontext import Row, as_list, as_text
from experiences.readers.logs import at, keys_in, load, objects
from experiences.readers.messages import runs_in
from experiences.readers.records import Limits, SessionRecord
from experiences.readers.transcript import Transcript, total_cost

DESCRIPTION = "OpenAI chat messages or Responses items with tool calls"
FILE_PATTERNS = ()


def read(file: File, folder: Folder, limits: Limits) -> Iterator[SessionRecord]:
    keys = keys_in(file)
    if not ({"type", "call_id"} <= keys or ("role" in keys and keys & {"tool_calls", "function_call"})):
        return
    for log, root, items in runs_in(load(file, limits)):
        if not any(_is_call(item) or item.get("tool_calls") or item.get("function_call") for item in items):
            continue
        kind = "responses" if any(map(_is_call, items)) else "chat"
        transcript = Transcript(f"openai-{kind}", log, folder, limits)
        for item in items:
            add_item(item, transcript)
        transcript.session.cost = stated_cost(root)
        # mini-swe-agent's "Submitted" says nothing of success, but any other status ended the run early.
        status = as_text(at(root, "info", "exit_status"))
        if not status and transcript.awaits_result:
            transcript.note_unfinished()
        if status and status.lower() != "submitted":
            transcript.judge("failure", "agent", f"The run ended with the status {status[:100]}.")
        yield transcript.finish()


def stated_cost(root: Row) -> float | None:
    places = [("info", "model_stats", "instance_cost"), ("total_usage", "response_cost"), ("usage", "cost")]
    return next(filter(None, (total_cost([at(root, *place)]) for place in places)), None)


def add_item(item: Row, transcript: Transcript) -> None:
    kind, role = as_text(item.get("type")), item.get("role")
    if kind == "reasoning":
        transcript.think(_content(item.get("summary") or item.get("content"), transcript))
    elif kind == "computer_call":
        for action in objects(item.get("actions") or item.get("action")):
            transcript.call("computer", action, item.get("call_id"))
    elif _is_call(item):
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        transcript.call(item.get("name") or kind.removesuffix("_call"), arguments, item.get("call_id"))
    elif kind.endswith("_call_output"):
        transcript.answer(item.get("call_id"), _content(item.get("output"), transcript))
        transcript.next_turn()
    elif role in ("tool", "function"):
        transcript.answer(item.get("tool_call_id"), _content(item.get("content"), transcript))
    elif role == "user":
        transcript.ask(_content(item.get("content"), transcript))
    elif role == "assistant":
        _add_reply(item, transcript)
    else:
        transcript.pass_over(role)


def _is_call(item: Row) -> bool:
    return as_text(item.get("type")).endswith("_call")


def _add_reply(message: Row, transcript: Transcript) -> None:
    transcript.next_turn()
    transcript.think(as_text(message.get("reasoning_content") or message.get("reasoning")))
    transcript.think(_content(message.get("content"), transcript))
    for call in objects(message.get("tool_calls") or message.get("function_call")):
        tool = call.get("function") or call.get("custom") or call
        transcript.call(at(tool, "name"), at(tool, "arguments") or at(tool, "input"), call.get("id"))


def _content(content: object, transcript: Transcript) -> str:
    texts = []
    for part in as_list(content):
        if at(part, "type") in ("image_url", "input_image", "computer_screenshot"):
            # With only a file_id, the image is on OpenAI's servers and counts as missing.
            transcript.see(at(part, "image_url", "url") or part.get("image_url") or "[not here]")
        else:
            texts.append(as_text(part.get("text") if at(part, "type") else part))
    return "\n".join(texts)
