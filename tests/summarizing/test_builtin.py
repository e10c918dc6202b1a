import pytest

from experiences.lesson import Tip
from experiences.readers.records import Action, StepRecord
from experiences.summarizing import draft_builtin
from tests.summarizing.episodes import TRACEBACK, click, episode_of, total_episode, typing


def test_the_plan_is_what_worked_and_the_tip_is_what_did_not():
    lesson = draft_builtin(total_episode())
    formula = "Type '=SUM(B:B)' into 'Formula Bar' and press Enter"
    assert (lesson.kind, lesson.applications, lesson.wordings) == ("procedure", ["EXCEL.EXE"], [])
    assert lesson.plan == ["Type 'B7' into 'Name Box' and press Enter", formula]
    tip = f"This step failed: Click 'AutoSum' (the control was disabled). What worked next: {formula}."
    assert lesson.tips == [Tip(text=tip, step=2)]


def test_the_first_step_is_the_first_action_that_worked_and_describes_a_silent_log():
    save = Action("click_input", {"id": "4", "name": "Save", "button": "left"}, "Save", "4")
    step = StepRecord([save, click("Close", skipped=True)], application="notepad.exe", window="Notes")
    lesson = draft_builtin(episode_of(click("Print", error="No"), step, subtask="Keep the notes"))
    assert lesson.example == {
        "Observation": "The window 'Notes' (notepad.exe) is open. The control 'Save' is on the screen.",
        "Thought": "The task is: Keep the notes. The first step is: Click 'Save'.",
        "ControlLabel": "4",
        "ControlText": "Save",
        "Function": "click_input",
        "Args": {"button": "left"},
        "Status": "FINISH",
        "Plan": [],
        "Comment": "",
    }
    assert (lesson.request, lesson.wordings) == ("Keep the notes", ["Add up the costs"])


@pytest.mark.parametrize(
    "error",
    [
        TRACEBACK.replace("pywinauto.base_wrapper.ElementNotEnabled", "oops"),
        "Error calling tool 'click_input': 'str' object is not callable",
        "KeyError: 'id'",
        "(-2147352567, 'Exception occurred.')",
        "Cannot open C:\\Users\\someone\\a.txt",
        "无法打开/home/someone/a.txt",
    ],
)
def test_exceptions_and_paths_stay_out_of_tips(error):
    assert draft_builtin(episode_of(click("A", error=error), click("B"))).tip_texts == [
        "This step failed: Click 'A'. What worked next: Click 'B'."
    ]
    stopped = StepRecord([click("A")], status="FAIL", comment=error)
    lesson = draft_builtin(episode_of(stopped, outcome="failure", outcome_reason=error))
    assert lesson.tip_texts == ["This route did not finish the task: Click 'A'."]


def test_a_second_try_is_told_apart_from_another_way():
    broken = click("Save", error="A name is needed.")
    assert draft_builtin(episode_of(broken, broken, click("Save"))).tip_texts == [
        "This step failed: Click 'Save' (A name is needed). Trying it again worked."
    ]
    assert draft_builtin(episode_of(broken, typing("Name", "x"), click("Save"))).tip_texts == [
        "This step failed: Click 'Save' (A name is needed). It worked after this: Type 'x' into 'Name'."
    ]


def test_a_chinese_pitfall_says_what_was_tried_and_where_it_stopped():
    last = StepRecord([click("打印")], status="FAIL", comment="没有打印机。")
    lesson = draft_builtin(episode_of(click("文件"), last, request="打印文档", outcome="failure"))
    assert (lesson.kind, lesson.plan) == ("pitfall", ["点击“文件”", "点击“打印”"])
    text = "以下做法未能完成任务：点击“文件” → 点击“打印”。最后一步：点击“打印”。给出的原因：没有打印机。"
    assert lesson.tips == [Tip(text=text, step=2)]


def test_a_false_claim_of_success_is_not_given_as_the_reason():
    last = StepRecord([click("Save")], status="FINISH", comment="All done.")
    lesson = draft_builtin(episode_of(last, outcome="failure", outcome_reason="The total is wrong."))
    assert lesson.tip_texts[0].endswith("The reason given: The total is wrong.")


@pytest.mark.parametrize("outcome", ["success", "failure", "unknown"])
def test_when_nothing_worked_there_is_no_procedure(outcome):
    lesson = draft_builtin(episode_of(click("A", error="It is locked"), outcome=outcome))
    assert (lesson.kind, lesson.plan, lesson.first_step.status) == ("pitfall", ["Click 'A'"], "FAIL")
    assert lesson.tip_texts[-1] == "This step failed: Click 'A' (It is locked)."


def test_an_episode_without_actions():
    lesson = draft_builtin(episode_of(StepRecord(error=TRACEBACK, status="ERROR"), outcome="unknown"))
    assert (lesson.kind, lesson.plan) == ("pitfall", [])
    assert lesson.tip_texts == ["The attempt stopped before any action."]


def test_repeats_are_counted_and_idle_steps_left_out():
    lesson = draft_builtin(
        episode_of(Action("no_action"), click("Next"), click("Next"), Action("sign the form"))
    )
    assert lesson.plan == ["Click 'Next' (2 times)", "Sign the form"]
    assert lesson.tips == []


def test_the_plan_says_when_the_application_changes():
    paste = StepRecord([click("Paste")], application="WINWORD.EXE")
    lesson = draft_builtin(episode_of(click("Copy"), paste, StepRecord([click("Save")])))
    assert lesson.plan == ["Click 'Copy'", "Switch to WINWORD.EXE", "Click 'Paste'", "Click 'Save'"]


@pytest.mark.parametrize(
    ("asked", "action", "tip"),
    [
        ("Downvote all posts by Ann", click("Downvote"), "Click it for every item that the request means"),
        ("Downvote this post", click("Downvote"), None),
        ("Add up column B", typing("Formula Bar", "=SUM(B2:B6)"), "The range B2:B6 fitted an earlier run's"),
        ("Add up b2:b6", typing("Formula Bar", "=SUM(B2:B6)"), None),
    ],
)
def test_a_tip_says_what_the_next_run_must_choose_for_itself(asked, action, tip):
    tips = draft_builtin(episode_of(click("Home"), action, request=asked)).tip_texts
    assert [tip in text for text in tips] == [True] if tip else tips == []
