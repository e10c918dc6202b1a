"""Logs that stop early, and UFO's follower mode."""

import json
from dataclasses import replace

import pytest

from experiences.models import Episode, Step
from experiences.readers import read_path
from experiences.services.intake import ingest
from experiences.summarizing import draft_builtin
from experiences.summarizing.episodes import is_cut_off, verdict_reason
from tests import ufo_logs

OPENING = "Open and select the application of Word, and output the FINISH status immediately."
CONTROLS = ("File", "Export", "Publish")


def write_replay(folder, generation="B", controls=CONTROLS, verdict="yes", failing=""):
    host = ufo_logs._host_row(generation, 0, OPENING, None)
    rows = [host]
    for number, control in enumerate(controls, 1):
        asked, status = f"Click {control}", "FAIL" if control == failing else "FINISH"
        subtask, step = ufo_logs.Subtask(asked), ufo_logs.Step(control=control)
        row = ufo_logs._app_row(generation, number, asked, subtask, 0, step, status, [])
        rows.append(row | {"round_num" if generation == "C" else "Round": number})
    folder.mkdir(exist_ok=True)
    (folder / "response.log").write_text("\n".join(map(json.dumps, rows)))
    if verdict:
        judged = {"complete": verdict, "reason": "Seen.", "level": "session", "request": "Export it as a PDF"}
        (folder / "evaluation.log").write_text(json.dumps(judged))
    (session,) = read_path(folder)
    return session


@pytest.mark.parametrize("generation", "ABC")
def test_a_replayed_plan_is_one_episode_for_its_task(tmp_path, generation):
    (episode,) = write_replay(tmp_path, generation).episodes
    lesson = draft_builtin(episode)
    assert (episode.outcome, episode.outcome_source) == ("success", "model")
    assert (lesson.request, lesson.wordings) == ("Export it as a PDF", [])
    assert lesson.plan == ["Click 'File'", "Click 'Export'", "Click 'Publish'"]


def test_without_a_verdict_the_steps_name_the_task_and_any_failed_one_fails_it(tmp_path):
    (episode,) = write_replay(tmp_path, verdict="", failing="Export").episodes
    assert (episode.request, episode.outcome) == ("Click File; Click Export; Click Publish", "failure")


def send(session):
    return ingest.import_records([session], ingest.Delivery(save=False))


def stored():
    episodes = Episode.objects.order_by("position").values_list(
        "round_request", "step_count", "outcome_source"
    )
    return list(episodes), Step.objects.count()


@pytest.mark.django_db
def test_a_replay_that_is_stored_round_by_round_stays_so(tmp_path):
    early = write_replay(tmp_path, controls=CONTROLS[:2], verdict="")
    send(replace(early, episodes=early.rounds, rounds=[]))
    before = stored()
    assert send(write_replay(tmp_path, controls=CONTROLS[:2])).unchanged
    assert stored() == before == ([("Click File", 1, "agent"), ("Click Export", 1, "agent")], 2)
    send(write_replay(tmp_path, verdict=""))
    assert [episode[:2] for episode in stored()[0]] == [(f"Click {name}", 1) for name in CONTROLS]


@pytest.mark.django_db
def test_a_replay_that_grows_stays_one_episode(tmp_path):
    send(write_replay(tmp_path, controls=CONTROLS[:2], verdict=""))
    send(write_replay(tmp_path))
    assert stored() == ([("Export it as a PDF", 3, "model")], 3)


def read_episode(path, *rows):
    path.write_text("\n".join(map(json.dumps, rows)))
    (session,) = read_path(path, request="Book a table")
    return session.episodes[0]


def test_browser_use_stops_at_its_step_limit_or_is_cut_off(tmp_path):
    clicked = {"model_output": {"action": [{"click": {"index": 3}}]}, "result": [{"is_done": False}]}
    limit = {"model_output": None, "result": [{"error": "Failed to complete task in maximum steps"}]}
    stopped = read_episode(tmp_path / "a.json", {"history": [clicked, limit]})
    assert (stopped.outcome, is_cut_off(stopped)) == ("failure", False)
    assert "limit of steps" in verdict_reason(stopped)
    assert is_cut_off(read_episode(tmp_path / "b.json", {"history": [clicked]}))


def test_an_osworld_run_without_an_end_or_a_score_is_cut_off(tmp_path):
    row = {"step_num": 1, "action": "pyautogui.click(1, 2)", "done": False}
    assert is_cut_off(read_episode(tmp_path / "a.jsonl", row))
    assert not is_cut_off(
        read_episode(tmp_path / "b.jsonl", row, {"step_num": 2, "action": "DONE", "done": True})
    )


def test_a_chat_that_ends_while_a_tool_runs_is_cut_off(tmp_path):
    def call(name):
        block = {"type": "tool_use", "id": name, "name": "Bash", "input": {"command": name}}
        return {"role": "assistant", "content": [block]}

    def result(name):
        return {"role": "user", "content": [{"type": "tool_result", "tool_use_id": name, "content": "ok"}]}

    messages = [{"role": "user", "content": "Build it"}, call("make"), result("make"), call("install")]
    assert is_cut_off(read_episode(tmp_path / "a.json", messages))
    assert not is_cut_off(read_episode(tmp_path / "b.json", [*messages, result("install")]))
