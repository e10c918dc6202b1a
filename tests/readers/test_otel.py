import base64
import json

import pytest

from experiences.readers import read_path
from experiences.readers.otel.sessions import CUT_SHORT, NO_CONTENT, NO_ROOT, SEQUEL
from tests.traces import (
    ACTIONS,
    AGENT,
    REQUEST,
    actions_in,
    call,
    chat,
    otlp,
    result,
    says,
    shopping,
    span,
    tool,
)


@pytest.fixture
def read(tmp_path):
    def read(*documents, **options):
        path = tmp_path / "spans.json"
        rows = [otlp(each) if isinstance(each, list) else each for each in documents]
        path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
        return list(read_path(path, **options))

    return read


def tempo(spans):
    def encoded(row):
        ids = {k: base64.b64encode(bytes.fromhex(v)).decode() for k, v in row.items() if k.endswith("Id")}
        return row | ids | {"status": row["status"] and row["status"] | {"code": "STATUS_CODE_ERROR"}}

    return {"batches": [{"instrumentationLibrarySpans": [{"spans": list(map(encoded, spans))}]}]}


def test_every_layout_gives_the_same_session(read):
    [first] = read(shopping())
    assert (first.request, actions_in(first.episodes), first.warnings) == (REQUEST, ACTIONS, [])
    assert (first.outcome, first.episodes[0].steps[-1].comment) == ("unknown", "It is on its way.")
    lines = [[each] for each in [*reversed(shopping()), *shopping()]]
    kept = json.loads(first.originals[0].read())
    for documents in ([tempo(shopping())], [{"trace": otlp(shopping())}], lines, [kept]):
        [session] = read(*documents)
        assert (session.episodes, session.row_hashes) == (first.episodes, first.row_hashes)


def test_jaegers_export_gives_the_same_steps(read):
    def converted(row):
        # The made-up spans are nanoseconds apart, and Jaeger counts in microseconds.
        start, end = (int(row[f"{edge}TimeUnixNano"]) % 10**9 for edge in ("start", "end"))
        tags = {pair["key"]: next(iter(pair["value"].values())) for pair in row["attributes"]}
        if row["status"]:
            tags |= {"error": True, "otel.status_description": row["status"].get("message")}
        parents = [{"refType": "CHILD_OF", "spanID": row["parentSpanId"]}] if row.get("parentSpanId") else []
        return {
            "traceID": row["traceId"],
            "spanID": row["spanId"],
            "operationName": row["name"],
            "references": parents,
            "startTime": start,
            "duration": end - start,
            "tags": [{"key": key, "value": value} for key, value in tags.items()],
        }

    [session] = read({"data": [{"spans": list(map(converted, shopping()))}]})
    [expected] = read(shopping())
    assert (session.episodes, session.row_hashes, session.warnings) == (
        expected.episodes,
        expected.row_hashes,
        [],
    )


def test_each_trace_is_a_session_that_keeps_only_its_own_spans(read):
    web = span(1, 0, 0, 9, {"url.path": "/"}, trace="c" * 32)
    one, other = read([*shopping(), web, *shopping("b" * 32, "Order a teapot")])
    assert (one.request, other.request) == (REQUEST, "Order a teapot")
    assert b"teapot" not in one.originals[0].read()
    assert "no span with GenAI attributes" in read([web])[0].reason


@pytest.mark.parametrize("missing", [[0], [2], [0, 2, 4], [1], [1, 5]])
def test_other_spans_stand_in_for_a_missing_one(read, missing):
    [session] = read([each for number, each in enumerate(shopping()) if number not in missing])
    assert (session.request, actions_in(session.episodes)) == (REQUEST, ACTIONS)


@pytest.mark.parametrize("is_nested", [True, False])
def test_doubled_instrumentation_adds_nothing(read, is_nested):
    doubles = [
        each | {"spanId": "f" + each["spanId"][1:]} | ({"parentSpanId": each["spanId"]} if is_nested else {})
        for each in shopping()[:-1]
    ]
    assert read(shopping() + doubles)[0].episodes == read(shopping())[0].episodes


def test_earlier_turns_and_side_calls_are_not_this_run(read):
    history = [
        says("user", "Find a teapot"),
        says("assistant", call("call_1", "search", {"query": "teapot"})),
        says("tool", result("call_1", "None")),
        says("assistant", "There is none."),
    ]
    title = span(20, 1, 10, 20, chat([says("user", "Name this chat")], says("assistant", "Kettles")))
    assert read([*shopping(history=history), title])[0].episodes == read(shopping())[0].episodes


def test_an_answer_to_the_agent_is_not_the_request(read):
    asked, question = says("user", REQUEST), says("assistant", "Shall I use your saved card?")
    [session] = read(shopping(request="Yes, go ahead", history=[asked, question]))
    assert (session.request, actions_in(session.episodes), session.warnings) == (REQUEST, ACTIONS, [])
    work = [says("assistant", call("a", "cards", {})), says("tool", result("a", "One"))]
    [session] = read(shopping(request="Yes, go ahead", history=[asked, *work, question]))
    assert (actions_in(session.episodes), session.warnings) == (ACTIONS, [SEQUEL])


def test_a_prompt_inside_a_tool_is_no_request(read):
    reply = says("assistant", call("inner", "grep", {"text": "kettle"}))
    inner = [
        span(20, 3, 151, 189, AGENT),
        span(21, 20, 152, 160, chat([says("user", "List the catalogue's files")], reply)),
        span(22, 20, 161, 170, tool("inner", "grep", {"text": "kettle"}, "7")),
    ]
    [session] = read(shopping() + inner)
    assert [episode.request for episode in session.episodes] == [REQUEST]
    assert [action[0] for action in actions_in(session.episodes)] == ["search", "grep", "order", "order"]


def test_google_adk_calls_are_joined_though_their_ids_differ(read):
    asked = {"role": "user", "parts": [{"text": REQUEST}]}
    calls = {"role": "model", "parts": [{"function_call": {"name": "order", "args": {"item": 7}}}] * 2}
    replies = [{"status": "error", "error_message": "Busy"}, {"result": "Ordered"}]
    told = {
        "role": "user",
        "parts": [{"function_response": {"name": "order", "response": r}} for r in replies],
    }

    def model(sent, reply):
        return {
            "gcp.vertex.agent.llm_request": {"contents": sent},
            "gcp.vertex.agent.llm_response": {"content": reply},
        }

    def ran(number):
        given = {"gcp.vertex.agent.tool_call_args": {"item": 7}, "gcp.vertex.agent.llm_request": {}}
        return tool(f"adk-{number}", "order") | given | {"gcp.vertex.agent.tool_response": replies[number]}

    [session] = read(
        [
            span(1, 0, 0, 99),
            span(2, 1, 1, 50, model([asked], calls)),
            span(3, 2, 2, 9, {"gen_ai.operation.name": "generate_content"}),
            span(4, 2, 10, 20, ran(0)),
            span(5, 2, 11, 20, ran(1)),
            span(6, 2, 21, 22, tool("event", "(merged tools)", "N/A")),
            span(7, 1, 60, 70, model([asked, calls, told], {"role": "model", "parts": [{"text": "Done."}]})),
        ]
    )
    assert (session.request, len(session.episodes[0].steps), session.warnings) == (REQUEST, 1, [])
    assert [a[2:] for a in actions_in(session.episodes)] == [
        (json.dumps(replies[0]), "Busy"),
        ("Ordered", ""),
    ]


def test_numbered_attributes_of_older_emitters(read):
    attributes = {
        "gen_ai.request.model": "any",
        "gen_ai.prompt.0.role": "user",
        "gen_ai.prompt.0.content": REQUEST,
        "gen_ai.completion.0.tool_calls.0.name": "order",
        "gen_ai.completion.0.tool_calls.0.arguments": {"item": 7},
    }
    [session] = read([span(1, 0, 0, 9, attributes)])
    assert (session.request, actions_in(session.episodes)) == (REQUEST, [("order", {"item": 7}, "", "")])


def test_how_a_trace_ends(read):
    [failed] = read([*shopping()[:4], span(1, 0, 0, 500, AGENT, "Too many steps")])
    assert (failed.outcome, failed.outcome_source) == ("failure", "agent")
    assert "Too many steps" in failed.outcome_reason
    for spans, status in ((shopping()[:4], "CONTINUE"), (shopping()[:-1], "")):
        [session] = read(spans)
        assert (session.episodes[0].steps[-1].status, session.warnings) == (status, [NO_ROOT])


def test_missing_or_cut_content_is_explained(read):
    bare = [span(1, 0, 0, 9, AGENT), span(2, 1, 1, 2, tool("a", "search"))]
    assert NO_CONTENT in read(bare)[0].reason and NO_CONTENT in read(bare[:1])[0].reason
    assert read(bare, request="Search")[0].warnings == [NO_CONTENT]
    cut = span(20, 1, 450, 460, {"gen_ai.input.messages": '[{"role": "us'})
    assert read([*shopping(), cut])[0].warnings == [CUT_SHORT]
