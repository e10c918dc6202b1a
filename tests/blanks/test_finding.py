import pytest

from experiences import blanks
from experiences.lesson import FirstStep, Lesson, Tip
from experiences.readers.records import Action, StepRecord
from experiences.safety import flags_of
from tests.blanks.runs import chosen, taught, typed

FOUND = [
    (
        ['Tell Joy "Send it later."', "Joy", typed("Send it later.", "Message"), "Send"],
        'Tell {name} "{message}"',
        ["Click '{name}'", "Type '{message}' into 'Message'", "Click 'Send'"],
    ),
    (["Go to Step #4", "Step #4"], "Go to Step #{number}", ["Click 'Step #{number}'"]),
    (["Mute the user @ann", "@ann", "Mute"], "Mute the user {user}", ["Click '{user}'", "Click 'Mute'"]),
    (
        ["Find the way to Leeds", typed("Leeds, West Yorkshire", "Place")],
        "Find the way to {name}",
        ["Type '{name}' into 'Place'"],
    ),
    (
        [
            'Replace every "cat" with "dog"',
            typed("cat", "Find what"),
            typed("dog", "New text"),
            "Replace all",
        ],
        'Replace every "{find what}" with "{new text}"',
        ["Type '{find what}' into 'Find what'", "Type '{new text}' into 'New text'", "Click 'Replace all'"],
    ),
    (
        ["把工作表重命名为预算表", "重命名", typed("预算表\n", "名称")],
        "把工作表重命名为{名称}",
        ["点击“重命名”", "在“名称”中输入“{名称}”并按 Enter"],
    ),
    (
        ["Total B2:B9 in the sheet", typed("=SUM(B2:B9)", "Formula Bar")],
        "Total {range} in the sheet",
        ["Type '=SUM({range})' into 'Formula Bar'"],
    ),
    (
        ['Save the notes as "minutes"', typed("MINUTES.txt", "File name")],
        'Save the notes as "{text}"',
        ["Type '{text}.txt' into 'File name'"],
    ),
    (
        ['Look "green tea" up', Action("open_url", {"url": "https://shop.test/find?q=green+tea"})],
        'Look "{item}" up',
        ["Open https://shop.test/find?q={item}"],
    ),
    (
        ["Show the cancelled orders", chosen("Canceled", "Status")],
        "Show the {status} orders",
        ["Select 'Status' (option: '{status}')"],
    ),
    (
        ["Delete the email from Ann", "Ann Lunch on Friday?", "Trash"],
        "Delete the email from {name}",
        ["Click '{name}'", "Click 'Trash'"],
    ),
    (
        ['Post "Hi" in the sales channel', "sales", typed("Hi", "Message")],
        'Post "{message}" in the {item} channel',
        ["Click '{item}'", "Type '{message}' into 'Message'"],
    ),
    (["Go to Page #3 of the list", "Page #3"], "Go to Page #{page} of the list", ["Click 'Page #{page}'"]),
    (
        ["Tick Apple, Pear and Fig and click Submit", "Pear", "Apple", "Fig", "Submit"],
        "Tick {items} and click Submit",
        ["Click '{items}'", "Click 'Submit'"],
    ),
    (
        ["Type the words into the box", Action("keyboard_input", {"keys": "words{ENTER}"})],
        "Type the {item} into the box",
        ["Type '{item}', then press Enter"],
    ),
]


@pytest.mark.parametrize(("run", "request_", "plan"), FOUND)
def test_what_a_run_took_from_its_request_is_a_blank(run, request_, plan):
    lesson = taught(*run)
    assert (lesson.request, lesson.plan) == (request_, plan)
    assert blanks.as_example(lesson).request == run[0]
    assert blanks.problems_of(lesson) == []


@pytest.mark.parametrize(
    "run",
    [
        ["Insert a chart", "Insert", "Chart"],
        ["Turn on Bluetooth", "Devices", "Bluetooth", "On"],
        ["Switch the sound off", chosen("Off", "Sound")],
        ["Fill in the form and press login", "Login"],
        ["Export the document as a PDF", "Export", "Create PDF/XPS"],
        ["Open the notes in Word", "Word"],
        ["插入一个图表", "插入", "图表"],
    ],
)
def test_the_task_itself_is_no_value(run):
    lesson = taught(*run, app="WINWORD.EXE")
    assert (lesson.request, lesson.blanks) == (run[0], [])


def test_a_value_leaves_every_text_of_the_draft():
    first = StepRecord(
        [typed("Zanzibar", "Name")], "app", observation="No ZANZIBAR yet.", thought="Type Zanzibar."
    )
    failed = Action("click", control="Zanzibar", error="Zanzibar is hidden")
    lesson = taught("Name the sheet Zanzibar", first, failed, "OK")
    assert lesson.first_step.args == {"text": "{name}"} and lesson.tips
    assert "zanzibar" not in lesson.changed(blanks=[]).model_dump_json().casefold()


def test_text_from_the_screen_is_an_open_blank_that_says_where_it_comes_from():
    read = StepRecord([Action("texts", control="B7", result="18450")], "app")
    lesson = taught("Add the total to the report", read, typed("Total: 18,450", "Page"))
    assert lesson.plan[-1] == "Type 'Total: {number}' into 'Page'"
    filling = blanks.fill("Add the total to the report", lesson)
    assert filling.open == ["number"] and "screen" in filling.lesson.tip_texts[0]
    assert "18,450" not in filling.lesson.model_dump_json()


@pytest.mark.parametrize(
    ("run", "step"),
    [
        (["Report on May 2027", typed("05/01/2027", "Start")], "Type '{start}' into 'Start'"),
        (
            ["Ship it by UPS", chosen("United Parcel Service", "Carrier")],
            "Select 'Carrier' (option: '{carrier}')",
        ),
        (["Thank the customer", typed("Thank you so much for it", "Body")], "Type '{body}' into 'Body'"),
    ],
)
def test_text_that_the_agent_worked_out_is_left_open(run, step):
    lesson = taught(*run)
    assert lesson.plan == [step] and lesson.blanks[-1].source


def test_text_that_gives_no_reason_for_doubt_stays_and_the_reviewer_is_told():
    lesson = taught("Make it a heading", typed("Heading 1", "Style"))
    assert (lesson.plan, lesson.blanks) == (["Type 'Heading 1' into 'Style'"], [])
    assert blanks.notes_of(lesson) == ["Step 1 always types “Heading 1”, which is not in the request."]


@pytest.mark.parametrize("password", ["Hunter2!x", "butterfly", "zq"])
def test_secrets_become_blanks_with_no_example(password):
    steps = [typed("ann@corp.test", "Email"), typed("bob@corp.test", "Deputy"), typed(password, "Password")]
    lesson = taught(f'Sign ann@corp.test up with deputy bob@corp.test and "{password}"', *steps)
    assert not {"corp.test", password} & {
        word for word in ("corp.test", password) if word in lesson.model_dump_json()
    }
    assert blanks.as_example(lesson).plan[2] == "Type '<password>' into 'Password'"
    filling = blanks.fill('Sign c@d.test up with deputy e@f.test and "pw!"', lesson)
    assert filling.values == {"email": "c@d.test", "deputy": "e@f.test", "password": "pw!"}


def test_a_password_from_elsewhere_is_left_open():
    lesson = taught("Log in to the portal", typed("swordfish", "Password"), "OK")
    assert "swordfish" not in lesson.model_dump_json()
    assert blanks.fill("Log in to the portal", lesson).open == ["password"]


def test_braces_in_a_run_stay_text_and_give_no_blank_its_name():
    lesson = taught('Put "x" after {text}', typed("x"))
    assert lesson.request == 'Put "{text 2}" after {text}'
    assert blanks.fill('Put "y" after {text}', lesson).lesson.request == 'Put "y" after {text}'


def test_a_change_of_letter_case_that_was_asked_for_is_kept():
    lesson = taught('Enter "ab1" in capitals', typed("AB1", "Code"))
    assert blanks.fill('Enter "cd2" in capitals', lesson).lesson.plan == ["Type 'CD2' into 'Code'"]


def test_runs_of_one_task_show_what_varies():
    red = taught("Paint the wall red", "Brush", "Red")
    assert red.blanks == []
    assert taught("Paint the wall blue", "Brush", "Blue", alikes=[red]).plan == [
        "Click 'Brush'",
        "Click '{name}'",
    ]


def test_runs_that_disagree_open_a_text_and_runs_that_agree_fix_it():
    one, two = (taught("Solve the sum", typed(answer, "Answer")) for answer in "79")
    assert blanks.reconciled(one, two).plan == ["Type '{answer}' into 'Answer'"]
    assert blanks.reconciled(one, one) == one
    first, second = (taught(f"Mark item {n} as sold out", typed("0", "Stock")) for n in (17, 23))
    assert first.plan == ["Type '{stock}' into 'Stock'"]
    assert blanks.reconciled(first, second).plan == ["Type '0' into 'Stock'"]


def test_blanks_are_proposed_from_a_stored_lessons_own_words():
    stored = Lesson(
        request="Name the sheet Name Tags",
        applications=["excel"],
        plan=["Type 'Name Tags' into 'Name Tags box'", "Press {ENTER}"],
        tips=[Tip(text="Check that Name Tags shows.")],
        first_step=FirstStep(function="type", args={"text": "Name Tags"}),
    )
    proposed = blanks.with_blanks(stored)
    assert proposed.plan == ["Type '{name tags}' into 'Name Tags box'", "Press {ENTER}"]
    assert proposed.tip_texts == ["Check that {name tags} shows."]
    assert blanks.as_example(proposed) == stored


@pytest.mark.parametrize(
    ("action", "is_flagged"),
    [
        (Action("bash", {"command": "wc -l notes.txt"}), True),
        (Action("open_url", {"url": "https://files.test/notes.txt"}), True),
        (typed("notes.txt", "File name"), False),
    ],
)
def test_a_blank_in_a_command_or_an_address_is_flagged(action, is_flagged):
    lesson = taught("Count the lines of notes.txt", action)
    assert lesson.blanks and ("blank" in {flag.kind for flag in flags_of(lesson)}) == is_flagged


@pytest.mark.parametrize(
    ("run", "secret"),
    [
        (
            ["Run the backup for Acme", Action("bash", {"command": "backup Acme --password=Acme_Zq88y"})],
            "Zq88y",
        ),
        (["Open the shop as Omar", typed("Omar", "User"), typed("Omar-13812345678-Zz", "Password")], "Zz"),
        (
            [
                "Open it as Tomas",
                typed("Tomas", "User"),
                Action("type", {"text": "Tomas-W991"}, "PIN", error="No"),
            ],
            "W991",
        ),
        (["Write to Priya", typed("priya.raman@corp.test", "To")], "raman"),
        (["Sign in to the shop", Action("login", {"password": "swordfish"})], "swordfish"),
    ],
)
def test_a_secret_is_masked_whole_though_it_holds_a_value(run, secret):
    lesson = taught(*run)
    assert secret not in lesson.model_dump_json() and "0n" not in lesson.model_dump_json()
    assert "<" not in "".join(lesson.plan) and '"<' not in "".join(blanks.as_example(lesson).plan)


def test_names_in_a_long_brief_are_no_values():
    brief = "Fix the bug in forms.py. " + "It shows when the field is empty. " * 20
    assert taught(brief, Action("bash", {"command": "cat forms.py"})).blanks == []


def test_a_phone_number_is_one_value_however_it_is_spaced():
    lesson = taught("Add the phone number 13812345678", typed("138 1234 5678", "Mobile"))
    assert (lesson.request, lesson.blanks[0].example) == ("Add the phone number {mobile}", "<phone>")


@pytest.mark.parametrize("request_", ["删除文件 {}", "删除文件{}"])
def test_a_chinese_file_name_is_one_value(request_):
    lesson = taught(request_.format("旧合同.pdf"), "旧合同.pdf", "删除")
    for asked in (request_.format("发票.pdf"), "请把 发票.pdf 这个文件删掉"):
        assert blanks.fill(asked, lesson).lesson.plan[0] == "点击“发票.pdf”"


def test_a_sites_name_stays_in_its_address():
    lesson = taught(
        "Search Wikipedia for Turing", Action("open_url", {"url": "https://wikipedia.test/?q=Turing"})
    )
    assert (lesson.request, lesson.plan) == (
        "Search Wikipedia for {name}",
        ["Open https://wikipedia.test/?q={name}"],
    )


@pytest.mark.parametrize(
    ("request_", "asked", "before", "after"),
    [
        ("Add milk, eggs and bread to the list", "Add tea and jam to the list", [], ["Add"]),
        ("Add milk, eggs and bread to the list", "Add tea and jam to the list", ["New"], ["OK"]),
        ("把milk、eggs和bread加入清单", "把tea和jam加入清单", [], ["Add"]),
    ],
)
def test_the_steps_around_each_item_of_a_list_are_repeated_with_it(request_, asked, before, after):
    def run(*items):
        return ["Lists", *(step for item in items for step in (*before, typed(item, "Item"), *after)), "Done"]

    lesson = taught(request_, *run("milk", "eggs", "bread"))
    expected = blanks.as_example(taught(asked, *run("tea", "jam"))).plan
    assert len(lesson.blanks) == 1 and len(expected) == 2 + 2 * (1 + len(before) + len(after))
    assert blanks.fill(asked, lesson).lesson.plan == expected
    assert blanks.with_blanks(blanks.as_example(lesson)).plan == lesson.plan


def test_every_item_of_a_list_is_a_value_whatever_else_its_word_means():
    assert (
        taught("Tick Red, Green and Blue in the form", "Red", "Green", "Blue").request
        == "Tick {items} in the form"
    )


def test_a_time_keeps_its_half_of_the_day():
    lesson = taught("Set an alarm for 7:30 am", typed("7", "Hour"), typed("30", "Minute"), "AM")
    assert list(blanks.fill("Set an alarm for 6:15 pm", lesson).values.values()) == ["6", "15", "pm"]


def test_an_id_that_an_earlier_call_returned_is_an_open_blank():
    found = Action("list_orders", {"status": "delivered"}, result='{"orders": ["#W2378156"], "via": "post"}')
    returned = Action("return_items", {"order_id": "#W2378156", "via": "post"})
    filling = blanks.fill("Return my last order", taught("Return my last order", found, returned))
    assert len(filling.open) == 1 and "W2378156" not in filling.lesson.model_dump_json()
    assert "'post'" in filling.lesson.plan[-1]


@pytest.mark.parametrize("key", ["id", "booking_id"])
def test_an_id_from_the_request_is_a_blank(key):
    lesson = taught("Cancel booking QX1", Action("cancel_booking", {key: "QX1"}))
    assert blanks.fill("Cancel booking ZT7", lesson).lesson.plan == [f"Cancel booking ({key}: 'ZT7')"]
    assert "cell" not in lesson.request
