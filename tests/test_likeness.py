import pytest

from experiences.likeness import Route, same_task
from experiences.readers.records import Action, EpisodeRecord, StepRecord

OPPOSITES = [
    ("Turn on track changes in the document", "Turn off track changes in the document"),
    ("Sort the table by date in ascending order", "Sort the table by date in descending order"),
    ("Close the workbook and click 'Save'", 'Close the workbook and click "Don\'t Save"'),
    ("Close the file and save my changes", "Close the file and do not save my changes"),
    ("Hide the second sheet of the workbook", "Unhide the second sheet of the workbook"),
    ("Convert the file from PDF to Word", "Convert the file from Word to PDF"),
    ("Freeze the first row of the sheet", "Freeze the first column of the sheet"),
    ("Copy the report to the archive folder", "Move the report to the archive folder"),
    ("Turn on Bluetooth on this PC", "Turn off Bluetooth on this PC"),
    ("Zoom in on the map in Maps", "Zoom out on the map in Maps"),
    ("Show the gridlines of this sheet", "Turn off the gridlines of this sheet"),
    ("Make the title of the report bold", "Remove bold from the title of the report"),
    ("把表格按日期升序排列", "把表格按日期降序排列"),
    ("关闭工作簿并保存更改", "关闭工作簿并不保存更改"),
    ("在设置里打开蓝牙功能", "在设置里关闭蓝牙功能"),
]


@pytest.mark.parametrize(("first", "second"), OPPOSITES)
def test_near_opposites_stay_apart_however_alike_their_vectors(first, second):
    assert not same_task(first, second, meaning=1.0)
    assert same_task(first, first, meaning=1.0)


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ('Rename the sheet to "Budget 2027"', 'Rename the sheet to "Staff list for the north office"'),
        (r"Open C:\Reports\q1.xlsx in Excel", r"Open D:\old\a\b.xlsx in Excel"),
        ("把字号改为 12", "把字号改为 28"),
    ],
)
def test_other_names_and_values_are_the_same_task(first, second):
    assert same_task(first, second, meaning=0.7)


def route(*controls, outcome="success"):
    steps = [StepRecord([Action("click_input", control=control)], "excel") for control in controls]
    return Route.of(EpisodeRecord("Do it", steps=steps, outcome=outcome))


def test_routes_may_differ_by_values_and_extra_steps_but_not_by_a_choice():
    known = route("File", "a.xlsx", "Home", "Bold")
    assert known.covers(route("File", "预算 2.xlsx", "Home", "Bold"))
    longer = route("File", "a.xlsx", "Home", "Font", "Bold")
    assert (known.resembles(longer), known.covers(longer)) == (True, False)
    assert not known.resembles(route("File", "a.xlsx", "Home", "Italic"))
    assert not route("Layout", "Size", "A4").resembles(route("Layout", "Size", "A3"))
    assert not known.resembles(route("File", "a.xlsx", "Home", "Bold", "Delete"))
    assert not known.resembles(route("File", "a.xlsx", "Home", "Bold", outcome="unknown"))
