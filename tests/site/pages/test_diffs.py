import html
import random
import re

import pytest

from experiences.lesson import Tip
from experiences.models import Decision, Revision
from experiences.services.desk import changes, history, review, undoing
from experiences.views import alignment, diffs
from tests.site.helpers import approved, draft, lesson


def plan_diff(old, new):
    marked = dict(diffs.changes(lesson(plan=old), lesson(plan=new)))["Plan"]
    return [
        re.sub(r"</?(span|i)\b[^>]*>", "", row).strip() for row in marked.split('<span class="item">')[1:]
    ]


def test_a_changed_step_is_compared_with_its_old_self_and_a_new_one_with_nothing():
    assert plan_diff(
        ["Open the file", "Type 5 into Copies", "Press Enter"],
        ["Open the file", "Wait for it to load", "Type 7 into Copies", "Click on OK"],
    ) == [
        "1. Open the file",
        "2. <ins>Wait for it to load</ins>",
        "3. Type <del>5</del><ins>7</ins> into Copies",
        "\N{MINUS SIGN} <del>Press Enter</del>",
        "4. <ins>Click on OK</ins>",
    ]


def test_steps_far_from_a_change_are_counted_and_a_moved_one_is_named():
    steps = list("abcdefgh")
    assert plan_diff(steps, [*steps[1:], "a"]) == [
        "\N{MINUS SIGN} <del>a</del> moved",
        "1. b",
        "5 unchanged steps",
        "7. h",
        "8. <ins>a</ins> moved",
    ]


@pytest.mark.parametrize(
    ("old", "new", "marked"),
    [
        ("Print one two now", "Print three four now", "Print <del>one two</del><ins>three four</ins> now"),
        ("a b", "a  b", "a<del> </del><ins>  </ins>b"),
        ("<b>", "<i>", "&lt;<del>b</del><ins>i</ins>&gt;"),
        ("", "new", "<ins>new</ins>"),
    ],
)
def test_words(old, new, marked):
    assert diffs.word_diff(old, new) == marked


def test_a_diff_loses_nothing_of_either_side():
    chance = random.Random(1)

    def text():
        return "".join(chance.choices(["a", "b", "<", " ", " ", "\n", "行", "{x y}"], k=chance.randrange(9)))

    for _ in range(300):
        old, new = text(), text()
        for side, other in ((old, "ins"), (new, "del")):
            assert (
                html.unescape(re.sub(f"(?s)<{other}>.*?</{other}>|<.*?>", "", diffs.word_diff(old, new)))
                == side
            )
        before, after = ([text() for _ in range(chance.randrange(6))] for _ in range(2))
        pairs = alignment.paired_items(before, after)
        assert [i for i, _ in pairs if i is not None] == list(range(len(before)))
        assert [j for _, j in pairs if j is not None] == list(range(len(after)))


@pytest.mark.parametrize("length", [100, 300])
def test_long_plans_are_compared_step_by_step(length):
    old, new = ([f"Type {word}{n} into row {n}" for n in range(length)] for word in "ab")
    assert plan_diff(old, new) == [
        f"{n + 1}. Type <del>a{n}</del><ins>b{n}</ins> into row {n}" for n in range(length)
    ]


def edited(item, by, tip):
    item.refresh_from_db()
    return review.edit(item, item.current.lesson.changed(tips=[Tip(text=tip)]), by=by, seen=item.version)


def bases(item, count=30):
    return {new.number: old and old.number for new, old in history.latest(item, count)}


def test_history_passes_over_withdrawn_and_rejected_changes(desk, reviewer):
    item = approved(reviewer, tips=["Served"])
    for tip in ("Withdrawn", "Served", "Third", "Rejected"):
        item = edited(item, reviewer, tip)
    review.reject(item, by=reviewer, seen=item.version, reason="No")
    edited(item, reviewer, "Fifth")
    assert bases(item) == {1: None, 2: 1, 3: 1, 4: 3, 5: 1}
    assert bases(item, 1) == {5: 1}
    page = desk.get(item.get_absolute_url()).text
    assert page.count("Compared with revision 1,") == 2
    assert "<del>Withdrawn" not in page and "<del>Rejected" not in page


def test_history_follows_an_undone_decision(reviewer):
    item = edited(approved(reviewer), reviewer, "Second")
    review.approve(item, by=reviewer, seen=item.version)
    review.undo(Decision.objects.latest("pk"), by=reviewer)
    item = edited(item, reviewer, "Third")
    review.reject(item, by=reviewer, seen=item.version, reason="No")
    item = edited(item, reviewer, "Fourth")
    review.reject(item, by=reviewer, seen=item.version, reason="No")
    review.undo(Decision.objects.latest("pk"), by=reviewer)
    assert bases(edited(item, reviewer, "Fifth")) == {1: None, 2: 1, 3: 2, 4: 1, 5: 4}


def test_a_rejected_draft_that_is_mended_is_compared_with_what_was_mended(reviewer):
    item = edited(draft(), reviewer, "Second")
    review.reject(item, by=reviewer, seen=item.version, reason="No")
    assert bases(edited(item, reviewer, "Third")) == {1: None, 2: 1, 3: 2}


def test_history_passes_over_an_edit_that_was_undone(reviewer):
    item = edited(approved(reviewer), reviewer, "Second")
    edited(item, reviewer, "Third")
    undoing.undo(undoing.last_action(reviewer), by=reviewer)
    changes.propose(item, lesson(tips=["Fourth"]), changes.Authorship(Revision.Origin.BUILTIN), seen=None)
    review.suspend(item, by=reviewer, reason="Wrong")
    undoing.undo(undoing.last_action(reviewer), by=reviewer)
    changes.propose(item, lesson(tips=["Fifth"]), changes.Authorship(Revision.Origin.BUILTIN), seen=None)
    assert bases(item) == {1: None, 2: 1, 3: 2, 4: 2, 5: 4}
