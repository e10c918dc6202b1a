import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiences.readers.records import Action
from experiences.summarizing import describe_action, language_of, short_error
from tests.summarizing.episodes import TRACEBACK, click, typing


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ("^{END}", "Press Ctrl+End"),
        ("{VK_CONTROL}{END}", "Press Ctrl+End"),
        ("{VK_CONTROL}{HOME}{VK_SHIFT}{END}", "Press Ctrl+Home, then press Shift+End"),
        ("^+s", "Press Ctrl+Shift+S"),
        ("%{F4}", "Press Alt+F4"),
        ("^(ac)", "Press Ctrl+A, then press Ctrl+C"),
        ("{TAB 3}", "Press Tab (3 times)"),
        ("{DOWN}{DOWN}~", "Press Down (2 times), then press Enter"),
        ("{VK_SHIFT down}{END}{VK_SHIFT up}{DEL}", "Press Shift+End, then press Delete"),
        ("1{+}1{ENTER}", "Type '1+1', then press Enter"),
        ("{VK_LWIN}", "Press Win"),
        ("^ ", "Press Ctrl+Space"),
        ("ctrl+shift+esc", "Press Ctrl+Shift+Esc"),
        ("Return", "Press Enter"),
        (["CTRL", "s"], "Press Ctrl+S"),
    ],
)
def test_keys(keys, words):
    assert describe_action(Action("keyboard_input", {"keys": keys})) == words


@pytest.mark.parametrize(
    ("action", "english", "chinese"),
    [
        (click("Insert"), "Click 'Insert'", "点击“Insert”"),
        (Action("click_input", {"double": "True"}, "A"), "Double-click 'A'", "双击“A”"),
        (
            Action("click_input", {"double": "False", "button": "right"}, "A"),
            "Right-click 'A'",
            "右键点击“A”",
        ),
        (typing("Box", "B7\n"), "Type 'B7' into 'Box' and press Enter", "在“Box”中输入“B7”并按 Enter"),
        (typing("Page", "\n{0}"), "Type '{0}' into 'Page' on a new line", "在“Page”中输入“{0}”（另起一行）"),
        (
            Action("wheel_mouse_input", {"wheel_dist": -5}, "List"),
            "Scroll down in 'List'",
            "在“List”中向下滚动",
        ),
        (Action("click", {"x": 0, "y": 9}), "Click the point (0, 9)", "点击坐标 (0, 9)"),
        (Action("click", {"selector": "#go"}), "Click (selector: '#go')", "执行 click（selector: '#go'）"),
        (Action("insert_table", {"rows": 2}), "Insert table (rows: 2)", "执行 insert_table（rows: 2）"),
        (Action("type", control="Title"), "Type into 'Title'", "在“Title”中输入"),
        (Action("hover", control="Help"), "Hover 'Help'", "对“Help”执行 hover"),
        (Action("open the File menu", control="File"), "Open the File menu", "Open the File menu"),
        (Action("保存"), "保存", "保存"),
        (Action("no_action"), "Do nothing", "不执行操作"),
    ],
)
def test_actions(action, english, chinese):
    assert (describe_action(action), describe_action(action, "zh")) == (english, chinese)


@settings(derandomize=True, max_examples=200, deadline=None, database=None)
@given(
    st.sampled_from(["click", "type", "keyboard_input", "scroll", "drag", "wait", "texts", "other", "_"]),
    st.dictionaries(
        st.sampled_from(["keys", "text", "x", "y", "wheel_dist", "pressed", "button", "seconds"]),
        st.none() | st.integers() | st.text("{}^+%()~ \na2") | st.lists(st.text("a", max_size=2)),
    ),
    st.sampled_from(["en", "zh"]),
)
def test_any_arguments_can_be_described(function, arguments, language):
    assert describe_action(Action(function, arguments), language).strip()


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("在 Microsoft Word 里把标题加粗", "zh"),
        ("打开Excel", "zh"),
        ('输入 "the quick brown fox jumps"', "zh"),
        ("Click '页面布局选项卡'", "en"),
        ("Rename the sheet to 销售数据", "en"),
        ("文書を印刷する", "en"),
        ("", "en"),
    ],
)
def test_language(text, language):
    assert language_of(text) == language


@pytest.mark.parametrize(
    ("text", "line"),
    [
        (TRACEBACK, "pywinauto.base_wrapper.ElementNotEnabled"),
        (TRACEBACK + "\nDuring handling:\n" + TRACEBACK.replace("Enabled", "Visible"), "NotVisible"),
        ('Traceback (most recent call last):\n  File "C:\\a.py", line 1', "An error occurred"),
        ("Error calling tool 'click_input': No such control\nmore", "No such control"),
    ],
)
def test_short_error(text, line):
    assert short_error(text).endswith(line)
    assert "\n" not in short_error(text) and "File" not in short_error(text)
