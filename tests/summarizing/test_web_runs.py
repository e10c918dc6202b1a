"""Names, steps and tips that must still hold on the next run's screen."""

from dataclasses import replace

import pytest

from experiences.readers.records import Action, StepRecord
from experiences.readers.targets import named_target, without_ids
from experiences.summarizing import draft_builtin
from tests.summarizing.test_routes import READ, drafted, route_words, run, step, words


def thinking(text, thought):
    return replace(step(text), thought=thought)


def hover(control):
    return StepRecord([Action("hover", control=control)], "app")


def choose(option, control="", thought=""):
    return StepRecord([Action("select_option", {"option": option}, control)], "app", thought=thought)


def plan_of(request, *steps):
    return draft_builtin(run(request, list(steps))).plan


@pytest.mark.parametrize(
    ("logged", "name"),
    [
        ("Reviews (12)", "Reviews"),
        ("Kettles (1,204 items)", "Kettles"),
        ("Issues 41", "Issues"),
        ("My Cart 3 3 items", "My Cart"),
        ("收件箱（5）", "收件箱"),
        ("↓ Price", "Price"),
        ("\u200eSettings\u200e", "Settings"),
        ("Gardening — Gardening", "Gardening"),
    ],
)
def test_a_name_loses_what_changes_from_run_to_run(logged, name):
    assert plan_of("Do it", step(logged)) == [f"Click '{name}'"]


@pytest.mark.parametrize(
    ("asked", "name", "kind"),
    [
        ("Do it", "Heading 2", ""),
        ("Do it", "Sheet1 (2)", ""),
        ("Do it", "Projects 2024", ""),
        ("Do it", "Reviews (2024)", ""),
        ("Do it", "Reviews (2)", "ListItem"),
        ("Do it", "Paris — Rome", ""),
        ("Open Drafts (2)", "Drafts (2)", ""),
        ("Empty cart #2", "Cart 2", ""),
    ],
)
def test_a_number_that_is_part_of_a_name_stays(asked, name, kind):
    click = StepRecord([Action("click", control=name, control_type=kind)])
    assert plan_of(asked, click) == [f"Click '{name}'"]


@pytest.mark.parametrize("name", ["ember1234", ":r1f:", "notice-K3XQ7ZB", "field-name", "input-EMAIL"])
def test_a_generated_id_is_no_name(name):
    (text,) = plan_of("Do it", step(f"{name}=x"))
    assert (name in text) == name.startswith(("field", "input"))


@pytest.mark.parametrize(
    ("thought", "kept"),
    [
        ("Open the menu (element [12]).", "Open the menu."),
        ("Open the menu with bid=12.", "Open the menu."),
        ("Use element 12 now.", "Use element now."),
        ("Print rows[0][1].", "Print rows[0][1]."),
        ("Take option 2.", "Take option 2."),
    ],
)
def test_element_numbers_are_left_out(thought, kept):
    assert without_ids(thought) == kept


@pytest.mark.parametrize(
    ("thought", "kept"),
    [
        ("ing the page. The menu [7] holds it.", "The menu holds it."),
        ("The page is open. The menu holds it.", None),
        ("the menu holds it.", None),
        ("iTunes is open. The menu holds it.", None),
        ("notes.txt is open. The menu holds it.", None),
    ],
)
def test_the_examples_thought_loses_a_sentence_that_was_cut(thought, kept):
    assert draft_builtin(run("Do it", [thinking("Menu", thought)])).first_step.thought == (kept or thought)


@pytest.mark.parametrize(
    ("thought", "is_named"),
    [
        ('I will select the "Paid" status.', True),
        ('I open the list, and then select "Paid".', False),
        ('I need to open the list to select "Paid".', False),
        ('I must not select "Paid".', False),
    ],
)
def test_an_unnamed_click_takes_the_name_of_the_option_that_it_picks(thought, is_named):
    plan = plan_of("Do it", StepRecord([Action("click")], thought=thought))
    assert (plan == ["Click 'Paid'"]) == is_named


def test_one_of_several_is_no_name():
    assert named_target("I will click one of the results.") == ""


def test_a_list_is_not_named_after_a_text_field():
    assert "Period dropdown" in plan_of("Do it", choose("Year", thought="Pick from the Period dropdown."))[0]
    assert "Date" not in plan_of("Do it", choose("Year", thought="Pick it and fill in the Date field."))[0]


def test_a_failed_steps_tip_names_its_field_as_the_plan_does():
    failed = StepRecord(
        [Action("type", {"text": "x"}, error="ElementNotEnabled")], thought="Use the Date field."
    )
    assert "'Date field'" in draft_builtin(run("Do it", [failed, step("Save")])).tip_texts[0]


@pytest.mark.parametrize("outcome", ["success", "failure"])
@pytest.mark.parametrize(
    ("first", "second", "stays"),
    [
        (hover("Shop"), hover("Shop"), False),
        (hover("Shop"), hover("Lamps"), True),
        (StepRecord([Action("focus", control="Name")], "app"), step("Save"), False),
        (StepRecord([Action("focus", control="Name")], "app"), step("^Enter"), True),
        (StepRecord([Action("focus", control="Name")], "app"), step("=Ann"), True),
        (step("Period dropdown"), choose("Year"), False),
        (step("Period dropdown"), choose("Year", "Period"), False),
        (step("Filters"), choose("Year", "Period"), True),
    ],
)
def test_pointing_stays_only_if_the_next_step_needs_it(first, second, stays, outcome):
    plan = draft_builtin(run("Do it", [first, second], outcome)).plan
    assert len(plan) == 1 + stays and "times" not in plan[0]


SEARCHED = "Orders @Home > Account @Orders > Help @Account > Orders @Help > /done 12 May @Orders"


def test_a_search_that_ended_where_it_began_is_left_out():
    assert route_words("When was my order sent?", SEARCHED) == [*words("Orders"), READ]


@pytest.mark.parametrize(
    ("asked", "steps"),
    [
        ("How many orders are there in total?", SEARCHED),
        ("When was my order sent?", SEARCHED.replace("Help @Account", "Save @Account")),
        ("When was my order sent?", SEARCHED.replace("Help @Account", "/get_text @Account > Help @Account")),
    ],
)
def test_a_visit_that_the_answer_may_need_stays(asked, steps):
    assert "Click 'Account'" in route_words(asked, steps)


def test_a_menu_keeps_its_name_and_gets_a_tip():
    lesson = drafted(run('Show the products in "Chairs"', [hover("Desks & Chairs"), step("Chairs")]))
    (blank,) = lesson.blanks
    assert "'Desks & Chairs'" in lesson.plan[0] and lesson.plan[1] == f"Click '{blank.in_braces}'"
    (tip,) = lesson.tip_texts
    assert f"Look for {blank.in_braces} under the menu" in tip
    assert drafted(run("Log me out", [hover("Account"), step("Leave")])).tips == []


@pytest.mark.parametrize(
    ("steps", "has_tip"),
    [
        ([step("View Order @Orders"), step("Print @Order 7")], True),
        ([thinking("Edit", "I will click Edit in Ann's row.")], True),
        ([thinking("删除", "点击这一行的删除。")], True),
        ([thinking("Edit", "The Edit menu has it.")], False),
        ([thinking("View", "To freeze the top row, I open the View tab.")], False),
        (
            [StepRecord([Action("click", control="查看", control_type="TabItem")], thought="隐藏这一行。")],
            False,
        ),
        ([thinking("Delete Row", "I will delete the row.")], False),
        ([thinking("Select All", "This selects all rows.")], False),
        ([step("View Cart @Shop"), step("Pay @Cart")], False),
        ([step("View All @Shop"), step("Pay @List")], False),
    ],
)
def test_a_control_that_each_row_has_gets_a_tip(steps, has_tip):
    tips = draft_builtin(run("Do it", steps)).tip_texts
    assert any(tip.startswith("Each item may have its own") for tip in tips) == has_tip


@pytest.mark.parametrize(
    ("asked", "name", "is_blank"),
    [
        ("Subscribe to the newest post in gardening", "gardening", True),
        ("Subscribe to the newest post in the travel forum", "Travel", True),
        ("Turn on dark mode in settings", "Settings", False),
    ],
)
def test_a_place_that_the_request_names_is_a_blank(asked, name, is_blank):
    lesson = drafted(run(asked, f"{name} @Home > Apply @{name}"))
    assert (lesson.plan[0] != f"Click '{name}'") == is_blank


@pytest.mark.parametrize(
    ("clicked", "kept"),
    [
        ("Ann Lee annl", ""),
        ("Tools / annl", ""),
        ("Invite annl", "Invite "),
        ("Search for annl", "Search for "),
    ],
)
def test_a_suggestion_that_ends_in_a_value_is_that_value(clicked, kept):
    lesson = drafted(run('Add the user "annl"', f"Member=annl > {clicked}"))
    assert lesson.plan[1] == f"Click '{kept}{lesson.blanks[0].in_braces}'"


@pytest.mark.parametrize(
    ("steps", "goes_round"),
    [
        ("Save > Name=x > Save > Name=y > Save", True),
        ("Save > Name=x > Save", False),
        ("Next > Next > Next", False),
        ("Save > Name=x > Save > Name=y > Save > /done Saved", False),
        ("Ann > Delete > Bob > Delete > Cy > Delete", False),
    ],
)
def test_a_run_that_went_round_in_circles_says_on_which_step(steps, goes_round):
    (tip,) = draft_builtin(run("Do it", steps, "failure")).tip_texts
    assert ("It took this step 3 times" in tip) == goes_round


@pytest.mark.parametrize(
    ("reason", "told"),
    [
        ("It said 42. It read only the first page.", "It read only the first page."),
        ("The checker's score was 0.", ""),
    ],
)
def test_a_questions_pitfall_gives_no_answer_and_no_bare_score(reason, told):
    episode = replace(run("How many orders are open?", "Orders > /done 42", "failure"), outcome_reason=reason)
    (tip,) = draft_builtin(episode).tip_texts
    assert tip.partition("The reason given: ")[2] == told


def test_the_reason_for_a_failed_task_is_given_whole():
    episode = replace(run("Set the size", "Size > /done 42", "failure"), outcome_reason="It typed 42.")
    assert "It typed 42." in draft_builtin(episode).tip_texts[0]


@pytest.mark.parametrize(
    ("error", "thought", "has_tip"),
    [
        ("Exit code 1", "Let me check the other file.", False),
        ("Permission denied", "Let me check the other file.", True),
        ("Exit code 1", "The flag was wrong.", True),
    ],
)
def test_a_command_that_the_agent_passed_over_gives_no_tip(error, thought, has_tip):
    failed = StepRecord([Action("bash", {"command": "make all"}, error=error)])
    after = StepRecord([Action("bash", {"command": "make docs"})], thought=thought)
    assert bool(draft_builtin(run("Build it", [failed, after])).tips) == has_tip


@pytest.mark.parametrize("control", ["", "Name"])
def test_a_failure_with_no_control_cause_or_remedy_gives_no_tip(control):
    failed = StepRecord(
        [Action("type", {"text": "x"}, control, error="Traceback (most recent call last):\nX")]
    )
    assert len(draft_builtin(run("Do it", [step("Edit"), failed])).tips) == bool(control)
