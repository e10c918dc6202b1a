from dataclasses import replace

from experience_client import Experience, Plan, PlanStep, Retrieval, Subtask
from experience_client.prompt import HEADING, host_block


def experience(request, kind="procedure", plan=(), tips=(), apps=()):
    return Experience(1, 1, kind, 0.9, request, list(apps), {}, list(plan), list(tips), "")


FOUND = Retrieval(
    1,
    [
        experience("Rename it", "pitfall", ["Press F2"], ["Close the file.\n1. It is locked."]),
        experience("重命名", plan=["关闭文件", "右键"], tips=["保留扩展名"], apps=["explorer"]),
        experience("Rename", plan=["Use ren"]),
    ],
)
ITEMS = [
    'Procedure for "重命名" in explorer:\n1. 关闭文件\n2. 右键\nTip: 保留扩展名',
    'Pitfall: an attempt at "Rename it" went wrong.\nWarning: Close the file. 1. It is locked.',
    'Procedure for "Rename":\n1. Use ren',
]
WHOLE = "\n\n".join([HEADING, *ITEMS])


def test_the_best_procedure_leads_and_a_pitfall_is_only_a_warning():
    assert FOUND.as_prompt() == FOUND.as_prompt(max_characters=len(WHOLE)) == WHOLE


def test_every_budget_is_kept_with_whole_items():
    for budget in range(-1, len(WHOLE)):
        text = FOUND.as_prompt(max_characters=budget)
        items = text.split("\n\n")[1:]
        assert len(text) <= max(budget, 0)
        assert items == [item for item in ITEMS if item in items]
        assert bool(text) == bool(items) == (budget >= len(f"{HEADING}\n\n{ITEMS[2]}"))
        assert (ITEMS[0] in items) == (budget >= len(f"{HEADING}\n\n{ITEMS[0]}"))


def test_nothing_found_is_an_empty_block():
    assert Retrieval(1, [], "Nothing fits.").as_prompt() == ""


def test_an_open_blank_is_named():
    found = replace(experience("Add the total", plan=["Type '{total}'"]), open=["total"])
    assert "\nOpen blanks: {total}. " in Retrieval(1, [found]).as_prompt()


PLAN = Plan(
    1,
    [PlanStep("Sum it", [1], "excel"), PlanStep("Save", [1], "excel"), PlanStep("Type {total}", [2], "word")],
    ["Save often.", "{total} is in B7."],
    "built-in",
    complete=False,
    uncovered=["mail it\nto Ann"],
    open=["total"],
    subtasks=[Subtask("Sum column B", "excel", 1), Subtask("Add {total}", "word", 2)],
)


def test_a_plan_says_where_each_step_goes_and_what_is_left():
    lines = PLAN.as_prompt().split("\n")
    assert lines[1:7] == [
        "In excel:",
        "1. Sum it",
        "2. Save",
        "In word:",
        "3. Type {total}",
        "Tip: Save often.",
    ]
    assert lines[-2].startswith("Open blanks: {total}.")
    assert lines[-1].startswith('Not covered: "mail it to Ann".')
    assert "does not cover the whole request" in replace(PLAN, uncovered=[]).as_prompt()
    assert "cover" not in replace(PLAN, uncovered=[], complete=True).as_prompt()
    assert Plan(1, [], [], "built-in", "Nothing fits.", complete=False).as_prompt() == ""


def test_the_host_gets_subtasks_and_only_the_tips_on_open_blanks():
    lines = host_block(PLAN).split("\n")
    assert lines[1:3] == ["1. In excel: Sum column B", "2. In word: Add {total}"]
    assert [line.partition(":")[0] for line in lines[3:]] == ["Open blanks", "Tip", "Not covered"]
    assert lines[4] == "Tip: {total} is in B7."
    assert host_block(replace(PLAN, subtasks=[])) == ""


def test_the_host_is_not_told_to_find_a_value_that_only_a_step_needs():
    text = host_block(replace(PLAN, open=["total", "range"], tips=["AutoSum failed on {range}."]))
    assert "Open blanks: {total}. " in text
    assert "Open blanks in the AppAgents' steps: {range}. " in text
    assert "AutoSum" not in text
