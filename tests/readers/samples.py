"""One made-up run in each format: click Save, then type a name. Each is {path: JSON value, rows or bytes}."""

import base64
import json

from tests.ufo_logs import png

REQUEST = "Save the 报告 as Q3"
THOUGHT = "I will click the Save button to open the dialog."
MIDDLE, END = png("middle"), png("end")


class Lines(list):
    """Rows that are saved as JSON lines."""


def inline(image, prefix="data:image/png;base64,"):
    return prefix + base64.b64encode(image).decode()


def as_bytes(content):
    if isinstance(content, bytes):
        return content
    if isinstance(content, Lines):
        return "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in content).encode()
    return json.dumps(content, ensure_ascii=False, indent=1).encode()


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


CLICK, TYPE = {"type": "click", "x": 10, "y": 20}, {"type": "type", "text": "Q3"}
ASKED = {"role": "user", "content": REQUEST}


def _atif_step(call_id, arguments, message, image):
    shown = [{"type": "text", "text": "ok"}, {"type": "image", "source": {"path": image}}]
    return {
        "source": "agent",
        "message": message,
        "tool_calls": [{"tool_call_id": call_id, "function_name": "computer_action", "arguments": arguments}],
        "observation": {"results": [{"source_call_id": call_id, "content": shown}]},
        "metrics": {"cost_usd": 0.25},
    }


ATIF = {
    "schema_version": "ATIF-v1.6",
    "agent": {"name": "demo"},
    "steps": [
        {"source": "system", "message": "Be helpful."},
        {"source": "user", "message": REQUEST},
        _atif_step("a", CLICK, f"<think>{THOUGHT}</think>", "images/1.png"),
        {"source": "user", "message": REQUEST},
        _atif_step("a", CLICK, THOUGHT, "images/1.png") | {"is_copied_context": True},
        _atif_step("b", TYPE, "[tool call]", "/logs/agent/images/2.png"),
        {"source": "agent", "message": "Saved."},
    ],
}


def _chat_turn(call_id, name, arguments, thought, image):
    call = {"id": call_id, "type": "function", "function": {"name": name, "arguments": json.dumps(arguments)}}
    return [
        {"role": "assistant", "content": thought, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": call_id, "content": "ok"},
        {"role": "user", "content": [{"type": "image_url", "image_url": {"url": inline(image)}}]},
    ]


CHAT = [
    {"role": "system", "content": "Be helpful."},
    ASKED,
    *_chat_turn("a", "click", {"x": 10, "y": 20}, THOUGHT, MIDDLE),
    *_chat_turn("b", "type", {"text": "Q3"}, None, END),
    {"role": "assistant", "content": "Saved."},
]


def _output(call_id, url):
    return {
        "type": "computer_call_output",
        "call_id": call_id,
        "output": {"type": "input_image", "image_url": url},
    }


ITEMS = [
    {"type": "reasoning", "summary": [{"type": "summary_text", "text": THOUGHT}]},
    {"type": "computer_call", "call_id": "a", "action": CLICK},
    _output("a", inline(MIDDLE)),
    {"type": "computer_call", "call_id": "b", "actions": [TYPE]},
    _output("b", inline(END)),
    {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": "Saved."}]},
]


def _cua_response(items):
    return {"kwargs": {"messages": [ASKED]}, "response": {"output": items, "usage": {"response_cost": 0.25}}}


def _tool_result(call_id, image):
    shown = [{"type": "image", "source": {"type": "base64", "data": inline(image, "")}}]
    return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call_id, "content": shown}]}


_THINKING = {"type": "thinking", "thinking": THOUGHT, "signature": "x"}
_CLICK_USE = {
    "type": "tool_use",
    "id": "a",
    "name": "computer",
    "input": {"action": "click", "coordinate": [10, 20]},
}
_TYPE_USE = {"type": "tool_use", "id": "b", "name": "type", "input": {"text": "Q3"}}
ANTHROPIC = [
    ASKED,
    {"role": "assistant", "id": "m1", "content": [_THINKING]},
    {"role": "assistant", "id": "m1", "content": [_CLICK_USE]},
    _tool_result("a", MIDDLE),
    {"role": "assistant", "id": "m2", "content": [_TYPE_USE]},
    _tool_result("b", END),
]
CLAUDE_CODE = Lines(
    [
        {"type": "queue-operation", "content": "queued"},
        {"type": "user", "isMeta": True, "message": {"role": "user", "content": "A caveat."}},
        *({"type": message["role"], "message": message} for message in ANTHROPIC),
    ]
)

HISTORY = [
    {
        "model_output": {"action": [{"navigate": {"url": "x"}}]},
        "result": [],
        "state": {"title": "Initial Actions"},
    },
    {
        "model_output": {"next_goal": THOUGHT, "action": [{"click": {"index": 4}}]},
        "result": [{"extracted_content": "ok"}],
        "state": {
            "url": "https://www.example.com/a",
            "interacted_element": [{"attributes": {"title": "Save"}}],
        },
        "state_message": f"<user_request>\n{REQUEST}\n</user_request>",
    },
    {
        "model_output": {"action": [{"input": {"index": 2, "text": "Q3"}}]},
        "result": [{"is_done": True, "success": True}],
        "state": {"url": "https://www.example.com/b", "screenshot": inline(MIDDLE, "")},
    },
]

_SCRIPT = (
    "import pyautogui\n# Click the Save button\npyautogui.moveTo(10, 20)\npyautogui.click()\ntime.sleep(1)"
)
OSWORLD = Lines(
    [
        {"step_num": 1, "action": _SCRIPT, "response": THOUGHT, "screenshot_file": "step_1.png"},
        {"step_num": 2, "action": "pyautogui.write('Q3')", "screenshot_file": "step_2.png"},
    ]
)
_ARENA = Lines(
    [
        {"step_num": 0, "action": None, "screenshot": ""},
        {"step_num": 1, "action": _SCRIPT, "plan_result": "plan_0.txt", "screenshot": "step_0.png"},
        {"step_num": 2, "action": "computer.keyboard.write('Q3')", "screenshot": "step_1.png"},
    ]
)

PLAIN = {
    "request": REQUEST,
    "steps": [
        {"action": "click", "control": "Save", "thought": THOUGHT},
        {"action": "type", "arguments": {"text": "Q3"}, "screenshot": inline(MIDDLE)},
    ],
}


def _codex_call(call_id, name, arguments, image):
    shown = [{"type": "input_image", "image_url": inline(image)}]
    return [
        {"type": "function_call", "call_id": call_id, "name": name, "arguments": json.dumps(arguments)},
        {"type": "function_call_output", "call_id": call_id, "output": shown},
    ]


_CODEX_ITEMS = [
    {"type": "message", "role": "user", "content": [{"type": "input_text", "text": REQUEST}]},
    ITEMS[0],
    *_codex_call("a", "computer", CLICK, MIDDLE),
    *_codex_call("b", "computer", TYPE, END),
    ITEMS[-1],
]
_CODEX = Lines(
    [
        {"type": "session_meta", "payload": {"id": "s1", "source": "cli"}},
        {"type": "event_msg", "payload": {"type": "user_message", "message": REQUEST}},
        *({"type": "response_item", "payload": item} for item in _CODEX_ITEMS),
    ]
)


def _pydantic_turn(call_id, arguments, thought, image):
    call = {"tool_name": "computer", "tool_call_id": call_id}
    parts = [
        {"part_kind": "text", "content": thought},
        call | {"part_kind": "tool-call", "args": json.dumps(arguments)},
    ]
    shown = {"kind": "binary", "media_type": "image/png", "data": inline(image, "")}
    return [
        {"kind": "response", "parts": parts},
        {"kind": "request", "parts": [call | {"part_kind": "tool-return", "content": ["ok", shown]}]},
    ]


_PYDANTIC = [
    {"kind": "request", "parts": [{"part_kind": "user-prompt", "content": REQUEST}]},
    *_pydantic_turn("a", CLICK, THOUGHT, MIDDLE),
    *_pydantic_turn("b", TYPE, "", END),
    {"kind": "response", "parts": [{"part_kind": "text", "content": "Saved."}]},
]


def _span(number, attributes):
    return {
        "traceId": "a" * 32,
        "spanId": f"{number:016x}",
        "parentSpanId": f"{1:016x}" if number > 1 else "",
        "startTimeUnixNano": str(number * 10),
        "endTimeUnixNano": str(number * 10 + 5 if number > 1 else 99),
        "attributes": [
            {"key": f"gen_ai.{key}", "value": {"stringValue": text}} for key, text in attributes.items()
        ],
    }


_TEXT_CHAT = [message for message in CHAT if not isinstance(message["content"], list)]
_SPANS = [
    _span(1, {"operation.name": "invoke_agent"}),
    *(
        _span(
            reply,
            {
                "operation.name": "chat",
                "input.messages": json.dumps(_TEXT_CHAT[:reply]),
                "output.messages": json.dumps([_TEXT_CHAT[reply]]),
            },
        )
        for reply in (2, 4, 6)
    ),
]

SAMPLES = {
    "codex": {"rollout.jsonl": _CODEX},
    "pydantic-ai": {"messages.json": _PYDANTIC},
    "tau-bench": {"results.json": [{"task_id": 1, "reward": 1.0, "traj": _TEXT_CHAT}]},
    "opentelemetry": {"spans.json": {"resourceSpans": [{"scopeSpans": [{"spans": _SPANS}]}]}},
    "atif": {
        "trial/agent/trajectory.json": ATIF,
        "trial/agent/images/1.png": MIDDLE,
        "trial/agent/images/2.png": END,
        "trial/agent/sessions/own.jsonl": CLAUDE_CODE,
        "trial/result.json": {"verifier_result": {"rewards": {"reward": 1.0}}},
    },
    "openai-chat": {"run.txt": {"messages": CHAT}},
    "openai-responses": {"run": {"input": REQUEST, "output": ITEMS}},
    "cua": {
        "run/turn_000/0000_api_start.json": {"kwargs": {"messages": [ASKED]}},
        "run/turn_000/0001_agent_response.json": _cua_response(ITEMS[:2]),
        "run/turn_001/0002_screenshot_after.png": MIDDLE,
        "run/turn_001/0003_computer_call_result.json": {
            "item": ITEMS[1],
            "result": [_output("a", "[omitted]")],
        },
        "run/turn_002/0004_api_result.json": {"kwargs": {"messages": CHAT[:4]}},
        "run/turn_002/0005_agent_response.json": _cua_response(ITEMS[3:4]),
        "run/turn_003/0006_screenshot_after.png": END,
        "run/metadata.json": {"kwargs": {"messages": REQUEST}, "new_items": ITEMS},
    },
    "anthropic": {"run.json": ANTHROPIC},
    "claude-code": {"run.log": CLAUDE_CODE},
    "browser-use": {"run.json": {"history": HISTORY}},
    "osworld": {
        "gimp/t1/traj.jsonl": OSWORLD,
        "gimp/t1/step_1.png": MIDDLE,
        "gimp/t1/step_2.png": END,
        "gimp/t1/result.txt": b"0.0\n",
        "gimp/t1.json": {"instruction": REQUEST},
    },
    "windows-agent-arena": {
        "notepad/t1/traj.jsonl": _ARENA,
        "notepad/t1/step_0.png": MIDDLE,
        "notepad/t1/step_1.png": END,
        "notepad/t1/plan_0.txt": f"{THOUGHT}\n```python\n{_SCRIPT}\n```".encode(),
        "notepad/t1/result.txt": b"1",
        "notepad/t1/traj.html": f"<pre>{json.dumps({'instruction': REQUEST})}</pre>".encode(),
    },
    "plain": {"run.txt": PLAIN},
}
