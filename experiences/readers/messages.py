"""Finds the lists of messages in a log, under the keys that programs save them by."""

from collections.abc import Iterator

from experiences.readers.jsontext import Row, as_list
from experiences.readers.logs import Log, at, objects

# The messages that were sent are read before the replies.
_SENT = ("messages", "input", "items", "conversation", "history", "trajectory")
_RECEIVED = ("output", "new_items")
_WRAPPERS = ("kwargs", "request", "response", "result")


def runs_in(log: Log) -> Iterator[tuple[Log, Row, list[Row]]]:
    """Each of `conversations`, together with the log to store as its original."""
    found = list(conversations(log.rows))
    for root, messages in found:
        rows = messages if _messages(root) != messages else [root]
        yield Log(log.file, rows, log.warnings, is_excerpt=True) if len(found) > 1 else log, root, messages


def conversations(rows: list[Row]) -> Iterator[tuple[Row, list[Row]]]:
    """Each conversation's outer object, if it has one, and its messages."""
    wrapped = [(row, [] if "role" in row or "call_id" in row else _messages(row)) for row in rows]
    if not any(messages for _, messages in wrapped):
        yield {}, rows
        return
    root: Row = {}
    current: list[Row] = []
    for row, messages in wrapped:
        if row.get("previous_response_id") or at(row, "request", "previous_response_id"):
            root, current = row, current + messages
        elif messages:
            if current and not _repeats(messages, current):
                yield root, current
            root, current = row, messages
    yield root, current


def _repeats(messages: list[Row], earlier: list[Row]) -> bool:
    """In a log of API calls, each call sends the whole conversation again."""
    sent = next((count for count in range(len(earlier), 0, -1) if _is_input(earlier[count - 1])), 0)
    return len(messages) > len(earlier) and messages[:sent] == earlier[:sent]


def _is_input(message: Row) -> bool:
    return message.get("role") in ("user", "tool") or str(message.get("type")).endswith("_output")


def _messages(row: Row) -> list[Row]:
    found: list[Row] = []
    for holder in [row, *objects([row.get(key) for key in _WRAPPERS])]:
        sent = next((holder[key] for key in _SENT if holder.get(key)), None)
        found += [{"role": "user", "content": sent}] if isinstance(sent, str) else objects(sent)
        found += [holder] if holder.get("role") == "assistant" else []
        found += objects([at(choice, "message") for choice in as_list(holder.get("choices"))[:1]])
    for holder in [row, *objects([row.get(key) for key in _WRAPPERS])]:
        found += [item for key in _RECEIVED for item in objects(holder.get(key))]
    return found
