"""OSWorld's result folders with their scripts, and browser-use's histories."""

import pytest

from experiences.readers import read_path
from experiences.readers.scripts import script_actions
from experiences.summarizing.action_words import describe_action
from experiences.summarizing.builtin import draft_builtin
from experiences.summarizing.episodes import is_cut_off, is_infeasible
from tests.readers.samples import Lines, write

CLICK = "pyautogui.click(1, 2)"


@pytest.mark.parametrize(
    ("script", "words"),
    [
        ("moveTo(9, 6)\nclick() # Clicks the Menu", ["Click 'Menu'"]),
        ("keyDown('shift'); click(1, 2); keyUp('shift')", ["Click the point (1, 2) while holding Shift"]),
        ("with hold('ctrl'):\n  press('a')", ["Press Ctrl+A"]),
        ("keyDown('ctrl'); keyDown('s'); keyUp('s'); keyUp('ctrl')", ["Press Ctrl+S"]),
        ("click(1, 2, clicks=2)", ["Double-click the point (1, 2)"]),
        ("click(1, 2, 1, 0.1, 'right')", ["Right-click the point (1, 2)"]),
        ("middleClick(1, 2)", ["Middle-click the point (1, 2)"]),
        ("for _ in range(3):\n  press('tab')\n  time.sleep(pause)", ["Press Tab (3 times)"]),
        ("moveTo(1, 2); dragTo(3, 4, 0.5)", ["Drag from the point (1, 2) to the point (3, 4)"]),
        (
            "moveTo(1, 2); mouseDown(); moveTo(3, 4); mouseUp()",
            ["Drag from the point (1, 2) to the point (3, 4)"],
        ),
        ("'''Thought'''\npyperclip.copy('季度')\nhotkey('ctrl', 'v')", ["Type '季度'"]),
        ("pyautogui.FAILSAFE = False\nx, y = 1, 2\nclick(x, y)", ["Click the point (1, 2)"]),
        ("write(message='a'); typewrite(['enter'])", ["Type 'a'", "Press Enter"]),
        ("computer.mouse.scroll('down')", ["Scroll down"]),
        ("# Nothing to do", []),
    ],
)
def test_scripts_in_words(script, words):
    assert list(map(describe_action, script_actions(script))) == words


@pytest.mark.parametrize(
    "script", ["for _ in range(10000000000):\n  pass", "for _ in range(9999):\n  click()", "if a:\n  click()"]
)
def test_scripts_that_cannot_be_listed_stay_whole(script):
    assert [action.function for action in script_actions(script)] == ["run_code"]


def rows(*actions):
    return [
        {"step_num": n, "action": action, "done": action in ("DONE", "FAIL")}
        for n, action in enumerate(actions, 1)
    ]


def read_runs(folder, logged, score=None, checker="exact"):
    task = {"instruction": "Do it", "evaluator": {"func": checker}}
    files = {"t/traj.jsonl": Lines(logged), "t/task.json": task}
    write(folder, files)
    if score is not None:
        (folder / "t/result.txt").write_text(score)
    return list(read_path(folder))


def test_a_reset_row_gives_the_request_and_no_step(tmp_path):
    reset = {"step_num": 0, "action": "reset", "instruction": "Show the bar"}
    click = {
        "step_num": 1,
        "action": CLICK,
        "plan_result": "Open it.",
        "action_timestamp": "20260101@100001123456",
    }
    [session] = read_path(write(tmp_path, {"t/traj.jsonl": Lines([reset, click, click])}))
    [step] = session.episodes[0].steps
    assert (session.request, step.thought, len(step.actions)) == ("Show the bar", "Open it.", 1)
    assert (session.format, session.warnings) == ("osworld", [])


@pytest.mark.parametrize(
    ("logged", "score", "checker", "outcome", "reason"),
    [
        (rows(CLICK, "FAIL"), "1", "infeasible", "success", "agent said so"),
        (rows(CLICK, {"action_type": "FAIL"}), "1", "exact", "success", "agent said so"),
        (rows(CLICK, "DONE"), "0", "infeasible", "failure", "did not say so"),
        (rows(CLICK, "DONE"), None, "infeasible", "failure", "did not say so"),
        (rows(CLICK), "0", "exact", "failure", "limit of steps"),
        (rows(CLICK), "1", "exact", "success", "score was 1"),
        ([*rows(CLICK), {"Error": "Time limit exceeded"}], None, "exact", "unknown", "Time limit"),
    ],
)
def test_osworld_outcomes(tmp_path, logged, score, checker, outcome, reason):
    [session] = read_runs(tmp_path, logged, score, checker)
    [episode] = session.episodes
    assert (episode.outcome, is_cut_off(episode)) == (outcome, outcome == "unknown")
    assert reason in episode.outcome_reason
    assert is_infeasible(episode) == (reason == "agent said so")
    assert bool(draft_builtin(episode).plan) != is_infeasible(episode)


def test_a_rerun_after_a_run_of_one_step(tmp_path):
    sessions = read_runs(tmp_path, rows("FAIL") + rows(CLICK, "DONE"))
    assert [session.outcome for session in sessions] == ["failure", "success"]


def test_claudes_calls_keep_their_verb(tmp_path):
    call = {"action_type": "tool_use", "name": "computer", "input": {"action": "type", "text": "Q3"}}
    [session] = read_runs(tmp_path, rows(call, {"action_type": "DONE"}))
    assert (draft_builtin(session.episodes[0]).plan, session.outcome) == (["Type 'Q3'"], "success")


def item(calls, results, *names, request="Look at the basket", title="Shop"):
    return {
        "model_output": {"action": calls},
        "result": results,
        "state": {"title": title, "interacted_element": [{"ax_name": name} for name in names]},
        "state_message": request and f"<user_request>\n{request}\n</user_request>",
    }


def done(success=True, judgement=None, **more):
    return item([{"done": {}}], [{"is_done": True, "success": success, "judgement": judgement}], **more)


def read_history(folder, *items):
    [session] = read_path(write(folder, {"h.json": {"history": list(items)}}), request="Given")
    return session


OK = {"extracted_content": "ok"}
CLICKS = [{"click": {"index": 3}}, {"click": {"index": 9}}]


def test_the_first_navigation_is_kept(tmp_path):
    first = item([{"navigate": {"url": "https://a.example/"}}], [OK], request=None, title="Initial Actions")
    [episode] = read_history(tmp_path, first, item(CLICKS[:1], [OK], "Basket"), done()).episodes
    assert draft_builtin(episode).plan[:2] == ["Open https://a.example/", "Click 'Basket'"]


@pytest.mark.parametrize(
    ("results", "states"),
    [
        ([OK], ["ran", "skipped"]),
        ([OK, {"extracted_content": "Something new appeared after action 1 / 2"}], ["ran", "skipped"]),
        ([{"error": "It broke"}], ["failed", "skipped"]),
        ([{"error": "Error executing action click: Element with index 9 does not exist"}], ["ran", "failed"]),
        (
            [OK, {"extracted_content": "Element index 9 not available - page may have changed."}],
            ["ran", "failed"],
        ),
    ],
)
def test_which_actions_ran(tmp_path, results, states):
    actions = read_history(tmp_path, item(CLICKS, results)).episodes[0].steps[0].actions
    assert ["skipped" if each.skipped else "failed" if each.error else "ran" for each in actions] == states


def test_a_failed_model_call_repeats_no_action(tmp_path):
    limited = item(CLICKS[:1], [{"error": "Rate limit reached. Waiting before retry."}])
    [episode] = read_history(tmp_path, item(CLICKS[:1], [OK]), limited).episodes
    assert [len(step.actions) for step in episode.steps] == [1, 0]
    assert is_cut_off(episode) and "Rate limit" in episode.outcome_reason


def test_a_click_is_named_by_its_result_and_keeps_its_key(tmp_path):
    call = {"click_element_by_index": {"index": 3, "while_holding_ctrl": True}}
    session = read_history(
        tmp_path, item([call], [{"extracted_content": "Clicked button with index 3: Pay"}])
    )
    assert describe_action(session.episodes[0].steps[0].actions[0]) == "Click 'Pay' while holding Ctrl"


def test_a_follow_up_task_is_an_episode_with_its_own_outcome(tmp_path):
    both = (
        "<initial_user_request>Look at the basket</initial_user_request>\n"
        "<follow_up_user_request> Empty it </follow_up_user_request>"
    )
    later = [item(CLICKS[:1], [OK], request=both), done(False, request=both)]
    session = read_history(tmp_path, item(CLICKS[:1], [OK]), done(), *later)
    assert [(each.request, each.outcome, len(each.steps)) for each in session.episodes] == [
        ("Look at the basket", "success", 2),
        ("Empty it", "failure", 2),
    ]
    assert (session.request, session.outcome, len(session.originals)) == ("Look at the basket", "failure", 1)


def test_a_follow_up_that_the_log_does_not_state_gets_a_warning(tmp_path):
    [warning] = read_history(tmp_path, done(request=None), item(CLICKS[:1], [OK], request=None)).warnings
    assert "does not say what it was asked next" in warning


def test_an_impossible_task_is_no_success(tmp_path):
    judgement = {"verdict": True, "impossible_task": True, "reasoning": "The shop is gone."}
    session = read_history(tmp_path, item(CLICKS[:1], [OK]), done(False, judgement))
    assert (session.outcome, session.outcome_reason) == (
        "failure",
        "The task could not be done. The shop is gone.",
    )
