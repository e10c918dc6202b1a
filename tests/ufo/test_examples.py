import json

import pytest

from experiences.blanks import with_values
from experiences.lesson import Blank, FirstStep, Lesson, Tip
from experiences.readers import Limits
from experiences.ufo.records import example_is_current, from_record, to_follow, to_record
from experiences.ufo.shown import as_in_prompt, shown_in
from tests.ufo.lessons import FREEZE, PITFALL

VIEW = FREEZE.changed(plan=["Click 'View'", "Click 'Freeze Panes'"])
REPORT = Lesson(
    request="Sign in as {user} with {password} and add the total to {file}",
    wordings=["Put the total in {file}"],
    applications=["word"],
    first_step=FirstStep(function="set_edit_text", control_text="Name", args={"text": "{user}"}),
    plan=["Type '{user}' into 'Name'", "Type '{password}'", "Open {file}", "Type '{total}'", "Type '{day}'"],
    tips=[Tip(text="Keep {these} braces.")],
    blanks=[
        Blank(name="user", example="ann"),
        Blank(name="password", example="<password>"),
        Blank(name="file", example="Q3.docx"),
        Blank(name="total", example="18,450", source="cell B7"),
        Blank(name="day"),
    ],
)
versions = pytest.mark.parametrize("version", [1, 2, 3])
LEFT = {"button": "left", "double": False}


def test_an_example_whose_action_is_the_first_step_is_served_as_it_is():
    assert to_follow(VIEW) == VIEW
    assert example_is_current(VIEW)
    assert to_follow(VIEW.changed(plan=["点击“View”"])).first_step == VIEW.first_step


@pytest.mark.parametrize(
    ("opening", "function", "control", "args"),
    [
        ("Click 'Don't Save'", "click_input", "Don't Save", LEFT),
        ("点击“文件”", "click_input", "文件", LEFT),
        ("Double-click 'View'", "click_input", "View", LEFT | {"double": True}),
        ("Right-click 'View'", "click_input", "View", LEFT | {"button": "right"}),
        ("Type '=SUM(B2:B6)' into 'Formula'", "set_edit_text", "Formula", {"text": "=SUM(B2:B6)"}),
        ("在“名称框”中输入“B7”并按 Enter", "set_edit_text", "名称框", {"text": "B7\n"}),
        (
            "Type 'B7' into 'Name', replacing its text",
            "set_edit_text",
            "Name",
            {"text": "B7", "clear_current_text": True},
        ),
    ],
)
def test_a_new_first_step_in_built_in_words_becomes_the_action(opening, function, control, args):
    lesson = VIEW.changed(plan=[opening, "Save"])
    example = to_follow(lesson).example
    assert [example[key] for key in ("Function", "ControlText", "Args")] == [function, control, args]
    assert (example["ControlLabel"], example["Plan"]) == ("", ["Save"])
    assert not example_is_current(lesson)
    assert to_follow(to_follow(lesson)) == to_follow(lesson)


@pytest.mark.parametrize(
    "opening",
    [
        "Click 'View' (2 times)",
        "Click 'View' (only if the ribbon is hidden)",
        "Click 'View' (View)",
        "Click 'View' if it is there",
        "Do not click 'View'",
        "Click 'View' and then 'Zoom'",
        "Type 'a' into 'X' and 'b' into 'Y'",
        "Type 'one\\ntwo' into 'Body'",
        "点击“View”（2 次）",
        "Press Ctrl+P",
    ],
)
def test_any_other_first_step_stays_in_the_plan_in_its_own_words(opening):
    lesson = VIEW.changed(plan=[opening, "Save"])
    example = to_follow(lesson).example
    assert (example["Function"], example["Status"], example["Plan"]) == ("", "CONTINUE", lesson.plan)
    assert to_follow(to_follow(lesson)) == to_follow(lesson)


@pytest.mark.parametrize("lesson", [PITFALL, VIEW.changed(plan=["Press Esc"])])
def test_no_action_is_named_in_a_sequence_since_version_3_would_end_the_subtask(lesson):
    example = to_record(lesson, 3, action_sequence=True)["example"]
    assert (example["function"], example["status"]) == ("no_action", "CONTINUE")
    assert example["action"]["function"] == ""


def test_a_plain_rewording_keeps_the_example_and_its_own_words():
    served = to_follow(FREEZE)
    assert served.first_step.args == FREEZE.first_step.args
    assert served.first_step.thought.endswith("The first step is: Go to the View tab.")
    assert to_follow(served) == served


def test_a_purpose_taken_from_the_thought_keeps_the_example():
    step = FirstStep(thought="It has no name. Open the menu.", function="click", args={"x": 1, "y": 2})
    assert example_is_current(VIEW.changed(first_step=step, plan=["Click the point (1, 2) (Open the menu)"]))


def test_an_example_that_finished_goes_on_once_a_step_is_added():
    last = VIEW.first_step.model_copy(update={"status": "FINISH", "comment": "All done."})
    assert to_follow(VIEW.changed(first_step=last, plan=VIEW.plan[:1])).first_step == last
    example = to_follow(VIEW.changed(first_step=last)).example
    assert (example["Function"], example["Status"], example["Comment"]) == ("click_input", "CONTINUE", "")


def filled(function, args, opening, value):
    step = FirstStep(function=function, control_text="Find", args=args)
    lesson = Lesson(
        request="Find {x}", first_step=step, plan=[opening], blanks=[Blank(name="x", example="a")]
    )
    assert example_is_current(lesson)
    return to_follow(with_values(lesson, {"x": value} if value else {})).example


@pytest.mark.parametrize("value", ["a+b", "^a", "%{F4}", "a~", "{ENTER}", "f(x)", "New York", "a\nb", None])
def test_a_value_never_becomes_key_codes_in_keys(value):
    arguments = ("keyboard_input", {"keys": "{x}{ENTER}"}, "Type '{x}', then press Enter")
    assert filled(*arguments, "plain")["Args"] == {"keys": "plain{ENTER}"}
    example = filled(*arguments, value)
    assert (example["Args"], example["Plan"]) == ({}, [f"Type '{value or '{x}'}', then press Enter"])


@pytest.mark.parametrize("value", ["a{TAB}b", "a{ENTER}", "{VK_MENU}{F4}", "~/notes", "a\tb", None])
def test_a_value_never_becomes_key_codes_in_typed_text(value):
    arguments = ("set_edit_text", {"text": "{x}"}, "Type '{x}' into 'Find'")
    # UFO 2 and 3 escape these themselves.
    assert filled(*arguments, "50% (a+b)")["Args"] == {"text": "50% (a+b)"}
    example = filled(*arguments, value)
    assert (example["Args"], example["Plan"]) == ({}, [f"Type '{value or '{x}'}' into 'Find'"])


@pytest.mark.parametrize("text", ["a+b", "^a", "50%", "f(x)"])
def test_version_1_gets_in_words_what_it_would_not_escape(text):
    lesson = Lesson(request="Find it", plan=[f"Type '{text}' into 'Find'"])
    assert to_record(lesson, 2)["example"]["Args"] == {"text": text}
    record = to_record(lesson, 1)
    assert (record["example"]["Args"], record["example"]["Plan"]) == ({}, lesson.plan)
    assert from_record(record) == lesson


@versions
def test_with_no_asker_a_lesson_is_one_worked_example(version):
    record = to_record(REPORT, version)
    assert record["request"] == "Sign in as ann with <password> and add the total to Q3.docx"
    plan = record["example"]["plan" if version == 3 else "Plan"]
    assert plan == ["Type '<password>'", "Open Q3.docx", "Type '18,450'", "Type '{day}'"]
    assert record["Tips"].split("\n") == [
        "- Keep {these} braces.",
        "- Do not copy '18,450': the value is different each time. Where to find it: cell B7.",
        "- In place of '{day}', use the value that the request gives.",
    ]


@versions
@pytest.mark.parametrize("lesson", [REPORT, REPORT.changed(kind="pitfall"), VIEW.changed(plan=["Save"])])
def test_what_agents_do_not_get_comes_back_from_an_unedited_record(lesson, version):
    back = from_record(json.loads(json.dumps(to_record(lesson, version, action_sequence=True))))
    assert (back, back.digest) == (lesson, lesson.digest)


def test_an_edited_record_is_taken_as_it_reads():
    record = to_record(REPORT, 2)
    record["example"]["Plan"] = ["Open Q4.docx"]
    lesson = from_record(record)
    assert (lesson.plan, lesson.blanks) == (["Type 'ann' into 'Name'", "Open Q4.docx"], [])

    record = to_record(VIEW.changed(plan=["Press Esc", "Save"]), 2)
    record["example"]["Plan"] = ["Save"]
    lesson = from_record(record)
    assert (lesson.plan, lesson.first_step.function) == (["Save"], "")


@pytest.mark.parametrize("version", [2, 3])
@pytest.mark.parametrize("lesson", [VIEW, FREEZE, PITFALL, REPORT, VIEW.changed(plan=["按 Esc", "Save"])])
def test_a_lesson_is_known_again_in_a_prompt(lesson, version):
    row = {"step": 1, "dynamic_examples": [], "prompt": [{"content": as_in_prompt(lesson, version)}]}
    [shown] = shown_in(json.dumps(row), Limits())
    assert shown.is_of(lesson)
    assert not shown.is_of(lesson.changed(tips=[Tip(text="Something else")]))


def test_version_1_shows_only_tips_and_the_example():
    tips, example = as_in_prompt(VIEW, 1).split("\n\n")
    assert (tips, json.loads(example)) == (to_record(VIEW, 1)["Tips"], VIEW.example)
