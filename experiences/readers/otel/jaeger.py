"""The JSON that Jaeger's page and API give for a trace, put in OTLP's form."""

from experiences.readers.jsontext import Row, as_int, as_text
from experiences.readers.logs import at, objects


def as_otlp(export: Row) -> Row:
    """`export` has its keys in lower case. If it is not Jaeger's, the result has no spans."""
    traces = objects(export.get("data", export))
    rows = [(trace, row) for trace in traces for row in objects(trace.get("spans")) if "operationname" in row]
    return {"resourceSpans": [_batch(trace, row) for trace, row in rows]}


def _batch(trace: Row, row: Row) -> Row:
    tags = {as_text(tag.get("key")): tag.get("value") for tag in objects(row.get("tags"))}
    service = at(trace, "processes", as_text(row.get("processid")).lower(), "servicename")
    parents = (link for link in objects(row.get("references")) if link.get("reftype") == "CHILD_OF")
    start, duration = as_int(row.get("starttime")) or 0, as_int(row.get("duration")) or 0
    span = {
        "traceId": row.get("traceid"),
        "spanId": row.get("spanid"),
        "parentSpanId": at(next(parents, {}), "spanid"),
        "name": row["operationname"],
        "startTimeUnixNano": str(start * 1_000),
        "endTimeUnixNano": str((start + duration) * 1_000),
        "status": {
            "code": "ERROR" if tags.get("error") is True else tags.get("otel.status_code"),
            "message": tags.get("otel.status_description"),
        },
        "attributes": row.get("tags"),
        "events": [_event(objects(log.get("fields"))) for log in objects(row.get("logs"))],
    }
    scope = {"name": tags.get("otel.scope.name") or tags.get("otel.library.name")}
    return {
        "resource": {"attributes": [{"key": "service.name", "value": service}]},
        "scopeSpans": [{"scope": scope, "spans": [span]}],
    }


def _event(fields: list[Row]) -> Row:
    name = next((field.get("value") for field in fields if field.get("key") == "event"), "")
    return {"name": name, "attributes": fields}
