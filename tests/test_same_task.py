"""Whether two runs are one task. The runs are made up, and get their blanks from the real drafter."""

import pytest

from experiences.likeness import Route
from experiences.likeness.lessons import agreement_with, tasks_of
from experiences.likeness.tasks import Task
from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.summarizing import draft_builtin
from experiences.summarizing.marking import mark_values
from tests.test_likeness import OPPOSITES


def action(step):
    control, _, text = step.partition("=")
    if control == "keys":
        return Action("keyboard_input", {"keys": text})
    return Action("type", {"text": text}, control=control) if text else Action("click", control=control)


def task(run):
    """A run is written as `request | control > field=typed text`."""
    request, _, route = run.partition(" | ")
    steps = [StepRecord([action(step)], "app") for step in route.split(" > ") if step]
    marked = mark_values(EpisodeRecord(request, steps=steps, outcome="success"), set())
    return tasks_of(marked.with_blanks(draft_builtin(marked.record)), Route.of(marked.record).steps)[0]


def verdicts(first, second):
    return {
        bool(agreement_with(task(one), [task(other)])) for one, other in [(first, second), (second, first)]
    }


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            "Rename the sheet to Budget | Format > Rename Sheet > Name=Budget",
            "Rename the sheet to staff list for the north | Sheet1 > Tab=staff list for the north",
        ),
        ('Search for "hide" | Search=hide', 'Search for "unhide" | Menu > Find > Query=unhide'),
        (
            "Plan a route from Oslo to Bergen | From=Oslo > To=Bergen",
            "Plan a route from Bergen to Oslo | Directions > Start=Bergen > End=Oslo",
        ),
        (
            "Tell me when I last paid the gas bill | Account > Payments",
            "Tell me when I last paid the dentist | History",
        ),
        (
            "Book a table for 4 on Friday at Luigi's | Reserve > Confirm",
            "Book a table for two on March 3 at The Old Mill | Bookings > New > Save",
        ),
        (
            "Invite Ann to the project | Members > Name=Ann > Invite",
            "Please invite Bo Li and Carl to the project | Share > People=Bo Li > People=Carl",
        ),
        ("把工作表重命名为预算 | 格式 > 名称=预算", "把工作表重命名为北区员工名单 | 标签=北区员工名单"),
        ("Freeze the top row | View > Freeze Panes", "Freeze the top row | keys=alt+w"),
        (
            "Freeze the top row | View > Freeze Panes > First",
            "Freeze the top row in Excel | View > Freeze Panes > First",
        ),
    ],
)
def test_other_values_are_one_task_whatever_the_routes(first, second):
    assert verdicts(first, second) == {True}


@pytest.mark.parametrize(("first", "second"), OPPOSITES)
def test_opposites_stay_apart_even_with_the_same_controls(first, second):
    assert verdicts(f"{first} | Options > Toggle > OK", f"{second} | Options > Toggle > OK") == {False}


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("Add example.org to the {} of the firewall", "allowlist", "blocklist"),
        ("List the {} certificates of the web server", "valid", "invalid"),
        ("List the {} issues of the project by date", "open", "closed"),
        ("Show the {} tests of the last build in the panel", "passed", "failed"),
        ("Save the photo of the garden with {} compression", "lossy", "lossless"),
        ("把第二张幻灯片往{}移", "前", "后"),
        ("列出这个月{}付款的订单", "已", "未"),
        ("把图片的背景设为{}", "透明", "不透明"),
    ],
)
def test_contrary_words_stay_apart_whatever_the_routes(template, one, other):
    first, second = f"{template.format(one)} | Options > OK", f"{template.format(other)} | Menu > More > Go"
    assert verdicts(first, second) == {False}


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("Print the photo of the garden on {} paper", "glossy", "matte"),
        ("Set the tone of the letter to {} for the client", "formal", "casual"),
        ("把这笔订单的类型设为{}", "批发", "零售"),
    ],
)
def test_a_word_that_left_no_trace_may_be_an_opposite_unless_it_was_typed(template, one, other):
    clicked, typed = f"{template} | Options > Toggle > OK", f"{template} | Options > Kind={{}} > OK"
    assert verdicts(clicked.format(one), clicked.format(other)) == {False}
    assert verdicts(typed.format(one, one), typed.format(other, other)) == {True}


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("Find the cheapest flights {} New York City | Flights > City=New York City", "to", "from"),
        ("List the orders placed {} 3 March 2024 | Orders > Date=3 March 2024", "before", "after"),
        ("List the kettles that cost {} 50 dollars | Shop > Price=50", "over", "under"),
        ('List the issues {} the label "bug" | Issues > Label=bug', "with", "without"),
        ("Make the picture on this slide fade {} | Animations > More > OK", "in", "out"),
    ],
)
def test_a_direction_beside_a_value_is_no_part_of_it(template, one, other):
    assert verdicts(template.format(one), template.format(other)) == {False}


@pytest.mark.parametrize(
    ("template", "one", "other"),
    [
        ("{} column D of the budget sheet | Format > Visibility > {}", "Hide", "Unhide"),
        ("Right-click column D of the sheet and choose {} | Format > Visibility > {}", "Hide", "Unhide"),
        ('Set the macros of this workbook to "{}" | Options > Trust > {}', "Enable", "Disable"),
        ("Set the status of the plugin to {} | Options > State > {}", "Enabled", "Disabled"),
        ("Sort the table by date in {} order | Data > Order > {}", "ascending", "descending"),
        ("In the menu of the side panel choose {} | Menu > More > {}", "Dock", "Undock"),
        ("把表格按日期{}排列 | 数据 > 次序 > {}", "升序", "降序"),
        ("在列的右键菜单里选择{} | 格式 > 可见性 > {}", "隐藏", "取消隐藏"),
        ("在设置里把宏设为“{}” | 选项 > 信任中心 > {}", "启用", "禁用"),
    ],
)
def test_opposites_stay_apart_when_the_word_was_clicked(template, one, other):
    assert verdicts(template.format(one, one), template.format(other, other)) == {False}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Make the title bold | Home > Bold", "Make the title italic | Home > Italic"),
        ("Insert a chart | Insert > Chart > OK", "Insert a table | Insert > Table > OK"),
        (
            "Insert a watermark on the second page of the report | Insert > Watermark > OK",
            "Insert a signature on the second page of the report | Insert > Signature Line > OK",
        ),
        (
            "Give the photo on the first slide a sepia look | Format > Effects > keys=alt+1",
            "Give the photo on the first slide a grainy look | Format > Effects > keys=alt+2",
        ),
        (
            "Reply to the email from Ann | Search=Ann > Reply > Send",
            "Forward the email from Bob | Search=Bob > Forward > Send",
        ),
        (
            "Find the email from Ann and forward it | Search=Ann > More > Go",
            "Find the email from Bob and delete it | Search=Bob > More > Go",
        ),
        (
            'Create a new task "Taxes" | New > Name=Taxes > Task',
            'Create a new notebook "Recipes" | New > Name=Recipes > Notebook',
        ),
        ("在文档第一页插入水印 | Insert > Watermark > OK", "在文档第一页插入签名 | Insert > Signature > OK"),
        ("用销售数据插入饼图 | Insert > Pie > OK", "用销售数据插入折线图 | Insert > Line > OK"),
    ],
)
def test_a_word_that_picks_another_control_is_another_task(first, second):
    assert verdicts(first, second) == {False}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (
            "Save the report as Q1 | File > Name=Q1 > OK",
            "Save the report as Q2 and print it | File > Name=Q2 > OK",
        ),
        (
            "Save the report as Q1 | File > Name=Q1 > OK",
            "Save the report as Q2, then notarize it | File > Name=Q2 > OK",
        ),
        (
            "Export the report as a PDF | File > Export > Publish",
            "Export the report as a PDF with a password | File > Export > Protect > Publish",
        ),
        (
            "Send the weekly report to Ann | New > To=Ann > Send",
            "Send the weekly report to Bob with the subject Hello | New > To=Bob > Subject=Hello > Send",
        ),
        (
            "把报告另存为甲稿 | 文件 > 名称=甲稿 > 确定",
            "把报告另存为乙稿并打印 | 文件 > 名称=乙稿 > 确定 > 打印",
        ),
    ],
)
def test_an_extra_part_is_another_task(first, second):
    assert verdicts(first, second) == {False}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("When does the next train to Oslo leave", "Where does the next train to Oslo leave"),
        ("I would like you to tell me about the Alps", "I would like you to tell me about 12 times 7"),
    ],
)
def test_questions_that_share_only_their_frame_are_two_tasks(first, second):
    assert verdicts(f"{first} | Menu", f"{second} | Help") == {False}


def test_routes_decide_where_the_words_leave_doubt():
    first, second = "Add a chair to my wish list", "Add a kettle to my wish list"
    assert verdicts(f"{first} | Shop > Result > Keep", f"{second} | Shop > Next > Result > Keep") == {True}
    assert verdicts(f"{first} | Shop > Result > Keep", f"{second} | Account > Lists") == {False}


def test_a_vague_request_does_not_bring_opposites_together():
    vague, up, down = (
        task(f"Sort the table by date{order} | Data > Order > OK")
        for order in ("", " ascending", " descending")
    )
    assert agreement_with(down, [vague])
    assert not agreement_with(down, [vague, up])


@pytest.mark.parametrize("text", ["", "???", '""', "word " * 400, "表" * 20_000])
def test_empty_and_huge_requests_match_only_themselves(text):
    assert agreement_with(Task(text), [Task(text)]) == 1
    assert agreement_with(Task(text), [Task(f"{text} and print it")]) == 0


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Go to Step #1. | Step #1", "Go to Step #4. | Step #4"),
        ('Press the "Apply" button. | Apply', 'Press the "Details" button. | Details'),
        (
            "Tick x7Q and press Done. | x7Q > Done",
            "Tick k2P, m9Z, b4R and press Done. | k2P > m9Z > b4R > Done",
        ),
    ],
)
def test_the_same_template_and_steps_are_one_task_however_short(first, second):
    assert verdicts(first, second) == {True}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Click the On button | On", "Click the Off button | Off"),
        ('Press the "On" button. | On', 'Press the "Off" button. | Off'),
        ('Press the "Lock" button. | Lock', 'Press the "Unlock" button. | Unlock'),
        ("Open Budget | Budget", "Open Calendar | Start > Programs > Calendar"),
    ],
)
def test_a_short_template_folds_neither_opposites_nor_other_steps(first, second):
    assert verdicts(first, second) == {False}


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("Tell me my new car loan account fee", "Tell me if my new car loan account form has been signed"),
        ("I need to know my car loan rate", "I need to know the term on my car loan"),
    ],
)
def test_neither_an_opening_nor_a_subject_makes_two_questions_one(first, second):
    assert verdicts(f"{first} | Menu", f"{second} | Help > Topics") == {False}
