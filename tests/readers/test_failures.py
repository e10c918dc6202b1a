import json

import pytest

from experiences.readers import read_path
from experiences.readers.failures import failure_in
from experiences.summarizing.actions import describe_action
from tests.readers.samples import ASKED, write

CODEX = (
    "Chunk ID: a1\nWall time: 0.01 seconds\nProcess exited with code {}\nOriginal token count: 9\nOutput:\n{}"
)


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (CODEX.format(127, "7z: command not found"), "Exit code 127: 7z: command not found"),
        ("Exit code: 2\nWall time: 0 seconds\nOutput:\nbad option", "Exit code 2: bad option"),
        ('{"output": "x: denied", "metadata": {"exit_code": 126}}', "Exit code 126: x: denied"),
        ("Exit code 1\n正在复制\n系统找不到指定的文件。", "Exit code 1: 系统找不到指定的文件。"),
        ("Exit code 1\n--- FAIL: TestSum\nFAIL\nFAIL\tshop\t0.1s\nFAIL", "Exit code 1: --- FAIL: TestSum"),
        (
            "Exit code 1\n[lint] a.go:3:9: x is unused\n[lint] func F() error {\n[lint] ERROR task failed",
            "Exit code 1: [lint] a.go:3:9: x is unused",
        ),
        ("Exit code 1\nFAILED t.py::sum\n==== 1 failed in 2s ====", "Exit code 1: FAILED t.py::sum"),
        (
            "Exit code 2\n\x1b[31mcc: not found\x1b[0m\nmake: *** [all] Error 127",
            "Exit code 2: cc: not found",
        ),
        ("<tool_use_error>Read it first.</tool_use_error>", "Read it first."),
        ("EISDIR: a folder\n\n[error] tool reported failure", "EISDIR: a folder"),
        ("$ ls\na\n\n$ rm b\nstderr:\nb is busy\nexit code: 3", "Exit code 3: b is busy"),
        ("$ sleep 99\nstatus: timeout", "The command timed out."),
        ("Error: KeyError('a')\n Please fix your mistakes.", "Error: KeyError('a')"),
        ("<exception>Too slow</exception>\n<returncode>-1</returncode>", "Exit code -1: Too slow"),
        ('{"returncode": -1, "output": "", "exception_info": "Too slow"}', "Exit code -1: Too slow"),
        ('{"returncode": 2, "output_head": "a", "output_tail": "b\\n3 failed"}', "Exit code 2: 3 failed"),
        ('{"isError": true, "content": [{"type": "text", "text": "No repo"}]}', "No repo"),
        ('{"error": {"code": 4, "message": "No seat"}}', "No seat"),
        ('{"status": "error", "error_message": "No city"}', "No city"),
        ("no rule\n[The command completed with exit code 2.]", "Exit code 2: no rule"),
    ],
)
def test_a_failure_has_its_cause(result, cause):
    assert failure_in(result) == cause


@pytest.mark.parametrize(
    "result",
    [
        "apply_patch verification failed: no such lines",
        "exec command rejected by user",
        "An error occurred while running the tool. Please try again. Error: no seat",
        "Tool 'book' timed out after 5 seconds.",
        "Error invoking tool 'book' with kwargs {} with error:\n no seat",
        "fly is not a valid tool, try one of [book].",
        "Unknown action fly",
    ],
)
def test_a_programs_own_sentence_is_the_cause(result):
    assert failure_in(result) == result


@pytest.mark.parametrize(
    "result",
    [
        CODEX.format(0, "Error: old\nProcess exited with code 1"),
        CODEX.format(1, ""),
        "Wall time: 9 seconds\nProcess running with session ID 4\nOutput:\nProcess exited with code 1",
        "Exit code 2 means that the option is unknown.",
        "The last build said:\nexit code: 2",
        "Failed: 0, passed: 12",
        "a.py:3: return '<tool_use_error>x</tool_use_error>'",
        '{"exit_code": 0, "error": "warning: old option"}',
        '{"id": 7, "status": "error", "error": "Disk full"}',
        '[{"job": 1, "exit_code": 2, "error": "Disk full"}]',
        "Errors: see the list",
    ],
)
def test_output_that_mentions_an_error_is_no_failure(result):
    assert failure_in(result) == ""


def ran(stderr, **outcome):
    return [{"stdout": "", "stderr": stderr, "outcome": outcome}]


@pytest.mark.parametrize(
    ("call", "output", "words", "cause"),
    [
        (
            {"type": "shell_call", "action": {"commands": ["ls", "pytset"]}},
            {"output": ran("", type="exit", exit_code=0) + ran("not found", type="exit", exit_code=127)},
            "Run `ls; pytset`",
            "Exit code 127: not found",
        ),
        (
            {"type": "shell_call", "action": {"commands": ["make"]}},
            {"output": ran("", type="timeout")},
            "Run `make`",
            "The command timed out.",
        ),
        (
            {"type": "local_shell_call", "action": {"type": "exec", "command": ["bash", "-lc", "make all"]}},
            {
                "call_id": None,
                "id": "c1",
                "output": json.dumps({"output": "no", "metadata": {"exit_code": 2}}),
            },
            "Run `make all`",
            "Exit code 2: no",
        ),
        (
            {"type": "apply_patch_call", "operation": {"type": "update_file", "path": "a.py", "diff": "-a"}},
            {"status": "failed", "output": "No such context"},
            "Edit a.py",
            "No such context",
        ),
        (
            {
                "type": "custom_tool_call",
                "name": "apply_patch",
                "input": "*** Begin Patch\n*** Add File: b.py",
            },
            {"output": "Success."},
            "Write b.py",
            "",
        ),
        ({"type": "mcp_call", "name": "push", "arguments": "{}", "error": "Denied"}, None, "Push", "Denied"),
        (
            {
                "type": "web_search_call",
                "status": "failed",
                "action": {"type": "open_page", "url": "a.example"},
            },
            None,
            "Open a.example",
            "The action failed.",
        ),
    ],
)
def test_responses_items(tmp_path, call, output, words, cause):
    items = [ASKED, call | {"call_id" if output else "id": "c1"}]
    items += [{"type": f"{call['type']}_output", "call_id": "c1"} | output] if output else []
    if call["type"] == "mcp_call":
        items[1]["server_label"] = "git"
    [session] = read_path(write(tmp_path, {"run.json": items}))
    [step] = session.episodes[0].steps
    assert [(describe_action(action), action.error) for action in step.actions] == [(words, cause)]
    assert (step.status, session.call_ids) == ("", ["c1"])


@pytest.mark.parametrize(
    ("tool", "text", "flag", "cause"),
    [
        ("read_log", "Error: disk full", {"is_error": False}, ""),
        ("read_log", "Error: disk full", {}, "Error: disk full"),
        ("run", "Error: Exit code 2\nno rule", {"is_error": False}, "Exit code 2: no rule"),
        ("Bash", "Starting\nKeyError: 'a'\nStopped", {"is_error": True}, "KeyError: 'a'"),
    ],
)
def test_the_logs_own_flag_counts(tmp_path, tool, text, flag, cause):
    use = {"type": "tool_use", "id": "a", "name": tool, "input": {}}
    answer = {"type": "tool_result", "tool_use_id": "a", "content": text} | flag
    messages = [ASKED, {"role": "assistant", "content": [use]}, {"role": "user", "content": [answer]}]
    [session] = read_path(write(tmp_path, {"run.json": messages}))
    assert session.episodes[0].steps[0].actions[0].error == cause


def test_a_call_that_is_flagged_as_working_may_return_an_errors_text(tmp_path):
    text, call = "Error: disk full", {"id": "a", "function": {"name": "read_log", "arguments": "{}"}}
    chat = [ASKED, {"role": "assistant", "tool_calls": [call]}]
    answer = {"role": "tool", "tool_call_id": "a", "content": text}
    step = {
        "source": "agent",
        "tool_calls": [{"tool_call_id": "a", "function_name": "read_log"}],
        "observation": {"results": [{"source_call_id": "a", "content": text, "extra": {"is_error": False}}]},
    }
    files = {
        "chat.json": [*chat, answer | {"is_error": False}],
        "tau.json": [{"reward": 1, "traj": [*chat, answer | {"error": False}]}],
        "atif.json": {
            "schema_version": "ATIF-v1.6",
            "agent": {"name": "demo"},
            "steps": [{"source": "user", "message": "Look"}, step],
        },
    }
    actions = [session.episodes[0].steps[0].actions[0] for session in read_path(write(tmp_path, files))]
    assert [(action.result, action.error) for action in actions] == [(text, "")] * 3
