"""The messages on a span: the GenAI conventions' parts, Google ADK's contents, and the older chat forms."""

import re
from dataclasses import dataclass, field
from typing import Any

from experiences.readers.jsontext import Row, as_dict, as_int, as_list, as_text, parse_json_text
from experiences.readers.logs import at, objects
from experiences.readers.otel.spans import Span
from experiences.readers.records import Limits, ReadError

_ROLES = {"model": "assistant", "ai": "assistant", "human": "user", "function": "tool"}
_MESSAGE_EVENT = re.compile(r"gen_ai\.(user|assistant|tool)\.message")
_NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.(\d{1,6})\.(?:tool_calls\.(\d{1,6})\.)?(\w+)")
# Google ADK retells what other agents did in user messages that begin like this.
_RETOLD = "For context:"


@dataclass(eq=False)
class Call:
    id: str
    name: str
    # None where the trace does not hold them.
    arguments: Any = None
    result: Any = None
    is_answered: bool = False
    error: str = ""
    images: list[str] = field(default_factory=list)


@dataclass
class Message:
    role: str
    texts: list[str] = field(default_factory=list)
    images: list[str] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    results: list[Call] = field(default_factory=list)

    @property
    def text(self) -> str:
        return "\n".join(filter(None, self.texts))

    @property
    def is_request(self) -> bool:
        return self.role == "user" and bool(self.text) and not self.text.startswith(_RETOLD)


class Contents:
    """Reads the spans of one trace, and notes whether the messages of any were cut short."""

    def __init__(self, limits: Limits) -> None:
        self.limits = limits
        self.is_damaged = False

    def sent(self, span: Span) -> list[Message]:
        rows = self._rows(span, "gen_ai.input.messages")
        rows = rows or objects(at(self._json(span.get("gcp.vertex.agent.llm_request")), "contents"))
        rows = rows or _numbered(span, "prompt") or self._plain(span.get("gen_ai.prompt"), "user")
        rows = rows or [
            {"role": match[1], **event.attributes}
            for event in span.events
            if (match := _MESSAGE_EVENT.fullmatch(event.name))
        ]
        return [self._message(row, "user") for row in rows]

    def received(self, span: Span) -> list[Message]:
        rows = self._rows(span, "gen_ai.output.messages")
        rows = rows or objects(at(self._json(span.get("gcp.vertex.agent.llm_response")), "content"))
        rows = (
            rows or _numbered(span, "completion") or self._plain(span.get("gen_ai.completion"), "assistant")
        )
        for event in [] if rows else span.events:
            if event.name == "gen_ai.choice":
                rows += self._plain(event.attributes.get("message"), "assistant")
        return [self._message(row, "assistant") for row in rows]

    def whole_run(self, span: Span) -> list[Message]:
        """Pydantic AI puts a run's messages on its agent span, after those of earlier runs."""
        first = as_int(span.get("pydantic_ai.new_message_index")) or 0
        rows = self._rows(span, "pydantic_ai.all_messages")
        # That index counts messages before system prompts and results are split off, so it may be too low.
        messages = [self._message(row, "user") for row in rows]
        asked = [number for number, message in enumerate(messages) if message.is_request]
        return messages[asked[-1] :] if first and asked else messages

    def executed(self, span: Span) -> Call:
        given = span.get(
            "gen_ai.tool.call.arguments",
            "gcp.vertex.agent.tool_call_args",
            "tool_arguments",
            "gen_ai.tool.args",
        )
        result = span.get("gen_ai.tool.call.result", "tool_response", "gen_ai.output")
        # With content switched off, Google ADK writes an empty object for both.
        if result is None and (result := span.get("gcp.vertex.agent.tool_response")) == "{}":
            given, result = None if given == "{}" else given, None
        call_id = as_text(span.get("gen_ai.tool.call.id"))
        call_id = "" if call_id == "<not specified>" else call_id
        return Call(call_id, span.tool_name, self.value(given), self.value(result), True, span.error)

    def value(self, given: Any) -> Any:
        """Attributes cannot always be nested, so structures often come as JSON text."""
        if isinstance(given, str) and given.lstrip().startswith(("{", "[", '"')):
            try:
                return parse_json_text(given, self.limits)
            except ReadError:
                return given
        return given

    def _json(self, given: Any) -> Any:
        value = self.value(given)
        self.is_damaged |= isinstance(value, str) and value.startswith(("{", "["))
        return value

    def _rows(self, span: Span, name: str) -> list[Row]:
        given = span.get(name) or next(filter(None, (e.attributes.get(name) for e in span.events)), None)
        return objects([self._json(item) for item in as_list(self._json(given))])

    def _plain(self, given: Any, role: str) -> list[Row]:
        value = self.value(given)
        rows = [row for row in objects(value) if row.keys() & {"role", "content", "tool_calls"}]
        return rows or ([{"role": role, "content": value}] if value else [])

    def _message(self, row: Row, usual_role: str) -> Message:
        role = as_text(row.get("role")).lower() or usual_role
        message = Message(_ROLES.get(role, role))
        if message.role == "tool" and "parts" not in row:
            call_id = as_text(row.get("tool_call_id") or row.get("id"))
            message.results.append(Call(call_id, as_text(row.get("name")), result=row.get("content")))
            return message
        parts = row.get("parts") or row.get("content")
        if isinstance(parts, str) and any(p.keys() & {"type", "text"} for p in objects(self.value(parts))):
            parts = self.value(parts)
        for part in as_list(parts):
            if isinstance(part, dict):
                self._add_part(part, message)
            else:
                message.texts.append(as_text(part))
        message.calls += [self._call(call) for call in objects(self.value(row.get("tool_calls")))]
        return message

    def _add_part(self, part: Row, message: Message) -> None:
        kind = as_text(part.get("type")).lower()
        if call := as_dict(part.get("function_call") or part.get("functionCall")):
            message.calls.append(self._call(call))
        elif kind in ("tool_call", "server_tool_call", "tool_use"):
            message.calls.append(self._call(part))
        elif answer := as_dict(part.get("function_response") or part.get("functionResponse")):
            message.results.append(self._result(answer))
        elif kind in ("tool_call_response", "server_tool_call_response", "tool_result"):
            message.results.append(self._result(part))
        elif kind in ("blob", "binary", "uri"):
            media = as_text(part.get("modality") or part.get("mime_type") or part.get("media_type"))
            if media.startswith("image"):
                message.images.append(as_text(part.get("content") or part.get("uri")))
        elif kind in ("", "text", "reasoning", "thinking", "input_text", "output_text"):
            message.texts.append(as_text(part.get("content") or part.get("text")))

    def _call(self, part: Row) -> Call:
        tool = as_dict(part.get("function")) or part
        given = _first(tool, "arguments", "args", "input", "server_tool_call")
        return Call(as_text(part.get("id")), as_text(tool.get("name")), self.value(given))

    def _result(self, part: Row) -> Call:
        result = self.value(_first(part, "response", "result", "content", "server_tool_call_response"))
        error = (as_text(result) or "The action failed.") if part.get("is_error") is True else ""
        call_id = as_text(part.get("id") or part.get("tool_use_id"))
        return Call(call_id, as_text(part.get("name")), result=result, error=error)


def _first(row: Row, *keys: str) -> Any:
    return next((row[key] for key in keys if row.get(key) is not None), None)


def _numbered(span: Span, side: str) -> list[Row]:
    """Older emitters spread messages over attributes such as `gen_ai.prompt.0.role`."""
    rows: dict[int, Row] = {}
    calls: dict[tuple[int, int], Row] = {}
    for name, value in span.attributes.items():
        if (match := _NUMBERED.fullmatch(name)) and match[1] == side:
            row = rows.setdefault(int(match[2]), {})
            (calls.setdefault((int(match[2]), int(match[3])), {}) if match[3] else row)[match[4]] = value
    for number, place in sorted(calls):
        rows[number]["tool_calls"] = [*objects(rows[number].get("tool_calls")), calls[number, place]]
    return [rows[number] for number in sorted(rows)]
