"""Frozen: what release 0.1.0 hashed of Anthropic's and OpenAI's messages and of browser-use's history."""

from collections.abc import Iterator

from experiences.readers.files import File, Folder
from experiences.readers.jsontext import Row, as_dict, as_list, as_text
from experiences.readers.logs import at, keys_in, load, objects
from experiences.readers.records import Limits
from experiences.readers.released.hashing import Hasher, between_tags

_SENT = ("messages", "input", "items", "conversation", "history", "trajectory")
_RECEIVED = ("output", "new_items")
_WRAPPERS = ("kwargs", "request", "response", "result")
_CALLS = ("tool_use", "server_tool_use", "mcp_tool_use")


def conversations(rows: list[Row]) -> Iterator[list[Row]]:
    wrapped = [(row, [] if "role" in row or "call_id" in row else _messages(row)) for row in rows]
    if not any(messages for _, messages in wrapped):
        yield rows
        return
    current: list[Row] = []
    for row, messages in wrapped:
        if row.get("previous_response_id") or at(row, "request", "previous_response_id"):
            current = current + messages
        elif messages:
            if current and not _repeats(messages, current):
                yield current
            current = messages
    yield current


def _repeats(messages: list[Row], earlier: list[Row]) -> bool:
    sent = next((count for count in range(len(earlier), 0, -1) if _is_input(earlier[count - 1])), 0)
    return len(messages) > len(earlier) and messages[:sent] == earlier[:sent]


def _is_input(message: Row) -> bool:
    return message.get("role") in ("user", "tool") or str(message.get("type")).endswith("_output")


def _messages(row: Row) -> list[Row]:
    found: list[Row] = []
    holders = [row, *objects([row.get(key) for key in _WRAPPERS])]
    for holder in holders:
        sent = next((holder[key] for key in _SENT if holder.get(key)), None)
        found += [{"role": "user", "content": sent}] if isinstance(sent, str) else objects(sent)
        found += [holder] if holder.get("role") == "assistant" else []
        found += objects([at(choice, "message") for choice in as_list(holder.get("choices"))[:1]])
    return found + [item for holder in holders for key in _RECEIVED for item in objects(holder.get(key))]


def anthropic(file: File, folder: Folder, limits: Limits) -> Iterator[Hasher]:
    if not {"role", "content", "type", "name", "input"} <= keys_in(file):
        return
    for rows in conversations(load(file, limits).rows):
        own = [row for row in rows if not row.get("issidechain") and not row.get("ismeta")]
        hasher, reply_id = Hasher(file.name, limits), None
        for message in (as_dict(row.get("message")) or row for row in own):
            if message.get("role") == "user":
                if text := _blocks_text(message.get("content"), hasher).strip():
                    hasher.ask(text)
            elif message.get("role") == "assistant":
                if not reply_id or message.get("id") != reply_id:
                    hasher.next_turn()
                reply_id = message.get("id")
                _add_blocks(message, hasher)
        yield hasher


def _add_blocks(reply: Row, hasher: Hasher) -> None:
    for block in as_list(reply.get("content")):
        if at(block, "type") in _CALLS:
            hasher.call(block.get("name"), block.get("input"), block.get("id"))
        else:
            hasher.think(as_text(at(block, "thinking")) or _blocks_text(block, hasher))


def _blocks_text(content: object, hasher: Hasher) -> str:
    texts = []
    for block in as_list(content):
        if at(block, "type") == "tool_result":
            hasher.answer(block.get("tool_use_id"), _blocks_text(block.get("content"), hasher))
        elif at(block, "type") not in ("image", "browser_state"):
            texts.append(as_text(block.get("text") if isinstance(block, dict) else block))
    return "\n".join(texts)


def openai(file: File, folder: Folder, limits: Limits) -> Iterator[Hasher]:
    keys = keys_in(file)
    if not ({"type", "call_id"} <= keys or ("role" in keys and keys & {"tool_calls", "function_call"})):
        return
    for items in conversations(load(file, limits).rows):
        hasher = Hasher(file.name, limits)
        for item in items:
            add_item(item, hasher)
        yield hasher


def add_item(item: Row, hasher: Hasher) -> None:
    kind, role = as_text(item.get("type")), item.get("role")
    if kind == "reasoning":
        hasher.think(_parts_text(item.get("summary") or item.get("content")))
    elif kind == "computer_call":
        for action in objects(item.get("actions") or item.get("action")):
            hasher.call("computer", action, item.get("call_id"))
    elif kind.endswith("_call"):
        arguments = item.get("arguments") or item.get("input") or item.get("action")
        hasher.call(item.get("name") or kind.removesuffix("_call"), arguments, item.get("call_id"))
    elif kind.endswith("_call_output"):
        hasher.answer(item.get("call_id"), _parts_text(item.get("output")))
        hasher.next_turn()
    elif role in ("tool", "function"):
        hasher.answer(item.get("tool_call_id"), _parts_text(item.get("content")))
    elif role == "user":
        hasher.ask(_parts_text(item.get("content")))
    elif role == "assistant":
        hasher.next_turn()
        hasher.think(as_text(item.get("reasoning_content") or item.get("reasoning")))
        hasher.think(_parts_text(item.get("content")))
        for call in objects(item.get("tool_calls") or item.get("function_call")):
            tool = call.get("function") or call.get("custom") or call
            hasher.call(at(tool, "name"), at(tool, "arguments") or at(tool, "input"), call.get("id"))


def _parts_text(content: object) -> str:
    return text_of(content, images=("image_url", "input_image", "computer_screenshot"))


def text_of(content: object, images: tuple[str, ...]) -> str:
    parts = (part for part in as_list(content) if at(part, "type") not in images)
    return "\n".join(as_text(part.get("text") if at(part, "type") else part) for part in parts)


def browser_use(file: File, folder: Folder, limits: Limits) -> Iterator[Hasher]:
    if "model_output" not in keys_in(file) or keys_in(file).isdisjoint({"history", "interacted_element"}):
        return
    rows = load(file, limits).rows
    for history in [objects(row["history"]) for row in rows if "history" in row] or [rows]:
        if not any("model_output" in item for item in history):
            continue
        hasher = Hasher(file.name, limits)
        requests = (between_tags(as_text(item.get("state_message")), "user_request") for item in history)
        hasher.ask(next(filter(None, requests), ""))
        for item in history:
            if as_text(at(item, "state", "title")).lower().split() != ["initial", "actions"]:
                _add_browser_step(item, hasher)
        yield hasher


def _add_browser_step(item: Row, hasher: Hasher) -> None:
    output, results = as_dict(item.get("model_output")), objects(item.get("result"))
    mind = as_dict(output.get("current_state")) or output
    hasher.next_turn()
    hasher.identify(at(item, "metadata", "step_start_time"))
    hasher.think(as_text(mind.get("thinking")))
    hasher.think(as_text(mind.get("next_goal")))
    hasher.step()
    for index, call in enumerate(objects(output.get("action"))):
        name = next((name for name, arguments in call.items() if arguments is not None), None)
        if name is not None:
            hasher.call(name, call[name])
            for result in results[index : index + 1]:
                hasher.answer(
                    None, as_text(result.get("extracted_content") or result.get("long_term_memory"))
                )
