"""The messages of OTLP/HTTP's traces route, in protobuf and JSON."""

from typing import Any

from google.protobuf.json_format import MessageToDict, MessageToJson
from google.protobuf.message import Message
from google.rpc.status_pb2 import Status
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import (
    ExportTraceServiceRequest,
    ExportTraceServiceResponse,
)

# Exporters add "/v1/traces" to an address, which people give with or without "/api".
PATHS = ("/v1/traces", "/api/v1/traces")
PROTOBUF = "application/x-protobuf"
JSON = "application/json"
# A body is held in memory whole.
LARGEST_BODY = 64 * 1024**2

# A body and its content type.
Answer = tuple[bytes, str]


def decoded(body: bytes) -> dict[str, Any]:
    return MessageToDict(ExportTraceServiceRequest.FromString(body))


def success(content_type: str | None, rejected: int, note: str) -> Answer:
    response = ExportTraceServiceResponse()
    if rejected or note:
        response.partial_success.rejected_spans = rejected
        response.partial_success.error_message = note
    return _encoded(response, content_type)


def failure(content_type: str | None, detail: str) -> Answer:
    return _encoded(Status(message=detail), content_type)


def _encoded(message: Message, content_type: str | None) -> Answer:
    if content_type == PROTOBUF:
        return message.SerializeToString(), PROTOBUF
    return MessageToJson(message, indent=None).encode(), JSON
