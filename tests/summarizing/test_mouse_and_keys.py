import pytest

from experiences.readers.calls import action_of
from experiences.readers.records import EpisodeRecord, Limits, StepRecord
from experiences.summarizing.actions import describe_action
from experiences.summarizing.builtin import draft_builtin

AT = {"x": 1, "y": 2}
POINT = "the point (1, 2)"


@pytest.mark.parametrize(
    ("name", "arguments", "words"),
    [
        ("click", AT | {"keys": ["CTRL", "SHIFT"]}, f"Click {POINT} while holding Ctrl+Shift"),
        ("click", AT | {"button": "wheel"}, f"Middle-click {POINT}"),
        ("click", AT | {"button": "back"}, "Go back with the mouse's back button"),
        ("click", AT | {"clicks": 2}, f"Double-click {POINT}"),
        ("click", AT | {"clicks": 2, "button": "right"}, f"Right-click {POINT} (2 times)"),
        ("click", {"text": "Save"}, "Click (text: 'Save')"),
        ("click", {"element_description": "red button"}, "Click 'red button'"),
        ("browser_click", {"element": "Save", "ref": "e4"}, "Click 'Save'"),
        ("left_click", {"coordinate": [1, 2], "text": "super"}, f"Click {POINT} while holding Super"),
        (
            "left_click",
            {"target": AT | {"type": "coordinate"}, "modifiers": "ctrl"},
            f"Click {POINT} while holding Ctrl",
        ),
        ("left_click", {"target": {"type": "ref", "ref": "ref_7"}}, "Click an unnamed control"),
        ("key", {"text": "Right", "repeat": 5}, "Press Right (5 times)"),
        ("key", {"text": "Page_Down Page_Down ctrl++"}, "Press Page Down (2 times), then press Ctrl++"),
        ("hold_key", {"text": "shift", "duration": 2}, "Hold Shift for 2 s"),
        ("scroll", {"scroll_x": 0, "scroll_y": 300, "keys": ["CTRL"]}, "Scroll down while holding Ctrl"),
        ("scroll", {"scroll_x": -30, "scroll_y": 0}, "Scroll left"),
        ("drag", {"path": [AT, {"x": 3, "y": 4}]}, f"Drag from {POINT} to the point (3, 4)"),
        (
            "drag",
            {"path": [[1, 2], [5, 6], [3, 4]]},
            f"Drag from {POINT} to the point (3, 4), by way of the point (5, 6)",
        ),
        (
            "left_click_drag",
            {"from": AT | {"type": "coordinate"}, "target": {"type": "coordinate", "x": 3, "y": 4}},
            f"Drag from {POINT} to the point (3, 4)",
        ),
        ("left_mouse_down", AT, f"Hold the mouse button down at {POINT}"),
        ("visit_url", {"url": "a.example"}, "Open a.example"),
        ("python", {"code": "new_tab('https://a.example')"}, "Run a script that opens https://a.example"),
    ],
)
def test_an_action_in_words(name, arguments, words):
    assert describe_action(action_of(name, arguments, Limits())) == words


def step(name, thought="", result="", **arguments):
    action = action_of(name, arguments, Limits())
    action.result = result
    return StepRecord([action], thought=thought)


def plan(*steps):
    return draft_builtin(EpisodeRecord("Post a greeting", steps=list(steps))).plan


@pytest.mark.parametrize(
    ("thought", "target"),
    [
        ("Let's click on the Post button:", "'Post button'"),
        ("Now the address bar:", "'address bar'"),
        ("I will move the mouse to the Send icon.", "'Send icon'"),
        ("把鼠标移到“发布”按钮。", "'发布'"),
        ("Now the page is loaded:", POINT),
    ],
)
def test_a_click_is_named_by_the_move_before_it(thought, target):
    steps = step("mouse_move", thought, **AT), step("screenshot"), step("left_click")
    assert plan(*steps) == [f"Click {target}"]


def test_a_moves_name_goes_to_no_other_click():
    move = step("mouse_move", "Click the Post button.", **AT)
    assert plan(move, step("left_click", x=8, y=9)) == ["Click the point (8, 9)"]
    assert plan(move, step("left_click", "Click the Send button.")) == ["Click 'Send button'"]
    assert plan(move, step("left_click"), step("right_click"))[1] == f"Right-click {POINT}"


def test_a_drag_starts_where_the_pointer_is():
    steps = step("mouse_move", **AT), step("left_click_drag", x=3, y=4)
    assert plan(*steps) == [f"Drag from {POINT} to the point (3, 4)"]


def test_a_reference_is_named_by_the_page_that_gave_it():
    page = step("read_page", result='link [ref_6] href="/a"\nbutton "Post" [ref_7]')
    clicks = [step("left_click", target={"type": "ref", "ref": ref}) for ref in ("ref_6", "ref_7")]
    assert plan(page, *clicks)[-2:] == ["Click an unnamed control", "Click 'Post'"]
