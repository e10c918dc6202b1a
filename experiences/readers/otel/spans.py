"""Spans, from and to the JSON of OTLP. Tempo's exports differ only in the names of their lists."""

import base64
import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from experiences.readers.jsontext import Row, as_dict, as_int, as_text
from experiences.readers.logs import objects

Kind = Literal["agent", "model", "tool", "other"]

_AGENT_OPERATIONS = ("invoke_agent", "invoke_workflow")
_MODEL_OPERATIONS = ("chat", "generate_content", "text_completion", "call_llm")
_MODEL_ATTRIBUTES = ("gen_ai.request.model", "gen_ai.input.messages", "gcp.vertex.agent.llm_request")
_GENAI_PREFIXES = ("gen_ai.", "gcp.vertex.agent.")
# Google ADK sums up parallel calls in one more span, under this name.
_MERGED_TOOLS = "(merged tools)"


@dataclass(frozen=True)
class Event:
    name: str
    attributes: Row


@dataclass(frozen=True)
class Span:
    trace_id: str
    id: str
    # Empty for the root.
    parent_id: str
    name: str
    start: int
    end: int
    failed: bool = False
    status_message: str = ""
    # The library that made it, and the program that it ran in.
    scope: str = ""
    service: str = ""
    attributes: Row = field(default_factory=dict)
    events: list[Event] = field(default_factory=list)

    def get(self, *names: str) -> Any:
        """The first of these attributes that has a value."""
        return next((value for name in names if (value := self.attributes.get(name)) not in (None, "")), None)

    @property
    def is_genai(self) -> bool:
        return any(name.startswith(_GENAI_PREFIXES) for name in self.attributes)

    @property
    def tool_name(self) -> str:
        return as_text(self.get("gen_ai.tool.name")) or self.name.partition(" ")[2].strip("[] ")

    @property
    def kind(self) -> Kind:
        operation = as_text(self.get("gen_ai.operation.name")).lower()
        if operation in _AGENT_OPERATIONS or self.get("pydantic_ai.all_messages"):
            return "agent"
        if operation == "execute_tool" or (
            not operation and self.get("gen_ai.tool.name", "gcp.vertex.agent.tool_call_args")
        ):
            return "other" if self.tool_name == _MERGED_TOOLS else "tool"
        is_model = operation in _MODEL_OPERATIONS if operation else self.get(*_MODEL_ATTRIBUTES)
        return "model" if is_model else "other"

    @property
    def error(self) -> str:
        """Not empty exactly when the span failed."""
        if not (self.failed or self.get("error.type")):
            return ""
        raised = [event.attributes.get("exception.message") for event in self.events]
        causes = [self.status_message, *reversed(raised), self.get("error.type")]
        return next(filter(None, map(as_text, causes)), "It ended with an error.")

    def overlaps(self, other: "Span") -> bool:
        return (self.start < other.end and other.start < self.end) or self.start == other.start

    def outline(self) -> "Span":
        """Only its place in the trace and its status. Web and database spans may hold credentials."""
        error = self.error[:1_000]
        return replace(
            self, name=self.name[:200], failed=bool(error), status_message=error, attributes={}, events=[]
        )


def spans_in(export: Row) -> Iterator[Span | None]:
    """Yields None for a span whose ids are missing or malformed."""
    export = _fields(export)
    for holder in [export, *map(_fields, objects([export.get("trace"), export.get("result")]))]:
        for batch in map(_fields, objects(holder.get("resourcespans") or holder.get("batches"))):
            resource = _attributes(_fields(batch.get("resource")).get("attributes"))
            service = as_text(resource.get("service.name"))
            groups = batch.get("scopespans") or batch.get("instrumentationlibraryspans")
            for group in map(_fields, objects(groups)):
                scope = _fields(group.get("scope") or group.get("instrumentationlibrary")).get("name")
                for row in objects(group.get("spans")):
                    yield _span(_fields(row), as_text(scope), service)


def export_of(spans: Iterable[Span]) -> bytes:
    """OTLP's JSON, which `spans_in` reads back as the same spans."""
    groups: dict[tuple[str, str], list[Row]] = {}
    for span in spans:
        groups.setdefault((span.service, span.scope), []).append(_row(span))
    batches = [
        {
            "resource": {"attributes": _pairs({"service.name": service})},
            "scopeSpans": [{"scope": {"name": scope}, "spans": rows}],
        }
        for (service, scope), rows in groups.items()
    ]
    return json.dumps({"resourceSpans": batches}, ensure_ascii=False).encode()


def _fields(value: object) -> Row:
    """Writers differ between `traceId`, `traceID` and `trace_id`."""
    return {key.replace("_", "").lower(): item for key, item in as_dict(value).items()}


def _span(row: Row, scope: str, service: str) -> Span | None:
    trace_id, span_id = _id(row.get("traceid"), 16), _id(row.get("spanid"), 8)
    if not (trace_id and span_id):
        return None
    status = _fields(row.get("status"))
    return Span(
        trace_id,
        span_id,
        parent_id=_id(row.get("parentspanid"), 8),
        name=as_text(row.get("name")),
        start=_integer(row.get("starttimeunixnano")),
        end=_integer(row.get("endtimeunixnano")),
        failed=as_text(status.get("code")).upper() in ("2", "STATUS_CODE_ERROR", "ERROR"),
        status_message=as_text(status.get("message")),
        scope=scope,
        service=service,
        attributes=_attributes(row.get("attributes")),
        events=[
            Event(as_text(event.get("name")), _attributes(event.get("attributes")))
            for event in map(_fields, objects(row.get("events")))
        ],
    )


def _id(value: object, size: int) -> str:
    """In lower-case hex, or empty if it is no id. Tempo leaves out leading zeros, or writes base64."""
    text = as_text(value)
    if re.fullmatch(r"[\w+/-]{22}==" if size == 16 else r"[\w+/-]{11}=", text, re.ASCII):
        text = base64.urlsafe_b64decode(text).hex()
    is_valid = re.fullmatch(r"[0-9a-fA-F]+", text) and len(text) <= 2 * size and text.strip("0")
    return text.lower().zfill(2 * size) if is_valid else ""


def _integer(value: object) -> int:
    """A float cannot hold nanoseconds, so digits are read as they are."""
    text = as_text(value)
    return int(text) if re.fullmatch(r"-?[0-9]{1,20}", text) else as_int(value) or 0


def _attributes(pairs: object) -> Row:
    return {as_text(pair.get("key")): _value(pair.get("value")) for pair in map(_fields, objects(pairs))}


def _value(wrapped: object) -> Any:
    if not isinstance(wrapped, dict):
        return wrapped
    for kind, value in _fields(wrapped).items():
        if kind == "arrayvalue":
            return [_value(item) for item in objects(_fields(value).get("values"))]
        if kind == "kvlistvalue":
            return _attributes(_fields(value).get("values"))
        if kind.endswith("value") and value is not None:
            return _integer(value) if kind == "intvalue" else value
    return None


def _row(span: Span) -> Row:
    return {
        "traceId": span.trace_id,
        "spanId": span.id,
        "parentSpanId": span.parent_id,
        "name": span.name,
        "startTimeUnixNano": str(span.start),
        "endTimeUnixNano": str(span.end),
        "status": {"code": 2 if span.failed else 0, "message": span.status_message},
        "attributes": _pairs(span.attributes),
        "events": [{"name": event.name, "attributes": _pairs(event.attributes)} for event in span.events],
    }


def _pairs(attributes: Row) -> list[Row]:
    return [{"key": key, "value": _wrapped(value)} for key, value in attributes.items()]


def _wrapped(value: object) -> Row:
    match value:
        case bool():
            return {"boolValue": value}
        case int():
            return {"intValue": str(value)}
        case float():
            return {"doubleValue": value}
        case str():
            return {"stringValue": value}
        case list():
            return {"arrayValue": {"values": [_wrapped(item) for item in value]}}
        case dict():
            return {"kvlistValue": {"values": _pairs(value)}}
    return {}
