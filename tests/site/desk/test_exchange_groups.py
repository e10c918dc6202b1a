"""Exporting and importing never widens an experience's reach."""

import json

import pytest
from django.core.management import CommandError

from experiences import exchange
from experiences.models import Experience, KeyGroup
from experiences.services.desk import review, transfer
from tests.site.desk.test_groups import reach, reached
from tests.site.helpers import approved, command, draft, lesson


@pytest.fixture
def library(reviewer):
    approved(reviewer, "For all")
    reached(approved(reviewer, "For Finance"), "Finance")
    reached(approved(reviewer, "For both"), "Finance", "销售")
    reached(approved(reviewer, "For Legal"), "Legal")


@pytest.fixture
def imported(tmp_path, reviewer):
    def run(*rows, **options):
        path = tmp_path / "rows.jsonl"
        lines = [json.dumps(lesson().model_dump() | row) for row in rows]
        path.write_text("\n".join(lines), "utf-8")
        return transfer.import_experiences([(path, None)], **{"approve_as": reviewer} | options)

    return run


def rows_in(text):
    return {row["request"]: row.get("groups") for row in map(json.loads, text.splitlines())}


def stored():
    return [(item.state, str(item.reach)) for item in Experience.objects.order_by("pk")]


def test_an_export_holds_a_groups_texts_only_if_asked(library, desk):
    with_finance = {"For all": None, "For Finance": ["Finance"], "For both": ["Finance", "销售"]}
    assert rows_in(command("export_experiences", "-")) == {"For all": None}
    assert rows_in(command("export_experiences", "-", "--group", "finance")) == with_finance
    assert rows_in(command("export_experiences", "-", "--all-groups")) == with_finance | {
        "For Legal": ["Legal"]
    }
    assert "Only for Legal." in command("export_experiences", "-", "--group", "Legal", "--format", "markdown")
    with pytest.raises(CommandError, match="There is no group “Fnance”"):
        command("export_experiences", "-", "--group", "Fnance")

    assert "Left out, as only for other groups: 3 texts." in desk.get("/library/export/").text
    for query, count in (("", 1), ("group=Finance", 3), ("all-groups", 4)):
        assert len(rows_in(desk.get(f"/library/export/jsonl/?{query}").getvalue().decode())) == count
        assert desk.get(f"/library/export/?{query}").context["approved"] == count


def test_a_text_on_trial_is_not_exported(reviewer):
    new, old = draft("New"), approved(reviewer, "Old")
    review.approve(new, by=reviewer, seen=new.version, trial_percent=50)
    review.approve(
        old, by=reviewer, seen=old.version, edited=lesson("Changed", tips=["New."]), trial_percent=50
    )

    assert rows_in(command("export_experiences", "-", "--all-groups")) == {"Old": None}
    assert transfer.count_export() == (1, ["Left out until its trial is promoted: 2 texts."])


def test_a_group_that_is_unknown_here_is_made_and_has_no_machines(imported):
    report = imported({"groups": ["财务"]}, {"groups": "Sales"}, {}, {"groups": ["财务"]})

    assert stored() == [("approved", "财务"), ("approved", "Sales"), ("approved", "None")]
    assert report.imported[0]["reach_note"] == "No key is in 财务 yet, so no agent can get it."
    assert len(report.unchanged) == 1


@pytest.mark.parametrize("value", [[""], [None], {}, True, " ", [["Finance"]], "Finance, Sales", ["x" * 61]])
def test_groups_that_cannot_be_read_fail_their_line(value, imported):
    report = imported({"groups": value}, {"request": "Another"})

    assert (len(report.failed), len(report.imported), KeyGroup.objects.count()) == (1, 1, 0)
    assert "group" in report.failed[0].reason


def test_the_group_that_is_named_is_for_lines_that_name_none(imported):
    imported({"groups": ["Sales"]}, {"request": "Old"}, groups=reach("Finance").groups.all())
    assert stored() == [("approved", "Sales"), ("approved", "Finance")]


@pytest.mark.parametrize(
    ("here", "in_file", "result"),
    [
        (["Finance"], [], ("approved", "Finance")),
        (["Finance"], ["Finance", "Sales"], ("approved", "Finance")),
        ([], ["Finance"], ("approved", "Finance")),
        (["Sales"], ["Finance"], ("pending", "Sales")),
    ],
)
def test_a_waiting_draft_is_approved_for_no_more_than_both_allow(here, in_file, result, imported):
    reached(draft(), *here)
    imported({"groups": in_file})
    assert stored() == [result]


def test_an_old_file_leaves_a_narrowed_experience_as_it_is(imported, reviewer):
    reached(approved(reviewer), "Finance")
    [row] = imported({}).unchanged

    assert stored() == [("approved", "Finance")]
    assert row["reach_note"] == "It is for Finance here, though the file names no group."


def test_a_line_for_everyone_is_as_earlier_releases_wrote_it():
    [line] = exchange.to_jsonl([exchange.Entry(1, 1, lesson())])
    assert "groups" not in json.loads(line)
