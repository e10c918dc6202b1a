from experience_client import Experience, Retrieval
from experience_client.prompt import HEADING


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
