import pytest

from experiences.lesson import Blank, Lesson, Tip
from experiences.likeness.rivalry import are_rivals

PLAN = ["Open Review", "Click Track Changes"]


def taught(request="Turn on track changes", *tips, app="writer.exe", plan=PLAN, **fields):
    tips = [Tip(text=text) for text in tips]
    return Lesson(request=request, applications=[app], plan=plan, tips=tips, **fields), None


def pitfall(tip, plan=()):
    return taught("Turn on track changes", tip, plan=list(plan), kind="pitfall")


def renaming(example):
    blanks = [Blank(name="name", example=example)]
    return taught('Rename the sheet to "{name}"', plan=["Type '{name}' into 'Name'"], blanks=blanks)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (taught(), taught(plan=["Press Ctrl+Shift+E"])),
        (taught(), taught(app="WRITER")),
        (taught("Share the deck with the team"), taught("Share the deck with my team")),
        (taught("Enable revision marks", wordings=["Turn on track changes"]), taught()),
        (taught("冻结首行"), taught("请冻结首行")),
        (renaming("May"), renaming("June")),
        (taught(), pitfall("It failed.", PLAN)),
        (taught(), pitfall("Do not click Track Changes.")),
    ],
)
def test_rivals(first, second):
    assert are_rivals(first, second)
    assert are_rivals(second, first)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (taught(), taught("Turn off track changes")),
        (taught("Hide the gridlines in this sheet"), taught("Show the gridlines in this sheet")),
        (taught("显示网格线"), taught("隐藏网格线")),
        (taught("Make the title bold"), taught("Make the title italic")),
        (taught("Freeze the top row"), taught("Freeze the first column")),
        (taught("Freeze the top row"), taught("Freeze the top row and then print the sheet")),
        (taught("Set the paper size to A4"), taught("Set the paper size to A3")),
        (
            taught("Install the spelling add-in from the store", plan=["Click 'Spelling'"]),
            taught("Install the citations add-in from the store", plan=["Click 'Citations'"]),
        ),
        (taught(), taught(app="winword.exe")),
        (taught(), pitfall("It is not in the Format menu.", ["Open Format"])),
        (taught(), pitfall("A protected document must be unlocked first.")),
        (taught(), pitfall("Opening Review alone is not enough.", ["Open Review"])),
        (pitfall("It is not in the Format menu."), pitfall("A protected document must be unlocked first.")),
    ],
)
def test_no_rivals(first, second):
    assert not are_rivals(first, second)
    assert not are_rivals(second, first)
