import json

import pytest
from django.core.management import CommandError

from experiences.lesson import Blank
from experiences.models import Decision, Experience
from experiences.services.desk import review, transfer
from experiences.services.errors import Refused
from tests.site.helpers import approved, command, draft, lesson, taught

pytestmark = pytest.mark.usefixtures("reviewer")


def flagged():
    item = draft("Free some space", plan=["Run `rm -rf /data`"])
    assert item.current.flags
    return item


def empty():
    return draft("Do nothing", plan=[], tips=[])


def approve(*args, user="reviewer"):
    return command("approve", *args, "--as", user)


def served():
    return set(Experience.objects.approved().values_list("pk", flat=True))


def test_only_the_named_are_approved_each_once_in_the_reviewers_name(reviewer):
    first, second, _ = draft("Print"), draft("Save"), draft("Close")
    assert approve(first.pk, second.pk, first.pk) == f"Approved {first.pk}, {second.pk}.\n"
    assert served() == {first.pk, second.pk}
    assert [decision.by for decision in Decision.objects.all()] == [reviewer, reviewer]


@pytest.mark.parametrize("words", [["approve"], ["reject", "--reason", "Wrong"]])
@pytest.mark.parametrize("unknown", [999, 10**30])
def test_an_unknown_id_changes_nothing(words, unknown):
    item = draft()
    with pytest.raises(CommandError, match=f"no experience {unknown}. Nothing was"):
        command(*words, item.pk, unknown, "--as", "reviewer")
    assert Experience.objects.in_queue().get() == item
    assert not Decision.objects.exists()


@pytest.mark.parametrize("words", [[], [1, "--all"]])
def test_it_takes_either_ids_or_the_queue(words):
    with pytest.raises(CommandError, match="either ids or --all"):
        approve(*words)


@pytest.mark.parametrize("words", [["approve"], ["reject", "--reason", "Wrong"]])
def test_a_viewer_decides_nothing(viewer, words):
    with pytest.raises(CommandError, match="needs the reviewer role"):
        command(*words, draft().pk, "--as", "viewer")


def test_an_empty_queue_is_no_error():
    assert approve("--all") == "Approved nothing.\n"


@pytest.mark.parametrize(
    ("step", "blanks", "reason"),
    [
        ("Type '{size}'", [], "{size} names no blank"),
        ("Type '{size}'", [Blank(name="size", example="12")], "No wording can fill {size}."),
    ],
)
def test_all_names_the_problem_with_a_blank(step, blanks, reason):
    item = draft("Print", plan=[step], blanks=blanks)
    assert f"left     {item.pk}: {reason}" in approve("--all")
    assert not served()


def test_all_leaves_what_needs_a_look_and_says_why(reviewer):
    clean, risky, again, bad = draft("Print"), flagged(), draft("Share"), draft("Share it")
    review.reject(bad, by=reviewer, seen=bad.version, reason="Wrong")
    Experience.objects.filter(pk=again.pk).update(resembles=bad)
    output = approve("--all")
    assert served() == {clean.pk}
    assert f"left     {risky.pk}: It is flagged: {risky.current.flags[0]}" in output
    assert f"left     {again.pk}: It is like experience {bad.pk}, which is rejected." in output
    assert "--flagged" in output

    result = approve("--all", "--flagged", "--json")
    assert served() == {clean.pk, risky.pk, again.pk}
    assert {row["id"] for row in result["warnings"]} == {risky.pk, again.pk}
    assert result["left"] == []


def test_flagged_text_waits_for_a_second_reviewer(configure, admin):
    configure(EXPERIENCE_SECOND_REVIEWER=True)
    item = flagged()
    output = approve(item.pk)
    assert "Approved nothing." in output
    assert f"until a second reviewer approves too: {item.pk}." in output

    with pytest.raises(CommandError, match="approved this already"):
        approve(item.pk)
    result = approve("--all", "--flagged", "--json")
    assert result["approved"] == []
    assert "second reviewer" in result["left"][0]["reason"]
    assert not served()

    assert approve(item.pk, "--json", user="admin")["approved"] == [item.pk]
    assert served() == {item.pk}


def test_a_flagged_change_that_waits_is_not_called_approved(configure, reviewer):
    configure(EXPERIENCE_SECOND_REVIEWER=True)
    item = approved(reviewer)
    review.edit(item, lesson(plan=["Run `rm -rf /data`"]), by=reviewer, seen=item.version)
    result = approve(item.pk, "--json")
    assert (result["approved"], result["awaiting_second_reviewer"]) == ([], [item.pk])


def test_a_blank_that_nothing_fills_is_a_warning():
    item = draft(plan=["Type '{total}' into 'Sum'"], blanks=[Blank(name="total")])
    assert f"warning  {item.pk}: No wording can fill {{total}}." in approve(item.pk)
    assert served() == {item.pk}


def test_a_text_needs_steps_or_tips(reviewer):
    assert approved(reviewer, "Print", plan=[]).live and approved(reviewer, "Save", tips=[]).live
    item = draft()
    with pytest.raises(Refused, match="no steps and no tips"):
        review.approve(item, by=reviewer, seen=item.version, edited=lesson(plan=[], tips=[]))
    assert item.revisions.count() == 1

    nothing = empty()
    assert review.approve(nothing, by=reviewer, seen=nothing.version, edited=lesson("Do it")).live


def test_one_refusal_stops_the_named_but_not_the_queue():
    nothing, good = empty(), draft()
    with pytest.raises(CommandError, match=f"Experience {nothing.pk}: .*no steps.*Nothing was approved"):
        approve(good.pk, nothing.pk)
    assert not served()
    result = approve("--all", "--json")
    assert result["approved"] == [good.pk]
    assert result["left"] == [{"id": nothing.pk, "reason": review.NOTHING_TO_SERVE}]


def test_bulk_approval_goes_on_after_a_refusal(desk):
    nothing, good = empty(), draft()
    shown = [f"{item.pk}:{item.version}" for item in (nothing, good)]
    desk.post("/review/decide/", {"item": shown, "action": "approve"})
    assert served() == {good.pk}
    assert Experience.objects.in_queue().get() == nothing


def test_an_import_keeps_an_empty_text_as_a_draft_and_says_so(tmp_path, viewer):
    path = tmp_path / "library.jsonl"
    rows = [{"request": "Do nothing"}, {"request": "Print", "plan": ["Click 'Print'"]}]
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    with pytest.raises(Refused, match="not a reviewer"):
        transfer.import_experiences([(path, None)], approve_as=viewer)

    output = command("import_experiences", path, "--approve-as", "reviewer")
    left = Experience.objects.in_queue().get()
    assert left.current.request == "Do nothing"
    assert len(served()) == 1
    assert f"draft     {left.pk}: {review.NOTHING_TO_SERVE}" in output
    assert "1 could not be approved" in output
    again = command("import_experiences", path, "--approve-as", "reviewer", "--json")
    assert [row.get("not_approved") for row in again["unchanged"]] == [review.NOTHING_TO_SERVE, None]


def test_reject_records_its_reason_and_needs_one():
    item = draft()
    with pytest.raises(CommandError, match="Give a reason"):
        command("reject", item.pk, "--as", "reviewer", "--reason", " ")
    assert command("reject", item.pk, "--as", "reviewer", "--reason", "步骤不对") == f"Rejected {item.pk}.\n"
    item.refresh_from_db()
    assert (item.state, item.last_reason) == ("rejected", "步骤不对")


def test_rejecting_a_change_says_that_the_approved_text_stays(reviewer):
    item = approved(reviewer)
    words = ["reject", item.pk, "--as", "reviewer", "--reason", "Worse", "--json"]
    with pytest.raises(CommandError, match="Nothing here waits"):
        command(*words)
    review.edit(item, lesson(tips=["Other"]), by=reviewer, seen=item.version)
    assert command(*words) == {"rejected": [item.pk], "still_served": [item.pk]}
    assert served() == {item.pk}


def test_what_an_agent_taught_is_served_once_the_queue_is_approved(configure, agent, embedder):
    configure(RAG_EXPERIENCE=True)
    taught(agent)
    assert agent.retrieve("Freeze the top row") == []
    approve("--all")
    assert agent.retrieve("Freeze the top row")[0]["plan"] == ["Click 'View'", "Click 'Freeze Panes'"]
