import json

import pytest
import yaml
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

from experiences.lesson import FirstStep, Lesson, Tip
from experiences.readers import Limits
from experiences.ufo.records import from_record, to_record
from experiences.ufo.store import dump_yaml
from experiences.ufo.yaml_entries import read_entries
from tests.ufo.lessons import FREEZE, PITFALL

versions = pytest.mark.parametrize("version", [1, 2, 3])
awkward = [
    "<FINISH>",
    "(1) a",
    "- a\n- b",
    "a\n\n  b",
    "No",
    "007",
    "<<",
    "null",
    "id",
    "name",
    "a\x85b",
    "é。",
]
texts = st.sampled_from(awkward) | st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=12)
scalars = st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | texts
lessons = st.builds(
    Lesson,
    request=texts.map("Do {}".format),
    wordings=st.lists(texts, max_size=2),
    kind=st.sampled_from(["procedure", "pitfall"]),
    applications=st.lists(texts, max_size=2),
    first_step=st.builds(
        FirstStep,
        thought=texts,
        control_label=texts,
        control_text=texts,
        status=texts,
        function=st.sampled_from(["", "click_input", "wait"]),
        args=st.dictionaries(texts, scalars | st.lists(scalars, max_size=2), max_size=3),
    ),
    plan=st.lists(texts, max_size=3),
    tips=st.lists(st.builds(Tip, text=texts), max_size=3),
)


@settings(derandomize=True, deadline=None, max_examples=200, suppress_health_check=[HealthCheck.too_slow])
@given(lessons, st.sampled_from([1, 2, 3]), st.booleans())
@example(Lesson(request="Wait", first_step=FirstStep(args={"a": 1e20, "b": 1e-7, "c": "1.0"})), 2, False)
def test_export_then_import_gives_an_equal_lesson(lesson, version, action_sequence):
    record = to_record(lesson, version, action_sequence=action_sequence, source={"id": 1, "revision": 2})
    text = dump_yaml({"example0": record})
    assert text.isascii()
    assert yaml.safe_load(text) == {"example0": record}
    [entry] = read_entries(text, Limits())
    assert from_record(entry.value) == lesson


def test_shapes():
    old, new = to_record(FREEZE, 2), to_record(FREEZE, 3)
    thought = "The command is under View. The first step is: Go to the View tab."
    assert old["example"] == to_record(FREEZE, 1)["example"] == FREEZE.example | {"Thought": thought}
    assert old["Tips"] == "- Leave the cell editor first.\n  Esc does that.\n- Scroll to check."
    assert (old["Sub-task"], old["app_list"]) == (FREEZE.request, ["excel.exe"])
    arguments = {"id": "12", "name": "View", "button": "left", "double": False}
    action = {"function": "click_input", "arguments": arguments, "status": "CONTINUE"}
    assert new["example"] == {
        "observation": "A sheet is open.",
        "thought": thought,
        "action": action,
        "plan": FREEZE.plan[1:],
        "comment": "",
    }
    assert to_record(FREEZE, 3, action_sequence=True)["example"] == new["example"] | action
    with pytest.raises(ValueError, match="use 1, 2 or 3"):
        to_record(FREEZE, 4)


@versions
def test_a_pitfall_shows_nothing_that_it_tried(version):
    record = to_record(PITFALL, version, action_sequence=True)
    del record["experience_base"]
    assert "Doomed" not in json.dumps(record)
    assert record["example"].keys() == to_record(FREEZE, version, action_sequence=True)["example"].keys()
    assert record["Tips"].startswith("Warning:")
    assert (from_record(record).kind, from_record(record).tips) == ("pitfall", PITFALL.tips)


@versions
def test_hand_edits_win(version):
    record = to_record(FREEZE, version)
    record["Tips"] += "\n- Save first."
    record["app_list"] = ["et.exe"]
    record["example"]["plan" if version == 3 else "Plan"] = ["Press Alt+W, F, R"]
    lesson = from_record(record)
    assert lesson.tip_texts == [*FREEZE.tip_texts, "Save first."]
    assert (lesson.applications, lesson.wordings) == (["et.exe"], FREEZE.wordings)
    assert lesson.plan == ["Go to the View tab", "Press Alt+W, F, R"]
    assert (
        from_record(json.loads(json.dumps(record).replace('"View"', '"Ansicht"'))).plan[0]
        == "Click 'Ansicht'"
    )


@pytest.mark.parametrize(
    ("control", "typed", "step", "repeats"),
    [
        ("Insert", "", "Click the Insert tab.", True),
        ("Insert", "", "Click on 'Insert' to see the gallery", True),
        ("插入", "", "点击“插入”选项卡", True),
        ("Insert", "", "Click 'Table' in the Insert tab", False),
        ("Save", "", "Click 'Save As'", False),
        ("To", "a@b.c", "Input the address a@b.c into the field.", True),
        ("To", "a@b.c", "Check that a@b.c is shown", False),
        ("Name Box", "B7", "Type =SUM(B70:B79)", False),
    ],
)
def test_the_first_step_is_not_doubled(control, typed, step, repeats):
    action = {"Function": "set_edit_text", "Args": {"text": typed}} if typed else {"Function": "click_input"}
    plan = from_record({"request": "Do", "example": action | {"ControlText": control, "Plan": [step]}}).plan
    assert (plan[-1], len(plan)) == (step, 1 if repeats else 2)
