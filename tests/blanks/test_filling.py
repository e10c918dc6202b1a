import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiences import blanks
from experiences.lesson import Blank, Lesson, Tip


def lesson(request, *plan, wordings=(), **examples):
    declared = [Blank(name=name, example=text, is_list=name == "items") for name, text in examples.items()]
    plan = plan or [f"Type '{{{name}}}' into 'Field'" for name in examples]
    return Lesson(request=request, wordings=wordings, applications=["excel"], plan=plan, blanks=declared)


REPLACE = lesson('Replace every "{old}" with "{new}"', old="cat", new="dog")
RENAME = lesson("Rename the sheet to {name}", name="Budget")
FORWARD = lesson("Find the email by {sender} and forward it to {receiver}.", sender="Ann", receiver="Bob")
REPLY = lesson('Reply to the email from {sender} with "{text}"', sender="Ann", text="See you.")
TICK = lesson("Tick {items} and click Submit", "Click '{items}'", "Click 'Submit'", items="Apple, Fig")
MAIL = lesson("给{收件人}发邮件，主题是{主题}", 收件人="张伟", 主题="周报")
SAVE = lesson("Save the report as {file}", file="summary.docx")
ROUTE = lesson("Find the way from {start} to {end}", start="Leeds", end="York")

FILLED = [
    (REPLACE, 'Replace every "a, b" with "it\'s"', ["a, b", "it's"]),
    (REPLACE, "replace every “x” with ‘y’.", ["x", "y"]),
    (REPLACE, "Please replace every colour with color, thanks!", ["colour", "color"]),
    (REPLACE, 'Replace every "with" with "{old}"', ["with", "{old}"]),
    (REPLACE, 'Change all "a" to "b"', ["a", "b"]),
    (REPLACE, "用“乙”替换所有“甲”", ["甲", "乙"]),
    (RENAME, "Rename the sheet to Q4 plan.", ["Q4 plan"]),
    (RENAME, "Rename the sheet to Costs in Excel", ["Costs"]),
    (RENAME, "Rename the sheet to Costs and protect it", ["Costs"]),
    (RENAME, "Change the sheet's name to Staff List", ["Staff List"]),
    (RENAME, "请将工作表改名为2027计划", ["2027计划"]),
    (FORWARD, "Send Dmitri the email I got from Carla.", ["Carla", "Dmitri"]),
    (FORWARD, "Please forward Carla's email to Dmitri", ["Carla", "Dmitri"]),
    (FORWARD, "Carla sent me an email. Forward it to Dmitri.", ["Carla", "Dmitri"]),
    (FORWARD, "forward the email from carla to dmitri", ["carla", "dmitri"]),
    (FORWARD, "把张伟发来的邮件转发给李娜", ["张伟", "李娜"]),
    (REPLY, 'Respond "Delete it and go." to Carla\'s message', ["Carla", "Delete it and go."]),
    (REPLY, "Reply to Carla saying I am late", ["Carla", "I am late"]),
    (MAIL, "给李娜发邮件，主题是年度预算", ["李娜", "年度预算"]),
    (MAIL, "给李娜发邮件，主题是年度预算，然后打印这封邮件", ["李娜", "年度预算"]),
    (MAIL, "发一封主题为会议纪要的邮件给王芳", ["王芳", "会议纪要"]),
    (FORWARD, "Send Sean O'Brien the email from Carla", ["Carla", "Sean O'Brien"]),
    (FORWARD, "I want to pass Nola's email on to Mark.", ["Nola", "Mark"]),
    (
        lesson('Answer {name}\'s email with "{text}"', name="Ann", text="Fine by me."),
        'Reply "No." to Kit',
        ["Kit", "No."],
    ),
    (SAVE, r"Save the report as C:\new\Q4 notes.docx", [r"C:\new\Q4 notes.docx"]),
    (ROUTE, 'Find the way from "Road to Nowhere" to Bath', ["Road to Nowhere", "Bath"]),
    (ROUTE, "Find the way to Bath from Hull", ["Hull", "Bath"]),
]


@pytest.mark.parametrize(("known", "request_", "values"), FILLED)
def test_a_request_in_any_words_fills_the_blanks(known, request_, values):
    fit = blanks.fit(request_, known)
    assert fit.filling.values == {
        blank.name: value for blank, value in zip(known.blanks, values, strict=True)
    }
    assert fit.filling.lesson.plan == [f"Type '{value}' into 'Field'" for value in values]
    assert (fit.filling.open, fit.difference) == ([], "")


@pytest.mark.parametrize(
    ("known", "request_", "open_"),
    [
        (RENAME, "Rename the sheet", ["name"]),
        (RENAME, "Rename the sheet to the current date", ["name"]),
        (RENAME, "Rename the sheet to {name}", ["name"]),
        (SAVE, "Save the report as a PDF", ["file"]),
        (FORWARD, "Forward Carla's email", ["receiver"]),
        (ROUTE, "Find the way from Ash to Oak to Elm", ["start", "end"]),
        (MAIL, "发邮件", ["收件人", "主题"]),
    ],
)
def test_what_cannot_be_told_stays_open_and_never_becomes_the_example(known, request_, open_):
    filling = blanks.fill(request_, known)
    assert filling.open == open_
    assert [tip.split("}")[0][1:] for tip in filling.lesson.tip_texts] == open_
    assert not any(blank.example in filling.lesson.model_dump_json() for blank in known.blanks)


@pytest.mark.parametrize(
    ("request_", "items"),
    [
        ("Tick Kiwi and click Submit", ["Kiwi"]),
        ('Tick Kiwi, "Salt, fine", Plum and Date and click Submit', ["Kiwi", "Salt, fine", "Plum", "Date"]),
        ("Select Kiwi, Lime and Plum, then submit", ["Kiwi", "Lime", "Plum"]),
        ("Tick 苹果、香蕉和梨 and click Submit", ["苹果", "香蕉", "梨"]),
        ("Tick nothing and click Submit", []),
    ],
)
def test_a_lists_step_is_repeated_for_each_item(request_, items):
    assert blanks.fill(request_, TICK).lesson.plan == [f"Click '{item}'" for item in [*items, "Submit"]]


@pytest.mark.parametrize("name", ["item", "items"])
def test_the_place_of_a_control_is_no_part_of_its_name(name):
    known = lesson(f"Tick {{{name}}} and click Submit", f"Click '{{{name}}}'", **{name: "fig"})
    assert blanks.fill("Tick Kiwi from the menu and click Submit", known).open == [name]
    assert blanks.fill("Tick Man in the moon and click Submit", known).values == {name: "Man in the moon"}


def test_a_value_inside_an_address_cannot_change_the_rest_of_it():
    known = lesson('Look up "{words}"', "Open https://shop.test/find?q={words}&page=1", words="tea")
    plan = blanks.fill('Look up "a&b #1"', known).lesson.plan
    assert plan == ["Open https://shop.test/find?q=a%26b%20%231&page=1"]


@pytest.mark.parametrize(
    ("known", "request_"),
    [
        (FORWARD, "Delete the email from Ann"),
        (FORWARD, 'Reply to Ann with "Bob"'),
        (RENAME, "删除工作表"),
        (lesson("Set the font size to {size}", size="14"), "Set the zoom to 14"),
        (lesson('Click on the "{name}" button', "Click '{name}'", name="OK"), 'Click on the link "OK"'),
    ],
)
def test_the_same_values_do_not_make_it_the_same_task(known, request_):
    assert blanks.fit(request_, known).difference


@pytest.mark.parametrize(
    ("known", "request_", "uncovered"),
    [
        (RENAME, "Rename the sheet to Costs and protect it", ["protect it"]),
        (RENAME, "Open Excel and rename the sheet to Costs", []),
        (FORWARD, "Forward Carla's email to Dmitri and Eve", ["Eve"]),
        (lesson("Ship order 306 as {code}", code="X1"), "Ship order 307 as Y2", ["307"]),
        (
            lesson("Hide every post by {name} in the forum gardening", name="Ann"),
            "Hide every post by Bo in the forum chess",
            ["chess"],
        ),
        (lesson("Print the page", "Press Ctrl+P"), "Print the page 3 times", ["3"]),
        (lesson("Insert a chart", "Click 'Chart'"), "Insert a slicer", ["Insert a slicer"]),
    ],
)
def test_what_no_step_serves_is_named(known, request_, uncovered):
    assert blanks.fit(request_, known).coverage.uncovered == uncovered


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(min_size=1, max_size=30).filter(lambda text: '"' not in text and text.strip() != ""))
def test_any_quoted_text_is_put_in_as_it_is(value):
    filling = blanks.fill(f'Replace every "{value}" with "x"', REPLACE)
    assert filling.values == {"old": value, "new": "x"}


@settings(max_examples=150, derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([*"\"'“”,.{} 给把和", " to ", " and ", "Ann", "the sheet", "{a}", "3", "\ufffc"])
    )
)
def test_a_value_is_always_a_piece_of_the_request(pieces):
    request = "Rename " + "".join(pieces)
    for known in (RENAME, TICK, FORWARD, MAIL, lesson("".join(pieces) + "{a}{b}", a="1", b="")):
        fit = blanks.fit(request, known)
        assert all(value in request for value in fit.filling.values.values())
        assert all(text in request for text in fit.coverage.uncovered)


def test_a_lesson_with_no_blanks_keeps_its_braces_its_form_and_its_digest():
    stored = Lesson(request="a")
    assert "blanks" not in stored.model_dump()
    assert stored.digest == "cca575c2960efa6ab4f8f346f73a7f8a46422fa3e1df403a09d7ab050e0c1bdf"
    braces = Lesson(request="Type {name}", plan=["Type '{name}'"])
    assert blanks.fill("Type Ann", braces).lesson == braces


def test_a_reviewer_is_told_of_blanks_that_cannot_work():
    known = lesson("Name it {name}", "Type '{title}{ENTER}'", "Type '{year}'", name="A", year="2027")
    assert blanks.problems_of(known.changed(applications=[], tips=[Tip(text='Send {"a": 1}')])) == [
        "No wording can fill {year}. Put it into the request, or say where the agent finds its value.",
        "{title} names no blank, so agents get it as it stands.",
        "It names no application, so an agent that asks for one, as UFO does, will never get it.",
    ]


DELETE = lesson("Delete the file {file}", "Click '{file}'", "Press Delete", file="old.txt")
SEND = lesson("Email {file} to {to} with the subject {subject}", file="a.pdf", to="<email>", subject="Report")
SEND = SEND.changed(plan=[*SEND.plan, "Click 'Send'"])
MOVE = lesson("Rename {old} to {new}", "Click '{old}'", "Type '{new}'", old="a.txt", new="b.txt")
PAY = lesson(
    "Transfer {sum} dollars from {a} to {b}",
    "Type '{sum}'",
    "Click '{a}'",
    "Click '{b}'",
    sum="5",
    a="Cash",
    b="Rent",
)


@pytest.mark.parametrize(
    ("known", "request_"),
    [
        (DELETE, "Delete the last line of the file a.txt"),
        (DELETE, "Delete the file a.txt if it is empty"),
        (DELETE, "Delete the files a.txt and b.txt"),
        (PAY, "Cancel the transfer of 90 dollars from Savings to Checking"),
        (PAY, "Transfer 90 dollars from Savings to Checking every month"),
        (SEND, "Draft an email with b.pdf to eve@corp.test with the subject Hello, but do not send it"),
        (SEND, "Email b.pdf to eve@corp.test with the subject Hello and cc joe@corp.test"),
        (MOVE, "Rename a.txt to b.txt and c.txt to d.txt"),
        (MOVE, "Rename c.txt to d.txt but keep a copy of the original"),
        (MOVE, "Rename the Bluetooth device to Speaker"),
        (REPLACE, 'Replace the first "cat" with "dog"'),
        (REPLACE, 'Replace every "a" with "b" and "c" with "d"'),
        (lesson("Count the lines in {file}", file="a.txt"), "Count the words in b.txt"),
        (lesson("Search {site} for {text}", site="Maps", text="Leeds"), "Tick Pink and Blue"),
    ],
)
def test_a_request_that_asks_for_more_or_less_gets_no_plan_that_can_be_followed(known, request_):
    fit = blanks.fit(request_, known)
    assert fit.difference or fit.coverage.uncovered or fit.filling.open


@pytest.mark.parametrize(
    ("known", "request_", "values"),
    [
        (REPLACE, 'Substitute "b" for "a"', ["a", "b"]),
        (REPLACE, 'Put "b" in place of every "a"', ["a", "b"]),
        (REPLACE, 'Replace every "a" with "b" and "c" with "d"', ["a", "b"]),
        (MOVE, "把文件 报告.docx 重命名为 总结.docx", ["报告.docx", "总结.docx"]),
        (
            lesson("Change my password from {old} to {new}", old="<password>", new="<password>"),
            "Change my password to Bbb222!! from #Aaa111!",
            ["#Aaa111!", "Bbb222!!"],
        ),
    ],
)
def test_values_in_another_order_are_neither_swapped_nor_cut(known, request_, values):
    assert list(blanks.fill(request_, known).values.values()) == values


@pytest.mark.parametrize(
    ("command", "value", "filled"),
    [
        ("wc -l {x}", "a.txt", "wc -l a.txt"),
        ("wc -l {x}", "my notes; rm b", 'wc -l "my notes; rm b"'),
        ("wc -l {x}", "$(id)", "wc -l '$(id)'"),
        ("grep '{x}' a", "it's", "grep 'it'\\''s' a"),
        ('grep "{x}" a', "$HOME", 'grep "\\$HOME" a'),
    ],
)
def test_a_value_inside_a_command_stays_one_argument(command, value, filled):
    known = lesson("Do {x}", f"Run `{command}`", x="a")
    assert blanks.with_values(known, {"x": value}).plan == [f"Run `{filled}`"]
