import json

import pytest

from experiences.readers.discovery import read_path

TASK = "Zip the invoices folder"
HEADER = {"type": "session_meta", "payload": {"id": "r1", "source": "cli"}}


def item(kind, **fields):
    return {"type": "response_item", "payload": {"type": kind, **fields}}


def event(kind, **fields):
    return {"type": "event_msg", "payload": {"type": kind, **fields}}


def message(role, text):
    return item("message", role=role, content=[{"type": "input_text", "text": text}])


def asked(text):
    return [message("user", text), event("user_message", message=text)]


def called(call_id, name, arguments, output):
    call = item("function_call", name=name, arguments=json.dumps(arguments), call_id=call_id)
    return [call, item("function_call_output", call_id=call_id, output=output)]


def ran(command, output="Exit code: 0\nOutput:\nok"):
    return called(command, "shell", {"command": ["bash", "-lc", command], "timeout_ms": 9}, output)


def read(tmp_path, rows, **options):
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, rows)))
    [session] = read_path(tmp_path / "log.jsonl", **options)
    return session


def actions(session):
    steps = [step for episode in session.episodes for step in episode.steps]
    return [(*action.arguments.values(), action.error) for step in steps for action in step.actions]


def test_a_rollout_says_everything_once(tmp_path):
    rows = [
        HEADER,
        message("developer", "Rules"),
        message("user", "<new_block>Notes</new_block>"),
        *asked(TASK),
    ]
    rows += [*ran("zip -r a.zip a"), event("agent_message", message="Done."), message("assistant", "Done.")]
    session = read(tmp_path, rows)
    assert (session.format, session.request, session.source_id, session.warnings) == ("codex", TASK, "r1", [])
    [step] = session.episodes[0].steps
    assert (actions(session), step.actions[0].result, step.comment) == (
        [("zip -r a.zip a", "")],
        "ok",
        "Done.",
    )


def test_the_early_layouts(tmp_path):
    header = {"id": "r1", "timestamp": "2025-08-01T10:00:00Z", "instructions": None}
    items = [row["payload"] for row in [message("user", TASK), *ran("zip")]]
    for rows in ([header, {"record_type": "state"}, *items], [{"session": header, "items": items}]):
        session = read(tmp_path, rows)
        assert (session.request, session.source_id, actions(session)) == (TASK, "r1", [("zip", "")])


@pytest.mark.parametrize(
    "output",
    [
        "Exit code: 127\nWall time: 0 seconds\nOutput:\n7z: not found",
        "Chunk ID: a1\nWall time: 0.01 seconds\nProcess exited with code 127\nOutput:\n7z: not found",
        json.dumps({"output": "7z: not found", "metadata": {"exit_code": 127}}),
    ],
)
def test_an_exit_code_in_each_form(tmp_path, output):
    session = read(tmp_path, [HEADER, *asked(TASK), *ran("7z", output)])
    assert actions(session) == [("7z", "Exit code 127: 7z: not found")]
    assert session.episodes[0].steps[0].actions[0].result == "7z: not found"


def test_a_long_command_ends_as_its_last_poll_does(tmp_path):
    start = called("a", "exec_command", {"cmd": "make"}, "Process running with session ID 7\nOutput:\n")
    poll = called(
        "b", "write_stdin", {"session_id": 7}, "Process exited with code 2\nOutput:\nfatal: no rule"
    )
    assert actions(read(tmp_path, [HEADER, *asked(TASK), *start, *poll])) == [
        ("make", "Exit code 2: fatal: no rule")
    ]


def test_a_patch_that_does_not_apply_has_failed(tmp_path):
    patch, fault = "*** Begin Patch\n*** Update File: a.py", "apply_patch verification failed: no such line"
    rows = [item("custom_tool_call", name="apply_patch", input=patch, call_id="p")]
    rows += [item("custom_tool_call_output", call_id="p", output=fault)]
    assert actions(read(tmp_path, [HEADER, *asked(TASK), *rows])) == [(patch, fault)]


def test_a_script_is_read_as_what_it_did(tmp_path):
    def script(call_id, code, *events):
        call = item("custom_tool_call", name="exec", input=code, call_id=call_id)
        return [call, *events, item("custom_tool_call_output", call_id=call_id, output="Script completed")]

    done = {"type": "CommandExecution", "command": ["/bin/bash", "-lc", "7z"], "exit_code": 127}
    rows = script("a", "await tools.exec_command({cmd})", event("item_completed", item=done))
    rows += script("b", 'await tools.exec_command({cmd: "zip"})')
    assert actions(read(tmp_path, [HEADER, *asked(TASK), *rows])) == [("7z", "Exit code 127"), ("zip", "")]


def test_turns_that_were_rolled_back_are_left_out(tmp_path):
    rows = [HEADER, *asked(TASK), *ran("zip"), message("assistant", "Done."), *asked("Delete the originals")]
    rows += [*ran("rm"), message("user", "<turn_aborted>Stopped</turn_aborted>")]
    rows += [event("thread_rolled_back", num_turns=1), *asked("Upload the archive"), *ran("scp")]
    session = read(tmp_path, rows)
    assert [episode.request for episode in session.episodes] == [TASK, "Upload the archive"]
    assert actions(session) == [("zip", ""), ("scp", "")]


def test_a_compaction_repeats_nothing(tmp_path):
    history = [message("user", TASK)["payload"]]
    compacted = {"type": "compacted", "payload": {"message": "So far: ls", "replacement_history": history}}
    rows = [HEADER, *asked(TASK), *ran("ls"), message("assistant", "ls"), compacted, *ran("zip")]
    assert [step.thought for step in read(tmp_path, rows).episodes[0].steps] == ["", ""]


@pytest.mark.parametrize(
    ("ending", "status"),
    [([event("turn_aborted")], "CONTINUE"), ([], "CONTINUE"), ([event("task_complete")], "")],
)
def test_a_turn_that_did_not_complete_is_unfinished(tmp_path, ending, status):
    session = read(tmp_path, [HEADER, event("task_started"), *asked(TASK), *ran("ls"), *ending])
    assert session.episodes[0].steps[-1].status == status


def test_a_subagents_rollout_is_no_session(tmp_path):
    header = {"type": "session_meta", "payload": {"id": "r2", "source": {"subagent": "review"}}}
    (tmp_path / "side.jsonl").write_text("\n".join(map(json.dumps, [header, *asked("Look"), *ran("ls")])))
    read(tmp_path, [HEADER, *asked(TASK), *ran("zip")])
    assert [session.request for session in read_path(tmp_path)] == [TASK]


@pytest.mark.parametrize(("ending", "status"), [("turn.completed", ""), ("turn.failed", "CONTINUE")])
def test_the_events_of_exec(tmp_path, ending, status):
    command = {"id": "item_0", "type": "command_execution", "command": "/bin/bash -lc '7z a'"}
    failed = command | {"exit_code": 127, "status": "failed", "aggregated_output": "7z: not found"}
    change = {"id": "item_1", "type": "file_change", "changes": [{"path": "Makefile", "kind": "update"}]}
    rows = [{"type": "thread.started", "thread_id": "t1"}, {"type": "turn.started"}]
    rows += [{"type": "item.started", "item": command}, {"type": "item.completed", "item": failed}]
    rows += [{"type": "item.completed", "item": change}, {"type": ending}]
    session = read(tmp_path, rows, request=TASK)
    assert actions(session) == [("7z a", "Exit code 127: 7z: not found"), ("Makefile", "")]
    assert (session.source_id, session.call_ids, session.episodes[0].steps[-1].status) == ("t1", [], status)


def test_the_early_events_of_exec(tmp_path):
    events = [
        {"type": "exec_command_begin", "call_id": "c", "command": ["bash", "-lc", "zip"]},
        {"type": "exec_command_output_delta", "call_id": "c"},
        {"type": "exec_command_end", "call_id": "c", "stderr": "zip error", "exit_code": 12},
    ]
    session = read(tmp_path, [{"prompt": TASK}, *({"id": "0", "msg": each} for each in events)])
    assert (session.request, actions(session)) == (TASK, [("zip", "Exit code 12: zip error")])
