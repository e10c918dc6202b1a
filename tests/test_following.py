import random

import pytest

from experiences.lesson import Blank, Lesson
from experiences.likeness.following import Verdict, verdict_on
from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.summarizing import draft_builtin

FREEZE = ["Click 'View'", "Click 'Freeze Panes'", "Click 'Freeze Top Row'"]
ITS_WAY, OTHER_WAY = "View, Freeze Panes, Freeze Top Row", "Layout, Lock, Header"
REPLACE = ["Press Ctrl+H", "Type '{old}' into 'Find what'", "Type '{new}' into 'Replace with'"]
REPLACE += ["Click 'Replace all'"]


def action(text):
    """`Field=text` types, `^h` presses, `@` clicks at a point, `$ ls` runs, and a leading ! fails."""
    error, text = "Not found" * text.startswith("!"), text.lstrip("!")
    if text.startswith("$ "):
        return Action("bash", {"command": text[2:]}, error=error)
    if "=" in text:
        return Action("type", {"text": text.split("=")[1]}, text.split("=")[0], error=error)
    if text[0] in "^{":
        return Action("keyboard_input", {"keys": text}, error=error)
    if text.endswith("()"):
        return Action(text[:-2], {"rows": 2})
    return Action("click", {"x": 1, "y": 2}) if text == "@" else Action("click", {}, text, error=error)


def run(steps, outcome="success", app="excel", request="Do it for Ann"):
    steps = [StepRecord([action(text)], application=app) for text in steps.split(", ")]
    return EpisodeRecord(request, steps=steps, outcome=outcome)


def lesson(plan, **fields):
    blanks = [Blank(name="old"), Blank(name="new")]
    return Lesson(request="Do it", plan=plan, blanks=blanks, **{"applications": ["EXCEL.EXE"]} | fields)


@pytest.mark.parametrize(
    "plan",
    [
        FREEZE,
        ["点击“View”", "点击“Freeze Panes”", "点击“Freeze Top Row”"],
        ["Open the View tab.", "Click Freeze Panes, then Freeze Top Row."],
        ["Go to View > Freeze Panes > Freeze Top Row", "Check that the row stays when you scroll"],
        ["1. Scroll to the top", "On the View tab, click Freeze Panes and choose Freeze Top Row"],
        ["open the view tab", "click the freeze panes button", "pick freeze top row from the list"],
        [
            'Click "View" in the ribbon (it is at the top)',
            "Click **Freeze Panes**",
            "Select `Freeze Top Row`",
        ],
        ["If a bar appears, click 'Enable Editing'", *FREEZE, "Do not click 'Split'"],
        ["打开 View 选项卡", "点击 Freeze Panes，然后选择 Freeze Top Row"],
        ["Step 1: Click View", "Step 2: Then you should click Freeze Panes", "Select Freeze Top Row"],
        ["View tab", "Freeze Panes", "Freeze Top Row"],
        ["View → Freeze Panes → Freeze Top Row"],
    ],
)
def test_a_plan_is_read_however_it_is_worded(plan):
    assert verdict_on(lesson(plan), [run(ITS_WAY)]).was_followed is True
    assert verdict_on(lesson(plan), [run(OTHER_WAY)]).was_followed is False
    assert verdict_on(lesson(plan), [run("View, Lock Rows, Header")]).was_followed is False


@pytest.mark.parametrize(
    "plan",
    [
        ["点击“视图”", "点击“冻结窗格”", "点击“冻结首行”"],
        ["打开视图选项卡", "点击冻结窗格按钮，再选择冻结首行"],
        ["在视图选项卡中点击冻结窗格", "单击下拉菜单中的冻结首行"],
        ["依次点击「视图」→「冻结窗格」→「冻结首行」"],
    ],
)
def test_a_chinese_plan(plan):
    assert verdict_on(lesson(plan), [run("视图, 冻结窗格(F), 冻结首行(R)")]).was_followed is True
    assert verdict_on(lesson(plan), [run("布局, 锁定, 标题行")]).was_followed is False
    assert verdict_on(lesson(plan), [run(ITS_WAY)]).was_followed is None


@pytest.mark.parametrize(
    ("plan", "steps", "followed"),
    [
        (FREEZE, "Home, Insert, View, Zoom, Cancel, Freeze Panes, Freeze Top Row, ^s", True),
        (FREEZE, "View, !Freeze Panes, Freeze Panes, Freeze Top Row", True),
        (FREEZE, "Freeze Panes, Freeze Top Row", True),
        (FREEZE, "View, Freeze Panes, Freeze First Column", False),
        (FREEZE, "View, Lock Panes, Freeze Top Row", False),
        (FREEZE, "View, !Freeze Panes, Layout, Lock", False),
        (FREEZE, "freeze_rows()", False),
        ([f"Click 'S{c}'" for c in "abcdefghi"], "Sa, Sb, Sc, New, Se, Sf, Sg, Sh, Si", False),
        ([f"Click 'S{c}'" for c in "abcdefghi"], "Sa, Sb, Sc, ^d, Se, Sf, Sg, Sh, Si", True),
        (FREEZE, "@, @, @", None),
        (FREEZE, "View, @, @", None),
        (["Click 'File'", "Click 'Save As'"], "File Tab, Save", False),
        (["Click 'ONE'", "Click 'TWO'"], "TWO, ONE", False),
        (REPLACE, "^h, Find what=a, Replace with=b, Replace all", True),
        (REPLACE, "^h, Replace with=b, Find what=a, Replace all", True),
        (REPLACE, "Edit, Replace, Find what=a, Replace with=b, Replace all", False),
        (["Type 'Jerald' into 'Name'", "Click 'Submit'"], "Name=Ann, Submit", True),
        (["Type '{old}' into 'Query'", "Click 'Search'"], "Query=a, {ENTER}", True),
        (["Type '{old}' into 'Query' and press Enter"], "Query=a, Search", True),
        (["在“名称”中输入“{old}”并按 Enter", "按 Ctrl+S"], "名称=a, ^s", True),
        (["Click '{old}'"], "Ann", True),
        (["Click '{old}'"], "Settings", None),
        (["Click 'B2'", "Click 'Bold'"], "C7, Bold (Ctrl+B)", True),
        (["Click 'Size'", "Click 'A4'", "Click 'OK'"], "Size, Letter, OK", False),
        (["Click Close, then Save"], "Close, Don't Save", False),
        (["点击静音"], "取消静音", False),
        (["Click Page Layout", "Select Landscape"], "Page Layout, Portrait", False),
        (["Right-click the file and choose Rename", "Type {new}"], "a.txt, Rename, Name=b, {ENTER}", True),
        (["Click 'Bold' or 'Strong'"], "Strong", True),
        (["Insert table (rows: 3)"], "insert_table()", True),
        (["Insert table (rows: 3)"], "Insert, Grid", False),
        (["Run `tar xf {old}`"], "$ tar xf a.tar", True),
        (["Run `tar xf {old}`"], "$ unzip a.zip", False),
        (["Run `ls src`", "Run `make test`"], "$ ls src, $ cat a, $ make test", True),
        (["Run `wc -l {old}`"], "$ wc -l a.txt", True),
        (["Click 'Go'", "Extract from the page: the table, with fields: Rank, Model"], "Go, Close", True),
        (["Keep the heading in sight", "Tidy up afterwards"], ITS_WAY, None),
        (["Click the point (3, 4)"], ITS_WAY, None),
        ([], ITS_WAY, None),
    ],
)
def test_a_successful_run(plan, steps, followed):
    assert verdict_on(lesson(plan), [run(steps)]).was_followed is followed


@pytest.mark.parametrize(
    ("steps", "followed", "step"),
    [
        ("View, !Freeze Panes", True, 2),
        ("View, !Freeze Panes, Home, Insert, Help, Data", True, 2),
        ("!View", True, 1),
        ("View", True, 2),
        ("View, Freeze Panes", True, 3),
        ("View, Freeze Panes, Home, Insert, Help", True, 3),
        (ITS_WAY, True, None),
        ("View, Home, Insert, Help", None, None),
        (OTHER_WAY, False, None),
    ],
)
def test_a_run_that_fails_on_the_plan_followed_it(steps, followed, step):
    verdict = verdict_on(lesson(FREEZE), [run(steps, "failure")])
    assert (verdict.was_followed, verdict.failed_step) == (followed, step)


def test_each_lesson_is_compared_with_the_part_of_the_run_in_its_application():
    episodes = [run("Insert, Table", app="winword"), run("Home, Sum"), run(ITS_WAY)]
    assert verdict_on(lesson(FREEZE), episodes) == Verdict(True, is_exact=True, episode=2)
    table = ["Click 'Insert'", "Click 'Table'"]
    assert verdict_on(lesson(table, applications=["Word"]), episodes).episode == 0
    assert verdict_on(lesson(table), episodes).was_followed is False
    both = lesson([*table, "Switch to excel", *FREEZE], applications=["Word", "Excel"])
    assert verdict_on(both, episodes).was_followed is True


@pytest.mark.parametrize("request_", ["Show the open orders", "显示未完成的订单"])
@pytest.mark.parametrize(
    "action",
    [
        Action("select", {"option": "Open"}),
        Action("select_option", {"options": "Open"}, "Status"),
        Action("keyboard_input", {"keys": "^l{TAB}abc{ENTER}"}),
        Action("set_edit_text", {"text": "a, then b\n", "clear_current_text": True}, "Find"),
        Action("click", {"button": "right", "pressed": "SHIFT"}, "Row"),
        Action("drag", {"start_x": 1, "start_y": 1, "end_x": 2, "end_y": 2}),
        Action("set_cell_values", {"sheet": "One"}, "Grid"),
        Action("go_to_url", {"url": "https://example.com/a?b=1"}),
        Action("write_file", {"path": "notes.txt"}),
    ],
    ids=lambda action: action.function,
)
def test_a_run_follows_the_plan_that_is_drafted_from_it(action, request_):
    episode = run("Filters, Apply", request=request_)
    episode.steps.insert(1, StepRecord([action], application="excel"))
    assert verdict_on(draft_builtin(episode), [episode]).was_followed is True


def test_a_pitfalls_steps_are_not_for_following():
    assert verdict_on(lesson(FREEZE, kind="pitfall"), [run(ITS_WAY)]).was_followed is None


def test_a_models_plan_is_also_known_by_the_run_that_it_was_written_from():
    prose = lesson(["Keep the heading in sight"])
    assert verdict_on(prose, [run(ITS_WAY)], lesson(FREEZE)).was_followed is True
    assert verdict_on(prose, [run(OTHER_WAY)], lesson(FREEZE)).was_followed is False


def test_any_text_can_be_read():
    rng = random.Random(1)
    bits = [
        *"'\"“”`()（>#+,，在按\ue000",
        " ",
        " ",
        "Click ",
        "Type ",
        "Run ",
        " or ",
        "Ctrl+",
        "{old}",
        "点击",
        "A",
    ]
    for _ in range(1500):
        texts = ["".join(rng.choices(bits, k=rng.randint(1, 8))) for _ in range(3)]
        steps = [StepRecord([Action(name, {"keys": texts[2]}, texts[1])]) for name in ("click", "press", "x")]
        verdict_on(lesson(texts), [EpisodeRecord("Do it", steps=steps)])
