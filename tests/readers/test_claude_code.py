import json

import pytest

from experiences.readers.discovery import read_path
from experiences.summarizing.builtin import draft_builtin

TASK = "Make the report folder smaller"


def row(role, uuid, parent, content, reply=None, **more):
    message = {"role": role, "content": content} | (
        {"id": reply or f"m{uuid}"} if role == "assistant" else {}
    )
    return {"type": role, "uuid": uuid, "parentUuid": parent, "sessionId": "s1", "message": message} | more


def call(uuid, parent, command, **more):
    block = {"type": "tool_use", "id": f"t{uuid}", "name": "Bash", "input": {"command": command}}
    return row("assistant", uuid, parent, [block], **more)


def result(uuid, text="ok", is_error=False, **more):
    block = {"type": "tool_result", "tool_use_id": f"t{uuid}", "content": text, "is_error": is_error}
    return row("user", f"{uuid}r", uuid, [block], **more)


def ran(uuid, parent, command, **more):
    return [call(uuid, parent, command, **more), result(uuid, **more)]


START = [row("user", "1", None, TASK), *ran("2", "1", "du")]


def read(tmp_path, rows, **options):
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    [session] = read_path(tmp_path / "log.jsonl", **options)
    return session


def commands(session):
    steps = [step for episode in session.episodes for step in episode.steps]
    return [[action.arguments["command"] for action in step.actions] for step in steps]


def test_a_rewound_branch_is_left_out(tmp_path):
    asked = row("assistant", "3", "2r", "Shall I delete or compress?")
    hook = {"type": "system", "uuid": "h", "parentUuid": "3"}
    dead = [row("user", "4", "3", "Delete"), *ran("5", "4", "rm")]
    live = [row("user", "6", "h", "Compress"), *ran("7", "6", "gzip")]
    session = read(tmp_path, [*START, asked, hook, *dead, *live])
    assert (commands(session), len(session.episodes), session.warnings) == ([["du"], ["gzip"]], 1, [])
    assert (session.source_id, session.call_ids) == ("s1", ["t2", "t7"])


def test_going_back_to_the_first_prompt_is_noted(tmp_path):
    session = read(tmp_path, [*START, row("user", "3", None, "Zip the reports"), *ran("4", "3", "zip")])
    assert (session.request, commands(session)) == ("Zip the reports", [["zip"]])
    assert "branch" in session.warnings[0]


def test_parallel_calls_are_no_branches(tmp_path):
    calls = [call("3", "2r", "ls a", reply="m"), call("4", "3", "ls b", reply="m")]
    rows = [
        *START,
        *calls,
        result("4", "Exit code 2\nNo such file", True),
        result("3"),
        *ran("5", "3r", "gzip"),
    ]
    session = read(tmp_path, rows)
    assert (commands(session), session.warnings) == ([["du"], ["ls a", "ls b"], ["gzip"]], [])
    assert [action.error for action in session.episodes[0].steps[1].actions] == [
        "",
        "Exit code 2: No such file",
    ]


def test_a_compaction_loses_no_steps_and_asks_nothing(tmp_path):
    boundary = {"type": "system", "subtype": "compact_boundary", "uuid": "b", "logicalParentUuid": "2r"}
    summary = row("user", "3", "b", "Delete was discussed.", isCompactSummary=True)
    session = read(tmp_path, [*START, boundary, summary, *ran("4", "3", "gzip")])
    assert (commands(session), session.episodes[0].steps[1].observation) == ([["du"], ["gzip"]], "")


def test_rows_written_twice_count_once(tmp_path):
    again = [each | {"parentUuid": None} for each in START]
    renamed = [each | {"uuid": f"new{each['uuid']}", "parentUuid": None} for each in START]
    assert commands(read(tmp_path, [*START, *again, *renamed])) == [["du"]]


def test_a_subagent_makes_no_steps_and_no_session(tmp_path):
    side = [row("user", "8", None, "Look around", isSidechain=True), *ran("9", "8", "find", isSidechain=True)]
    assert commands(read(tmp_path, [*START, *side])) == [["du"]]
    (tmp_path / "agent-1.jsonl").write_text("\n".join(map(json.dumps, side)))
    assert [session.request for session in read_path(tmp_path)] == [TASK]


@pytest.mark.parametrize(
    ("text", "is_error", "error", "skipped"),
    [
        ("The user doesn't want to proceed with this tool use. Stop.", True, "The user declined it.", False),
        ("<tool_use_error>Sibling tool call errored</tool_use_error>", True, "", True),
        ("<tool_use_error>File not read yet</tool_use_error>", True, "File not read yet", False),
        ("Error: this is the first line of the log", False, "", False),
    ],
)
def test_how_a_call_ended(tmp_path, text, is_error, error, skipped):
    [action] = read(tmp_path, [*START[:2], result("2", text, is_error)]).episodes[0].steps[0].actions
    assert (action.error, action.skipped) == (error, skipped)


@pytest.mark.parametrize(
    "ending",
    [
        row("assistant", "3", "2r", "API Error: 529", isApiErrorMessage=True),
        row("user", "3", "2r", "[Request interrupted by user]"),
        call("3", "2r", "gzip"),
        {"type": "result", "subtype": "error_during_execution"},
    ],
)
def test_a_run_that_was_stopped_is_unfinished(tmp_path, ending):
    last = read(tmp_path, [*START, ending]).episodes[0].steps[-1]
    assert (last.status, last.comment) == ("CONTINUE", "")


def test_a_run_that_goes_on_after_an_api_error_is_whole(tmp_path):
    fault = row("assistant", "3", "2r", "API Error: 529", isApiErrorMessage=True)
    session = read(tmp_path, [*START, fault, row("user", "4", "3", "继续"), *ran("5", "4", "gzip")])
    assert [(step.status, step.thought) for step in session.episodes[0].steps] == [("", ""), ("", "")]


def test_words_typed_while_the_agent_works_are_kept(tmp_path):
    queued = {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "Don't touch 2024"}}
    session = read(tmp_path, [*START, queued, *ran("4", "2r", "gzip")])
    assert session.episodes[0].steps[1].observation == "Don't touch 2024"


@pytest.mark.parametrize(("subtype", "outcome"), [("success", "unknown"), ("error_max_turns", "failure")])
def test_a_stream(tmp_path, subtype, outcome):
    rows = [
        {"type": "system", "subtype": "init", "session_id": "s1"},
        *ran("2", None, "du"),
        row("user", "3", None, "Look around", parent_tool_use_id="t2"),
        *ran("4", None, "find", parent_tool_use_id="t2"),
        {"type": "result", "subtype": subtype, "total_cost_usd": 0.5},
    ]
    session = read(tmp_path, rows, request=TASK)
    assert (session.request, commands(session), session.outcome, session.cost) == (
        TASK,
        [["du"]],
        outcome,
        0.5,
    )


def test_the_toolsets_keep_keys_repeats_and_names(tmp_path):
    uses = [
        ("navigate", {"url": "https://example.com/"}, "OK"),
        ("read_page", {}, 'button "Save" [ref_7]'),
        ("left_click", {"target": {"type": "ref", "ref": "ref_7"}}, "OK"),
        ("left_click", {"coordinate": [10, 200], "text": "shift"}, "OK"),
        ("key", {"text": "Right", "repeat": 5}, "OK"),
    ]
    messages = [{"role": "user", "content": TASK}]
    for name, given, text in uses:
        messages.append(
            {"role": "assistant", "content": [{"type": "tool_use", "name": name, "input": given}]}
        )
        messages.append({"role": "user", "content": [{"type": "tool_result", "content": text}]})
    plan = draft_builtin(read(tmp_path, messages).episodes[0]).plan
    assert "example.com" in plan[0] and "Click 'Save'" in plan
    assert "shift" in plan[-2].lower() and "5" in plan[-1]
