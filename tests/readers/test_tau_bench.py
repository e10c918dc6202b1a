import json

import pytest

from experiences.readers import read_path
from tests.readers.samples import write

ASKED = "I want to cancel booking QX1."


def user(text):
    return {"role": "user", "content": text}


def agent(text=None, **fields):
    return {"role": "assistant", "content": text, **fields}


def call(name, result="ok"):
    function = {"name": name, "arguments": '{"id": "QX1"}'}
    answer = {"role": "tool", "tool_call_id": name, "content": result}
    return [agent(tool_calls=[{"id": name, "function": function}]), answer]


def run(*messages, **fields):
    info = {"task": {"instruction": "You are Mia, and you are in a hurry."}}
    traj = list(messages or [user(ASKED), *call("cancel")])
    return {"task_id": 1, "trial": 0, "reward": 1.0, "info": info, "traj": traj} | fields


def read(folder, content):
    return list(read_path(write(folder, {"runs.json": content})))


def test_each_run_is_a_session_with_its_own_verdict(tmp_path):
    crash = {"reward": 0.0, "info": {"error": "Rate limit"}}
    runs = [run(), run(trial=1, reward=0), run(trial=2, **crash), run(trial=3, reward=None)]
    *sessions, empty = read(tmp_path, [*runs, run(trial=4, traj=[], **crash)])
    assert [(each.outcome, each.outcome_source, len(each.warnings)) for each in sessions] == [
        ("success", "checker", 0),
        ("failure", "checker", 0),
        ("unknown", "", 1),
        ("unknown", "", 1),
    ]
    assert len({tuple(each.row_hashes) for each in sessions}) == 4
    assert "task 1, trial 4" in empty.reason and "Rate limit" in empty.reason
    assert json.loads(sessions[1].originals[0].read()) == runs[1]


@pytest.mark.parametrize(
    ("opening", "before"),
    [("Hi!", ""), ("Hello, my name is Mia Li.", ""), ("I need help with a booking.",) * 2],
)
def test_the_request_is_what_the_customer_asked(tmp_path, opening, before):
    later = "Now book a flight to Oslo."
    talk = [user(opening), agent("How can I help?"), user(ASKED), *call("cancel"), agent("Anything else?")]
    [session] = read(tmp_path, [run(*talk, user(later), *call("book"), agent("Done."), user("###STOP###"))])
    [episode] = session.episodes
    assert (session.request, session.warnings) == (f"{before} {ASKED}".strip(), [])
    assert later in episode.steps[1].observation
    assert episode.steps[1].comment == "Done."


def test_calls_that_are_written_as_text(tmp_path):
    written = agent('Thought:\nIt is allowed.\nAction:\n{"name": "cancel", "arguments": {"id": "QX1"}}')
    reply = agent('Action:\n{"name": "respond", "arguments": {"content": "Sorry."}}')
    [session] = read(tmp_path, [run(user(ASKED), written, user("API output: Error: not found"), reply)])
    [step] = session.episodes[0].steps
    assert (step.thought, step.comment) == ("It is allowed.", "Sorry.")
    assert [(each.function, each.error) for each in step.actions] == [("cancel", "Error: not found")]


def test_a_run_of_words_alone_is_a_session(tmp_path):
    [session] = read(tmp_path, [run(user(ASKED), agent("That fare cannot be cancelled."))])
    assert (session.outcome, session.episodes[0].steps[0].actions[0].function) == ("success", "respond")


@pytest.mark.parametrize(
    ("ending", "reward", "outcome"),
    [("user_stop", 1, "success"), ("max_steps", 0, "failure"), ("infrastructure_error", 0, "unknown")],
)
def test_tau2(tmp_path, ending, reward, outcome):
    messages = [
        agent("Hi! How can I help you today?"),
        user(ASKED),
        {"role": "user", "tool_calls": [{"id": "", "name": "reboot", "arguments": {}, "requestor": "user"}]},
        {"role": "tool", "id": "", "content": "Rebooted", "requestor": "user"},
        agent(tool_calls=[{"id": "a", "name": "cancel", "arguments": {"Id": "QX1"}}]),
        {"role": "tool", "id": "a", "content": "No booking", "requestor": "assistant", "error": True},
    ]
    simulation = {"id": "s1", "task_id": "1", "termination_reason": ending, "agent_cost": 0.5}
    simulation |= {"reward_info": {"reward": reward}, "messages": messages}
    [session] = read(tmp_path, {"tasks": [{"id": "1", "ticket": "Hidden"}], "simulations": [simulation]})
    [step] = session.episodes[0].steps
    assert [(each.arguments, each.error) for each in step.actions] == [({"Id": "QX1"}, "No booking")]
    assert (session.request, session.outcome, session.source_id, session.cost) == (ASKED, outcome, "s1", 0.5)
