"""What is left out of a plan, and what must stay in it."""

import pytest

from experiences.readers.records import Action, EpisodeRecord, StepRecord
from experiences.safety import Masker
from experiences.services.desk.run_values import for_drafting
from experiences.summarizing import describe_action, draft_builtin
from experiences.summarizing.actions import only_looks
from experiences.summarizing.routes import route_of

READ = "Read the result from the screen and report it"
TIMEOUT = "TimeoutError: Locator.click: Timeout 500ms exceeded."


def step(text):
    """`Save` is a click, `Name=Ann` typing, `^Esc` a key, `/go_back` an action and `@Inbox` the page."""
    text, _, page = text.partition(" @")
    if text.startswith("^"):
        action = Action("press", {"key": text[1:]})
    elif text.startswith("/"):
        name, _, said = text[1:].partition(" ")
        action = Action(name, {"text": said} if said else {})
    elif "=" in text:
        field, _, value = text.partition("=")
        action = Action("type", {"text": value}, field)
    else:
        action = Action("click", control=text.removeprefix("!"), error=TIMEOUT * text.startswith("!"))
    return StepRecord([action], "app", observation=page)


def run(request, steps, outcome="success"):
    steps = list(map(step, steps.split(" > "))) if isinstance(steps, str) else steps
    return EpisodeRecord(request, steps=steps, outcome=outcome)


def drafted(episode):
    marked = for_drafting(episode, Masker())
    return marked.with_blanks(draft_builtin(marked.record))


def words(steps):
    return [describe_action(each.actions[0]) for each in map(step, steps.split(" > "))]


def route_words(request, steps):
    return [attempt.words for attempt in route_of(run(request, steps))]


@pytest.mark.parametrize(
    ("asked", "steps", "kept"),
    [
        ("Pay the bill", "Offers > /go_back > Bills > Pay", "Bills > Pay"),
        ("Pay the bill", "Offers > Shoes > /go_back > /go_back > Bills > Pay", "Bills > Pay"),
        ("Pay the bill", "Offers > Back > Bills > Pay", "Bills > Pay"),
        ("Keep a copy", "File > Print > Cancel > File > Save As > OK", "File > Save As > OK"),
        ("Keep a copy", "Font... > Size=9 > Cancel > Save", "Save"),
        ("Keep a copy", "Help > Close > Save", "Save"),
        ("Keep a copy", "Options > ^Escape > Save", "Save"),
        ("保存文档", "帮助 > 关闭 > 保存", "保存"),
        ("Pay the bill", "Offers @Home > Home @Offers > Bills @Home > Pay @Bills", "Bills > Pay"),
        ("Pay the bill", "Offers @Home > Close @Offers > Bills @Home > Pay @Bills", "Bills > Pay"),
        ("Install it", "Next > Help > Close > Next > Finish", "Next > Next > Finish"),
        ("Open the order", "Page 2 > Page 3 > Page 2 > View", "Page 2 > View"),
        ("Open the order", "Next > Next > Previous > View", "Next > View"),
        ("Who wrote reviews?", "Reviews > Page 2 > Page 1 > Page 2 > Page 1", "Reviews > Page 2"),
        ("Centre the title", "Bold > ^ctrl+z > Center", "Center"),
        ("Centre the title", "Bold > Undo > Center", "Center"),
        ("Centre the title", "Bold > Edit > Undo > Center", "Center"),
        ("Centre the title", "Bold > Bold > Center", "Center"),
        ("Name it Budget", "Name=Budgte > Name=Budget > OK", "Name=Budget > OK"),
        ("Name it Budget", "Name=Costs > Owner=me > Name=Budget > OK", "Owner=me > Name=Budget > OK"),
        ("Find a kettle", "Search=ketle > Go > Search=kettle > Go > Buy", "Search=kettle > Go > Buy"),
        ("Thank the author", "Comment=@ann > Comment=@bo > Post", "Comment=@bo > Post"),
        ("Reorder the lamp", "Order @List > Back @One > Order @List > Buy @Two", "Order > Buy"),
        ("Keep it", "Save > Save", "Save"),
        ("Pay the bill", "Bills > /take_note 40 euros > /calculate 4*10 > Pay", "Bills > Pay"),
        ("Pay the bill", "Pay > /done Paid 40 euros > Offers", "Pay"),
    ],
)
def test_what_led_nowhere_is_left_out(asked, steps, kept):
    assert route_words(asked, steps) == words(kept)


@pytest.mark.parametrize(
    ("asked", "steps"),
    [
        ("Install it", "Next > Next > Next > Finish"),
        ("Look for red shirts and blue shirts", "Search=red shirts > Go > Search=blue shirts > Go"),
        ("Look for Pad 3 and Pad 3 Pro", "Search=Pad 3 > Go > Search=Pad 3 Pro > Go"),
        ("Show the licence", "Help > Close"),
        ("Undo my last change", "Home > Undo > Save"),
        ("Type hello and undo it", "Editor=hello > ^ctrl+z > Save"),
        ("Buy a kettle", "Kettle > Add to cart > /go_back > Checkout"),
        ("Switch to the night look", "Settings > Dark > Back > Home"),
        ("Switch to the night look", "Dark > Close > Save"),
        ("Make it stand out", "Bold > ^Escape > Save"),
        ("Make it stand out", "Bold > Editor=Hello > Bold > Save"),
        ("Open Offers, go back, and pay", "Offers > /go_back > Pay"),
        ("Swap the words", "Replace... > With=b > Replace all > Cancel > Save"),
        ("Get rid of the mail", "Ann @Inbox > Bin @Mail > Compose @Inbox"),
        ("Greet the team", "Message=Hello all. > Message=See you soon. > Send"),
        ("Write two lines", "Text editor=Line one > Text editor=Line two"),
        ("Write down the shopping", "Item=milk > ^Enter > Item=milk powder > ^Enter"),
        ("Pay the bill", "Offers > /texts > Back > Pay"),
        ("What do my last two orders cost in total?", "View @List > Back @One > View @List > Items @Two"),
        ("Turn the picture round", "Picture > Rotate > Picture > Rotate"),
    ],
)
def test_a_step_that_may_be_needed_stays(asked, steps):
    assert route_words(asked, steps) == words(steps)


def test_a_file_that_was_put_back_is_edited_once():
    edit, revert = Action("edit", {"path": "./a.py"}), Action("bash", {"command": "git checkout -- a.py"})
    steps = [StepRecord([action]) for action in (edit, revert, edit, Action("bash", {"command": "make"}))]
    assert draft_builtin(run("Mend the build", steps)).plan == ["Edit ./a.py", "Run `make`"]


def test_the_answer_reaches_no_part_of_the_draft():
    episode = run("How many orders are late?", "Orders > /done 417 orders > /done 417 > Offers")
    first = episode.steps[0]
    first.thought, first.observation, first.comment = (
        "It seems to be 417.",
        "A badge shows 417.",
        "417 are late.",
    )
    lesson = drafted(episode)
    assert lesson.plan == ["Click 'Orders'", READ]
    assert "417" not in lesson.model_dump_json()


@pytest.mark.parametrize("steps", ["/done Ottoline", "/summary Ottoline"])
def test_a_lone_answer_that_is_drafted_anyway_holds_no_value(steps):
    lesson = drafted(run("Who wrote it?", steps))
    assert lesson.plan == [READ]
    assert "Ottoline" not in lesson.model_dump_json()


def test_an_open_blank_goes_with_the_step_that_used_it():
    steps = "Search=Ash Hall, north gate, 2 > Go > Search=Ash Hall > Go > /done 12"
    lesson = drafted(run('What is the floor count of "Ash Hall"?', steps))
    (blank,) = lesson.blanks
    assert (blank.example, blank.source) == ("Ash Hall", "")
    assert lesson.plan == [f"Type '{blank.in_braces}' into 'Search'", "Click 'Go'", READ]


def test_a_search_result_is_an_open_blank():
    title = "Broken links in the footer"
    steps = f"Search=linked footers @Issues > Go @Issues > {title} @Issues > Subscribe @{title}"
    lesson = drafted(run('Follow the issue about "linked footers"', steps))
    assert lesson.plan[2:] == ["Click '{result}'", "Click 'Subscribe'"]
    assert (lesson.blanks[-1].example, lesson.blanks[-1].source) == (
        title,
        "the search result that fits this request.",
    )


def test_a_number_in_an_option_is_no_blank():
    shown = Action("bash", {"command": "wc -l log"}, result="80 log")
    steps = [StepRecord([shown]), StepRecord([Action("bash", {"command": "make | head -80"})])]
    assert drafted(run("Build the site", steps)).plan[1] == "Run `make | head -80`"


def test_page_numbers_are_said_to_be_an_earlier_runs():
    assert "earlier run's" in draft_builtin(run("Open the order", "Page 4 > View")).tip_texts[0]
    assert draft_builtin(run("Go to page 4", "Page 4")).tips == []


@pytest.mark.parametrize(
    "steps",
    ["Reports > !Top > Show", "Reports @Home > !Top @Home > Show @Top", "!Reports > !Top > !Show"],
)
def test_a_click_that_timed_out_but_worked_is_kept(steps):
    lesson = draft_builtin(run("Show the best sellers", steps))
    assert (lesson.kind, lesson.plan, lesson.tips) == ("procedure", words("Reports > Top > Show"), [])


def test_a_click_that_timed_out_and_was_repeated_is_one_step():
    lesson = draft_builtin(run("Send it", "!Send > Send"))
    assert (lesson.plan, lesson.tips) == (["Click 'Send'"], [])


def test_a_click_on_what_covers_a_control_is_no_second_step():
    cover = StepRecord([Action("click")], "app", thought="The box is blocked, so I will click its label.")
    assert draft_builtin(run("Hide it", [step("!Private"), cover, step("Save")])).plan == words(
        "Private > Save"
    )


@pytest.mark.parametrize(
    ("asked", "reports"),
    [
        ("Is it paid?", True),
        ("这张发票的金额是多少", True),
        ("Can you pay it?", False),
        ("Set up a page?", False),
    ],
)
def test_only_a_question_ends_with_a_report(asked, reports):
    assert (READ in route_words(asked, "Bills > /done Yes")) == reports


def test_a_click_that_never_reached_its_control_gives_a_tip():
    episode = run("Show the months", "!Month > Period")
    episode.steps[0].actions[0].error += "\n  - element is not visible"
    lesson = draft_builtin(episode)
    assert lesson.plan == ["Click 'Period'"]
    assert lesson.tip_texts == [
        "This step failed: Click 'Month' (the control was not visible). What worked next: Click 'Period'."
    ]


def test_a_retry_that_led_astray_is_neither_a_step_nor_a_tip():
    missed = Action("click", error="Element with index 8 does not exist")
    steps = [
        StepRecord([missed], observation="ok", thought="Click the Finish button"),
        StepRecord([Action("click")], observation="ok", thought="Click the Finish button"),
        StepRecord([Action("go_back")], observation="Failed: this is a product page"),
        step("Finish @ok"),
    ]
    lesson = draft_builtin(run("Finish the order", steps))
    assert (lesson.plan, lesson.tips) == (["Click 'Finish'"], [])


@pytest.mark.parametrize(
    "slip",
    [
        Action("click", control="Save", error="ValueError: Received an empty action."),
        Action("click", control="Save", error="Could not parse the model's reply"),
        Action("texts", control="Page", error="Error calling tool 'texts': 'list' object is not callable"),
    ],
)
def test_the_agents_own_slips_give_no_tip_and_no_pitfall(slip):
    lesson = draft_builtin(run("Keep it", [StepRecord([slip]), step("Save")]))
    assert (lesson.kind, lesson.plan, lesson.tips) == ("procedure", ["Click 'Save'"], [])
    assert draft_builtin(run("Keep it", [StepRecord([slip])])).kind == "procedure"


@pytest.mark.parametrize(
    ("action", "thought", "text"),
    [
        (
            Action("type", {"text": "x"}),
            "Enter it into the Title filter box [7].",
            "Type 'x' into 'Title filter box'",
        ),
        (Action("type", {"text": "x"}), "Now enter it.", "Type 'x'"),
        (Action("click"), "I will click the Walk radio [181].", "Click 'Walk radio'"),
        (Action("click"), 'Select Paid. After that, click "Run".', "Click an unnamed control (Select Paid)"),
        (Action("click", control_type="img"), "", "Click an unnamed control (img)"),
    ],
)
def test_an_unnamed_target_is_told_as_far_as_the_log_knows_it(action, thought, text):
    assert draft_builtin(run("Do it", [StepRecord([action], thought=thought)])).plan == [text]


def test_only_whole_names_look():
    looking = ["summary", "browser_wait", "wheel_mouse_input", "take_note", "done", "screenshot"]
    acting = ["send_summary", "summary_delete", "await_payment", "delete_screenshot", "mark_done"]
    assert [name for name in looking + acting if only_looks(Action(name))] == looking


def test_a_very_long_action_gives_a_draft():
    lesson = drafted(run("Sign the form", [StepRecord([Action("sign it, " * 51 + "and go.")])]))
    assert len(lesson.plan) == 1
    assert lesson.plan[0].startswith("Sign it, sign it")
