"""Made-up OpenTelemetry traces."""

import json

TRACE = "4bf92f3577b34da6a3ce929d0e0e4736"
REQUEST = "Order the blue kettle (蓝色水壶)"
# Each action of `shopping`, with its result and its error.
ACTIONS = [
    ("search", {"query": "blue kettle"}, "Item 7", ""),
    ("order", {"item": 7}, "", "The basket is locked"),
    ("order", {"item": 7, "unlock": True}, "Ordered", ""),
]


def span(number, parent, start, end, attributes=(), error="", trace=TRACE):
    texts = {key: v if isinstance(v, str) else json.dumps(v) for key, v in dict(attributes).items()}
    return {
        "traceId": trace,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{parent:016x}" if parent else "",
        "name": "span",
        "startTimeUnixNano": str(1_790_000_000 * 10**9 + start),
        "endTimeUnixNano": str(1_790_000_000 * 10**9 + end),
        "attributes": [{"key": key, "value": {"stringValue": text}} for key, text in texts.items()],
        "status": {"code": 2, "message": error} if error else {},
    }


def says(role, *parts):
    return {
        "role": role,
        "parts": [{"type": "text", "content": p} if isinstance(p, str) else p for p in parts],
    }


def call(call_id, name, arguments):
    return {"type": "tool_call", "id": call_id, "name": name, "arguments": arguments}


def result(call_id, response):
    return {"type": "tool_call_response", "id": call_id, "response": response}


def chat(sent, reply):
    return {"gen_ai.operation.name": "chat", "gen_ai.input.messages": sent, "gen_ai.output.messages": [reply]}


def tool(call_id, name, arguments="", response=""):
    return {
        "gen_ai.operation.name": "execute_tool",
        "gen_ai.tool.name": name,
        "gen_ai.tool.call.id": call_id,
        "gen_ai.tool.call.arguments": arguments,
        "gen_ai.tool.call.result": response,
    }


AGENT = {"gen_ai.operation.name": "invoke_agent"}


def shopping(trace=TRACE, request=REQUEST, history=()):
    """Model and tool spans in turn, numbered from 2, and then the root."""
    sent, spans = [says("system", "Be brief."), *history, says("user", request)], []
    for turn, (name, arguments, response, error) in enumerate(ACTIONS, 1):
        time, call_id = 100 * turn, f"call_{turn}"
        reply = says("assistant", call(call_id, name, arguments))
        spans.append(span(2 * turn, 1, time, time + 40, chat(sent, reply), trace=trace))
        ran = tool(call_id, name, arguments, response)
        spans.append(span(2 * turn + 1, 1, time + 50, time + 90, ran, error, trace))
        sent = [*sent, reply, says("tool", result(call_id, response))]
    spans.append(span(8, 1, 400, 440, chat(sent, says("assistant", "It is on its way.")), trace=trace))
    return [*spans, span(1, 0, 0, 500, AGENT, trace=trace)]


def otlp(spans):
    return {"resourceSpans": [{"scopeSpans": [{"scope": {"name": "made-up"}, "spans": spans}]}]}


def actions_in(episodes):
    steps = [step for episode in episodes for step in episode.steps]
    return [(a.function, a.arguments, a.result, a.error) for step in steps for a in step.actions]
