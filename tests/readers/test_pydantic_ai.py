import base64

import pytest

from experiences.readers import read_path
from experiences.summarizing.builtin import draft_builtin
from tests.readers.samples import MIDDLE, Lines, write

ASKED = "Find the price of the kettle"
IMAGE = {"kind": "binary", "media_type": "image/png", "data": base64.urlsafe_b64encode(MIDDLE).decode()}


def request(*parts):
    return {"kind": "request", "parts": list(parts)}


def prompt(content):
    return {"part_kind": "user-prompt", "content": content}


def turn(name, args, content, *more, **fields):
    tool = {"tool_name": name, "tool_call_id": name}
    return [
        {"kind": "response", "parts": [tool | {"part_kind": "tool-call", "args": args}]},
        request(tool | {"part_kind": "tool-return", "content": content} | fields, *more),
    ]


def read(folder, *messages):
    [session] = read_path(write(folder, {"run.json": [request(prompt(ASKED)), *messages]}))
    [episode] = session.episodes
    assert (session.request, session.warnings) == (ASKED, [])
    return session, episode, [action for step in episode.steps for action in step.actions]


@pytest.mark.parametrize("fields", [{"part_kind": "retry-prompt"}, {"outcome": "retried"}])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("No such item", "No such item"),
        ([{"loc": ["item"], "msg": "Field required"}], "item: Field required"),
    ],
)
def test_a_retry_is_a_failure(tmp_path, fields, content, cause):
    _, episode, [action] = read(tmp_path, *turn("look", {"Name": "A", "type": "B"}, content, **fields))
    assert (action.arguments, action.error) == ({"Name": "A", "type": "B"}, cause)
    assert episode.steps[0].status == "CONTINUE"


@pytest.mark.parametrize("result", [[["ok", IMAGE]], ["ok", prompt(["Now open the cart page", IMAGE])]])
def test_a_tools_image_is_a_screenshot_and_no_request(tmp_path, result):
    session, episode, [action] = read(tmp_path, *turn("shot", {}, *result))
    assert (action.result, episode.final_screenshot.read()) == ("ok", MIDDLE)
    assert IMAGE["data"][-30:].encode() not in session.originals[0].read()


def test_the_output_tool_is_the_answer(tmp_path):
    tool = {"tool_name": "web_search", "tool_call_id": "b"}
    parts = [
        tool | {"part_kind": "builtin-tool-call", "args": '{"query": "kettles"}'},
        tool | {"part_kind": "builtin-tool-return", "content": [{"url": "a.example"}]},
    ]
    skipped = turn("buy", {}, "Tool not executed - a final result was already processed.")
    output = turn("hand_in", {"price": 30}, "Final result processed.")
    _, episode, actions = read(tmp_path, {"kind": "response", "parts": parts}, *skipped, *output)
    assert [action.skipped for action in actions] == [False, True, False]
    plan = draft_builtin(episode).plan
    assert plan[0] == "Search the web for 'kettles'" and not any("30" in step for step in plan)


def test_browser_use(tmp_path):
    error = "opened\nError: Traceback (most recent call last):\n  File \"<cell>\"\nKeyError: 'price'"
    notice = request(prompt("Budget nearly exhausted. Deliver the result."))
    finish = turn("finish", {"result": "None", "success": False}, "Final result processed.")
    session, _, [cell, _] = read(tmp_path, *turn("python", {"code": "x"}, [error]), notice, *finish)
    assert (cell.error, session.outcome, session.outcome_source) == ("KeyError: 'price'", "failure", "agent")


def test_the_first_releases(tmp_path):
    call = {"tool_name": "look", "args": {"args_dict": {"Name": "A"}}, "tool_id": None}
    messages = [
        {"role": "user", "content": ASKED},
        {"role": "model-structured-response", "calls": [call]},
        {"role": "retry-prompt", "tool_name": "look", "content": "No such item"},
        {"role": "model-text-response", "content": "Sorry."},
    ]
    [session] = read_path(write(tmp_path, {"run.json": messages}))
    [step] = session.episodes[0].steps
    assert (session.request, step.comment) == (ASKED, "Sorry.")
    assert [(each.arguments, each.error) for each in step.actions] == [({"Name": "A"}, "No such item")]


def test_a_history_saved_again_is_read_once_and_conversations_stay_apart(tmp_path):
    messages = [request(prompt(ASKED)), *turn("look", {}, "30"), *turn("buy", {}, "ok")]
    first, second = (
        [each | {"timestamp": "1", "conversation_id": name} for each in messages] for name in "ab"
    )
    found = read_path(write(tmp_path, {"run.jsonl": Lines([first[:3], first, second[:3]])}))
    assert [(each.source_id, len(each.episodes[0].steps)) for each in found] == [("a", 2), ("b", 1)]
