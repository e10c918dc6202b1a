"""ATIF trajectories, and the Harbor trials that hold them."""

import json
import shutil

import pytest

from experiences.readers import read_path
from experiences.summarizing.builtin import draft_builtin
from experiences.summarizing.episodes import is_cut_off
from tests.readers.samples import write

PROMPT = "You work in a terminal.\n\nTask Description:\n{}\n\nCurrent terminal state:\nroot@box:/app# "
DONE = {"function_name": "mark_task_complete", "arguments": {}}


def trajectory(*steps, agent="claude-code", **more):
    return {"schema_version": "ATIF-v1.8", "agent": {"name": agent}, "steps": list(steps), **more}


def user(message, **more):
    return {"source": "user", "message": message, **more}


def turn(calls, *results, **more):
    return {"source": "agent", "tool_calls": calls, "observation": {"results": list(results)}, **more}


def bash(command, content="ok", call_id="c1", notes=None, **more):
    call = {"tool_call_id": call_id, "function_name": "Bash", "arguments": {"command": command}}
    return turn([call], {"source_call_id": call_id, "content": content, "extra": notes}, **more)


def keys(*sent, screen=""):
    calls = [
        {"tool_call_id": f"call_0_{n}", "function_name": "bash_command", "arguments": {"keystrokes": each}}
        for n, each in enumerate(sent, 1)
    ]
    return turn(calls, {"content": f"New Terminal Output:\n{screen}"})


def terminus(*steps, task="Build it", **more):
    return trajectory(user(PROMPT.format(task)), *steps, agent="terminus-2", **more)


def read(folder, files):
    [session] = read_path(write(folder, files))
    return session


def actions(session):
    return [action for episode in session.episodes for step in episode.steps for action in step.actions]


def commands(session):
    return [action.arguments["command"] for action in actions(session) if "command" in action.arguments]


def reward(score):
    return {"verifier_result": {"rewards": {"reward": score}}}


def fault(name, **more):
    return {"exception_info": {"exception_type": name, **more}}


@pytest.mark.parametrize(
    "after",
    [
        "",
        "\n\nMCP Servers:\nThe following MCP servers are there.\n- a",
        "\n<available_skills>\n</available_skills>",
    ],
)
def test_the_request_is_the_task_alone(tmp_path, after):
    run = terminus(keys("make\n"), task=f"Build it{after}")
    assert read(tmp_path, {"t.json": run}).request == "Build it"


def test_a_task_keeps_its_own_markup(tmp_path):
    task = "Fix this:\n<issue>It fails</issue>\nThen push."
    assert read(tmp_path, {"t.json": terminus(keys("make\n"), task=task)}).request == task


def test_the_request_of_harbors_desktop_agent(tmp_path):
    prompt = (
        "Act.\n\nTask instructions:\nOpen it\n\nYou interact with the computer through a private runtime. Go."
    )
    run = trajectory(user(prompt), bash("ls"), agent="computer-1")
    assert read(tmp_path, {"t.json": run}).request == "Open it"


def test_each_command_gets_its_part_of_the_screen(tmp_path):
    screen = (
        "root@box:/app# cat log\nValueError: old news\nroot@box:/app# mk all\nbash: mk: command not found\n"
        "root@box:/app# make\nbuilt\nroot@box:/app#"
    )
    session = read(tmp_path, {"t.json": terminus(keys("cat log\n", "mk all\n", "make\n", screen=screen))})
    assert [(action.result, action.error) for action in actions(session)] == [
        ("ValueError: old news", ""),
        ("bash: mk: command not found", "bash: mk: command not found"),
        ("built", ""),
    ]
    assert is_cut_off(session.episodes[0])


def test_a_screen_that_cannot_be_cut_blames_no_command(tmp_path):
    session = read(tmp_path, {"t.json": terminus(keys("a\n", "b\n", screen="bash: a: command not found"))})
    assert [action.error for action in actions(session)] == ["", ""]


def test_keystrokes_are_commands_keys_text_or_waits(tmp_path):
    run = terminus(keys("make\n", "", "C-c", "y\n"), turn([DONE]), turn([DONE]))
    session = read(tmp_path, {"t.json": run})
    assert [(action.function, action.arguments) for action in actions(session)[:4]] == [
        ("bash_command", {"command": "make"}),
        ("wait", {}),
        ("hotkey", {"keys": ["ctrl", "c"]}),
        ("type", {"text": "y\n"}),
    ]
    assert (session.outcome, session.outcome_source) == ("success", "agent")


def test_parse_errors_and_summaries_are_no_work(tmp_path):
    unparsed = turn(
        None, {"content": "Previous response had parsing errors:\nERROR: No JSON"}, message="{oops"
    )
    copied = [user(PROMPT.format("Build it")), {"source": "agent", "message": '{"commands": []}'}]
    later = trajectory(
        *copied, user("Build it\n\nSummary: Now delete the cache"), keys("make install\n"), agent="terminus-2"
    )
    files = {
        "t.json": terminus(unparsed, keys("make\n"), continued_trajectory_ref="t.cont-1.json"),
        "t.cont-1.json": later,
    }
    [episode] = read(tmp_path, files).episodes
    assert episode.steps[0].error == "Could not parse the model's reply: No JSON"
    assert [(step.thought, step.observation) for step in episode.steps] == [("", "")] * 3
    assert draft_builtin(episode).plan == ["Run `make`", "Run `make install`"]


@pytest.mark.parametrize(
    "reply",
    [
        json.dumps({"plan": "Make.", "commands": [{"keystrokes": "make\n"}]}),
        '<response><plan>Make.</plan><keystrokes duration="1">make\n</keystrokes></response>',
    ],
)
def test_raw_replies_hold_their_commands(tmp_path, reply):
    session = read(tmp_path, {"t.json": terminus(turn(None, {"content": "built"}, message=reply))})
    assert (commands(session), session.episodes[0].steps[0].thought) == (["make"], "Make.")


@pytest.mark.parametrize(
    ("step", "error"),
    [
        (bash("x", "No\n\n[error] tool reported failure", message="Executed Bash toolu_02"), "No"),
        (bash("x", "<tool_use_error>No</tool_use_error>", notes={"tool_result_is_error": True}), "No"),
        (bash("x", "No", extra={"tool_result_is_error": True}, message="(tool use)"), "No"),
        (bash("x", "No", notes={"is_error": True}), "No"),
        (bash("x", "No", notes={"status": "error"}), "No"),
        (bash("x", "", notes={"error": "No"}), "No"),
        (bash("x", "", extra={"tool_call_details": {"c1": {"metadata": {"exit_code": 2}}}}), "Exit code 2"),
        (bash("x", "hi\n\n[stdout]\nhi\n[exit_code] 2"), "Exit code 2"),
        (bash("x", "Yes", notes={"is_error": False, "status": "completed", "error": None}), ""),
    ],
)
def test_each_converters_mark_of_failure(tmp_path, step, error):
    [step] = read(tmp_path, {"t.json": trajectory(user("Do it"), step)}).episodes[0].steps
    assert (step.actions[0].error.partition(":")[0], step.thought) == (error, "")


def test_steps_count_once_and_subagents_not_at_all(tmp_path):
    aside = {"extra": {"is_sidechain": True}}
    twice = bash("make", call_id="toolu_01A9x8Bq7Zk3")
    run = trajectory(
        user("Look", **aside), bash("ls", **aside), user("Build it"), twice, twice, bash("a"), bash("a")
    )
    session = read(tmp_path, {"t.json": run})
    assert (session.request, commands(session)) == ("Build it", ["make", "a", "a"])


LIMITED = {"config": {"agent": {"kwargs": {"max_turns": 1}}}, "agent_result": {"metadata": {"n_episodes": 1}}}


@pytest.mark.parametrize(
    ("result", "outcome", "source", "reason", "cut_off"),
    [
        (reward(0) | fault("ApiRateLimitError"), "unknown", "", "rate limit", True),
        (reward(0) | fault("Odd", policy={"has_valid_reward": False}), "unknown", "", "Odd", True),
        (reward(0) | fault("ApiError", policy={"has_valid_reward": True}), "failure", "checker", "0", False),
        (reward(1) | {"reward_valid": False}, "unknown", "", "invalid", False),
        (reward(0) | fault("AgentTimeoutError"), "failure", "checker", "ran out of time", False),
        (reward(1) | fault("AgentTimeoutError"), "success", "checker", "score was 1", False),
        (fault("AgentTimeoutError"), "unknown", "", "ran out of time", True),
        (fault("VerifierTimeoutError"), "unknown", "", "checker did not work", False),
        (reward(0) | LIMITED, "failure", "checker", "limit of steps", False),
        (LIMITED, "failure", "agent", "limit of steps", False),
    ],
)
def test_what_a_reward_is_worth(tmp_path, result, outcome, source, reason, cut_off):
    run = trajectory(user("Build it"), bash("make"))
    files = {"t/result.json": result, "t/agent/trajectory.json": run, "t/user-agent/trajectory.json": run}
    session = read(tmp_path, files)
    assert (session.outcome, session.outcome_source) == (outcome, source)
    assert reason in session.outcome_reason
    assert (is_cut_off(session.episodes[0]), bool(session.warnings)) == (cut_off, outcome == "unknown")


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("resumed", [False, True])
def test_a_multi_step_trial_is_one_session(tmp_path, resumed, zipped):
    first = [user("Write the docs"), bash("make pdf")]
    stages = [{"step_name": "write", **reward(1)}, {"step_name": "publish", **reward(0)}]
    files = {
        "t/result.json": reward(0.5) | {"step_results": stages},
        "t/steps/write/agent/trajectory.json": trajectory(*first),
        "t/steps/write/agent/own.json": trajectory(*first),
        "t/steps/publish/agent/trajectory.json": trajectory(
            *first * resumed, user("Publish them"), bash("push")
        ),
    }
    path = write(tmp_path / "logs", files)
    [session] = read_path(tmp_path / shutil.make_archive(str(path), "zip", path) if zipped else path)
    assert (session.name, session.outcome, session.warnings) == ("t", "failure", [])
    assert [(each.request, each.outcome) for each in session.episodes] == [
        ("Write the docs", "success"),
        ("Publish them", "failure"),
    ]
    assert commands(session) == ["make pdf", "push"]
    assert len({original.name for original in session.originals}) == 3
