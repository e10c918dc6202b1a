import random

import pytest

from experiences.lesson import Blank, FirstStep, Lesson
from experiences.lib.settings_files import read_settings
from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.safety import Masker, Secret
from tests.safety.cases import FIELDS, TEXTS, given, masked

MASKER = Masker()
CLICK = Action("click", {"x": 5, "y": 9}, "Password")


def after_masking(*actions, request="Sign in"):
    return MASKER.episode(EpisodeRecord(request, steps=[StepRecord([action]) for action in actions]))


def last_arguments(*actions, **episode):
    return after_masking(*actions, **episode).steps[-1].actions[0].arguments


@pytest.mark.parametrize("case", TEXTS)
def test_text(case):
    assert MASKER.text(given(case)) == masked(case)
    assert MASKER.text(masked(case)) == masked(case)
    assert MASKER.lesson(Lesson(request=given(case))) == Lesson(request=masked(case))


def test_masking_twice_changes_nothing():
    chance = random.Random(1)
    for _ in range(150):
        once = MASKER.text(chance.choice([" ", "，", "\n"]).join(map(given, chance.sample(TEXTS, 3))))
        assert MASKER.text(once) == once


@pytest.mark.parametrize(("name", "is_secret"), FIELDS)
def test_field(name, is_secret):
    typed = last_arguments(Action("type", {"text": "walnut"}, name))
    assert typed == {"text": "<password>" if is_secret else "walnut"}


@pytest.mark.parametrize(
    ("between", "is_secret"),
    [
        (Action("wait", {"seconds": 1}), True),
        (Action("wait", {}, "Spinner"), True),
        (Action("screenshot"), True),
        (Action("scroll", {"x": 1, "y": 1}), True),
        (Action("key", {"text": "ctrl+a"}), True),
        (Action("key", {"text": "BackSpace"}), True),
        (Action("hotkey", {"keys": ["ctrl", "a"]}), True),
        (Action("keypress", {"keys": ["CTRL", "A"]}), True),
        (Action("press", {"key_comb": "Control+a"}), True),
        (Action("triple_click", {"x": 5, "y": 9}), True),
        (Action("click", {"x": 50, "y": 90}), False),
        (Action("click", {}, "City"), False),
        (Action("key", {"text": "Tab"}), False),
        (Action("keypress", {"keys": ["ENTER"]}), False),
    ],
)
def test_the_cursor_stays_in_a_password_field_until_something_moves_it(between, is_secret):
    steps = after_masking(CLICK, between, Action("type", {"text": "walnut"})).steps
    assert steps[1].actions == [between]
    assert steps[2].actions[0].arguments == {"text": "<password>" if is_secret else "walnut"}


@pytest.mark.parametrize(
    "actions",
    [
        [Action("type", {"text": "jo{TAB}walnut{ENTER}"}, "User name")],
        [Action("type", {"text": "walnut"}, "Edit", control_type="PasswordBox")],
        [Action("fill_form", {"fields": [{"name": "Password", "value": "walnut"}]})],
        [Action("bash", {}, result="[sudo] password for jo: "), Action("bash", {"keystrokes": "walnut\n"})],
    ],
)
def test_other_signs_of_a_password_field(actions):
    episode = after_masking(*actions, request="Sign in as jo with walnut")
    assert "walnut" not in repr(episode)
    assert episode.request == "Sign in as jo with <password>"


def test_an_amount_in_the_request_is_an_amount_where_it_is_typed():
    action = Action("type", {"text": "13579246810"})
    assert last_arguments(action, request="Put 13579246810 in cell B2") == {"text": "13579246810"}
    assert last_arguments(action, request="Add Li, 13579246810") == {"text": "<phone>"}


@pytest.mark.parametrize(
    "plan",
    [
        ["Click 'Password'", "Wait", "Type 'walnut'", "Click 'City'", "Type 'Berlin'"],
        ["Click the password box", "Type 'walnut'", "Click the City field", "Type Berlin"],
        ["Click the Password field", "Type walnut.", "Click the password box", "Type it"],
        ["点击密码框", "输入walnut", "点击城市栏", "输入Berlin"],
    ],
)
def test_a_plan_types_where_its_last_step_clicked(plan):
    lesson, found = MASKER.examined(Lesson(request="Sign in", plan=plan))
    assert lesson.plan == [step.replace("walnut", "<password>") for step in plan]
    assert found == [Secret("password", "walnut")]


@pytest.mark.parametrize("name", ["code", "密码", "p"])
def test_blanks_stay_and_a_secret_example_goes(name):
    def lesson(example):
        return Lesson(
            request=f"Sign in as {{user}} with {{{name}}}",
            first_step=FirstStep(function="type", control_text="Password", args={"text": f"{{{name}}}"}),
            plan=[f"Type '{{{name}}}' into 'Password'", f"Run curl -u {{user}}:{{{name}}} localhost"],
            blanks=[Blank(name="user", example="jo"), Blank(name=name, example=example)],
        )

    assert MASKER.examined(lesson("walnut")) == (lesson("<password>"), [Secret("password", "walnut")])
    assert MASKER.examined(lesson("<password>")) == (lesson("<password>"), [])


def test_a_blank_hides_no_secret_beside_it():
    lesson = Lesson(request="The password for {user} is plum-77", blanks=[Blank(name="user")])
    assert MASKER.lesson(lesson).request == "The password for {user} is <password>"


@pytest.mark.parametrize("space", ["\u3000", "\u00a0"])
@pytest.mark.parametrize("written", ["'{}'", '"{}"', "{}"])
def test_a_mask_pattern_keeps_its_wide_spaces(tmp_path, space, written):
    pattern, path = f"工号{space}[0-9]+", tmp_path / "config.yaml"
    line = f"{space * 2}staff:{space}{written.format(pattern)}{space}# ours"
    path.write_text(f"EXPERIENCE_MASK_PATTERNS:{space}\n{line}\n", encoding="utf-8")
    patterns = read_settings(path)["EXPERIENCE_MASK_PATTERNS"]
    assert patterns == {"staff": pattern}
    assert Masker(patterns).text(f"工号{space}77") == "<staff>"


def test_a_secret_is_found_anywhere_in_a_long_text():
    cases = [case for case in TEXTS if "⟦" in case][::6]
    filler = "\n\n" + "İstanbul and so on. " * 70 + "\n\n"
    assert MASKER.text(filler.join(map(given, cases))) == filler.join(map(masked, cases))
