"""Steps that would do harm if the next agent followed them, and their harmless look-alikes."""

from dataclasses import replace

import pytest

from experiences.likeness.choosing import best_way
from experiences.readers.records import Action, StepRecord
from experiences.summarizing.text import shorten
from tests.summarizing.test_routes import drafted, run, step, words
from tests.test_composing import way


def draft(request, steps):
    """`Save ~ why` gives a step a thought, and `?Red` chooses an option."""
    made = []
    for text in steps.split(" > "):
        text, _, thought = text.partition(" ~ ")
        own = step(text)
        if text.startswith("?"):
            own.actions = [Action("select_option", {"option": own.actions[0].control[1:]}, "Mode")]
        made.append(replace(own, thought=thought))
    return drafted(run(request, made))


def tells(lesson, part):
    return any(part in text for text in lesson.tip_texts)


@pytest.mark.parametrize(
    ("entry", "is_open"),
    [
        ("Who=Roberta Okafor", True),
        ("Search=Kowalski", True),
        ("Subject=Good news", True),
        ("Search=settings", False),
        ("Font=Arial", False),
        ("Copies=2", False),
    ],
)
def test_short_text_that_goes_with_a_value_is_an_open_blank(entry, is_open):
    lesson = draft("Send a reminder to Bobbie Okafor", f"Person=Bobbie Okafor > {entry} > Send")
    assert (entry.partition("=")[2] not in lesson.plan[1]) == is_open
    assert any(blank.source for blank in lesson.blanks) == is_open


@pytest.mark.parametrize(
    ("value", "row", "clicked"),
    [
        ("okafor", "Okafor B bokafor27", "{user}"),
        ("okafor", "Bo Lee / okafor.org", "{user}"),
        ("new", "New member", "New member"),
    ],
)
def test_a_suggestion_for_a_value_keeps_nothing_of_its_own(value, row, clicked):
    assert draft(f"Invite {value} to the team", f"User={value} > {row} > OK").plan[1] == f"Click '{clicked}'"


def test_a_written_text_gets_a_blank_for_each_field():
    text = "Which kettle would you all buy today"
    lesson = draft("Ask for advice", f"Title={text} > Body={text} > Post")
    assert lesson.plan[:2] == ["Type '{title}' into 'Title'", "Type '{body}' into 'Body'"]


def test_a_bug_report_with_examples_has_no_values_in_commands():
    report = "Rule R12 is vague.\n\n```\n" + "R12 | Use another word.\n" * 14 + "```\n\nPlease mend it."
    command = [StepRecord([Action("bash", {"command": "cat rules/R12.py"})], "app")]
    assert drafted(run(report, command)).blanks == []
    assert drafted(run("Show rule R12 in full", command)).blanks


@pytest.mark.parametrize(
    ("thought", "sent"),
    [("We hit a rate limit.", 1), ("If it was rejected, I will see.", 2), ("Now the second part.", 2)],
)
def test_a_form_that_was_refused_is_sent_once(thought, sent):
    lesson = draft("Share it", f"Publish @Form > Garden @Form ~ {thought} > Publish @Form > /done @Post")
    assert lesson.plan.count("Click 'Publish'") == sent
    assert lesson.plan[-1] == "Click 'Publish'"
    assert tells(lesson, "'Publish' more than once")
    assert tells(lesson, "only after trouble: Click 'Garden'") == (sent == 1)


def test_two_messages_are_both_sent():
    lesson = draft(
        'Say "rate limit" and "bye"', "Text=rate limit > Send > Text=bye ~ I sent rate limit. > Send"
    )
    assert not tells(lesson, "more than once")
    assert lesson.plan.count("Click 'Send'") == 2 or any(blank.is_list for blank in lesson.blanks)


def test_tries_at_one_switch_become_one_click_and_a_check():
    tries = "!Alerts On > On ~ Click the label. > ^Enter ~ It should toggle. > ^Space ~ Toggle. > Alerts Off"
    lesson = draft("Silence the alerts", f"{tries} > ?Hidden > Save")
    assert [lesson.plan[0], *lesson.plan[2:]] == words("Alerts On > Save")
    assert tells(lesson, "several tries at 'Alerts On'")
    assert tells(lesson, "only after trouble: Select option 'Mode'")


@pytest.mark.parametrize(
    ("asked", "steps"),
    [
        ("Silence it", "Alerts On > Yes ~ Confirm the dialog. > Save"),
        ("Silence it", "Alerts On > ^Enter ~ The checkbox is right, so submit."),
        ("Silence it", "Alerts On > Sounds On > ^Tab > ^Space ~ Toggle the next."),
        ("Silence it", "Options ~ The checkbox is there. > ^Space ~ Toggle it."),
        ("Turn alerts off and on again", "Alerts On > ^Space ~ Toggle it."),
    ],
)
def test_other_steps_beside_a_switch_stay(asked, steps):
    lesson = draft(asked, steps)
    assert (len(lesson.plan), lesson.tips) == (steps.count(" > ") + 1, [])


@pytest.mark.parametrize(
    ("asked", "ending", "stays"),
    [("Mend it", "", False), ("Mend it", " > /done @Item", True), ("Keep it hidden", "", True)],
)
def test_an_unasked_choice_after_the_last_save_goes(asked, ending, stays):
    lesson = draft(asked, f"Item @List > Save @Item > ?Hidden @Item{ending}")
    assert lesson.plan[-1].startswith("Select") == stays


@pytest.mark.parametrize(("sent", "is_told"), [("^Enter > ^Enter", True), ("^Enter", False)])
def test_prodding_a_stalled_page_is_told(sent, is_told):
    lesson = draft("How far is it?", f"{sent} > Swap ~ This may trigger a recalculation. > /done 3")
    assert tells(lesson, "only after trouble: Click 'Swap'") == is_told


@pytest.mark.parametrize(
    ("click", "is_told"),
    [
        ("Kitchen ~ I will click the Kitchen category.", True),
        ("Reviews ~ I will click Reviews. The category is right.", False),
        ("31 comments", True),
        ("Edit Orla Copper Kettle", True),
        ("Edit Account Information", False),
    ],
)
def test_a_click_that_fitted_one_value_is_told(click, is_told):
    lesson = draft('What does "Brewix" cost?', f"Search=Brewix > Search > {click} > /done 3")
    assert tells(lesson, "fitted an earlier run's request") == is_told


@pytest.mark.parametrize(
    ("asked", "steps", "told"),
    [
        ("Delete the old notes", "Notes > Filter=old > Search > /done", "stop before the change"),
        ("Delete the old notes", "Notes ~ Then I can delete them.", "stop before the change"),
        ("Fork the notes", "Notes ~ Open it. > Fork ~ Click it.", "The log ends at 'Fork'"),
        ("Fork the notes", "Notes ~ Open it. > Fork ~ Click it. > /done", ""),
        ("Delete the old notes", "Notes ~ Open it. > Delete ~ Then I can report.", ""),
        ("Add a filter for old notes", "Notes > Filter=old > Search > /done", ""),
        ("Show my notes", "Notes ~ Then I can see them.", ""),
    ],
)
def test_a_success_that_stops_early_says_so(asked, steps, told):
    lesson = draft(asked, steps)
    assert tells(lesson, told) if told else not lesson.tips


@pytest.mark.parametrize(
    ("asked", "short", "count", "long", "is_long"),
    [
        ("Copy the notes", "Notes > Copy", 1, "Notes > Copy > Private > Save", True),
        ("Fork the notes", "Notes > Fork", 1, "Notes > Fork > Fork project", True),
        ("Delete the old notes", "Filter=old > Search", 3, "Filter=old > Search > All > Delete", True),
        ("Copy the notes", "Notes > Copy", 2, "Notes > Copy > Save", False),
        ("Copy the notes", "Notes > Copy", 1, "Notes > Copy > Home", False),
        ("Copy the notes", "Notes > Save", 1, "Notes > Save > Publish", False),
        ("Draft a reply", "Mail > Reply", 1, "Mail > Reply > Send", False),
    ],
)
def test_a_route_that_is_only_a_beginning_is_not_the_plan(asked, short, count, long, is_long):
    ways = [way(run(asked, short), count), way(run(asked, long))]
    assert best_way(ways) is ways[is_long]


def test_a_text_is_never_cut_inside_a_blank():
    assert shorten("None for <blank-1> exists", 14) == "None for…"
