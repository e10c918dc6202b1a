"""Blanks that a model names."""

from tests.summarizing.episodes import click, episode_of
from tests.summarizing.test_drafting import lesson_from


def lesson_naming(request, *named, **reply):
    blanks = [dict(zip(("Name", "Value", "Source"), each, strict=False)) for each in named]
    return lesson_from(episode_of(click("Orders"), request=request), Blanks=blanks, **reply)


def test_blanks_never_stand_side_by_side_in_a_request():
    lesson = lesson_naming(
        "Open the oldest unpaid invoice",
        ("age", "oldest"),
        ("state", "unpaid"),
        Wordings=["Show the {age} {state} invoice", "Of the {state} invoices, open the {age}"],
    )
    assert lesson.all_wordings == ["Open the {age} unpaid invoice", "Of the {state} invoices, open the {age}"]
    assert [bool(blank.source) for blank in lesson.blanks] == [False, True]


def test_a_value_inside_another_keeps_its_own_source():
    lesson = lesson_naming("Sort by unit price", ("option", "Price", "the menu"), ("key", "unit price"))
    assert lesson.request == "Sort by {key}"
    assert {blank.name: blank.source for blank in lesson.blanks} == {"option": "the menu", "key": ""}


def test_a_request_keeps_some_words_of_its_own():
    assert lesson_naming("Print it", ("all", "Print it")).request == "Print it"
