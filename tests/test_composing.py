"""What the runs of one task give each other: the plan, tips and wordings."""

from dataclasses import replace

import pytest

from experiences.likeness.choosing import best_way
from experiences.likeness.composing import compose, wordings_from
from experiences.likeness.sketches import Sketch, Way
from experiences.readers.records import Action, StepRecord
from experiences.safety import Masker
from experiences.services.desk.run_values import for_drafting
from tests.summarizing.test_routes import drafted, run, step


def way(episode, count=1):
    return Way(Sketch.of(for_drafting(episode, Masker())), episode_id=1, count=count, trust=1)


def lent(worked, failed, asked="Pay the bill", failed_asked="", count=1):
    plan = way(run(asked, worked), count)
    failure = way(run(failed_asked or asked, failed, "failure"))
    return [each.tip.text for each in compose(plan, [plan, failure]).lent]


@pytest.mark.parametrize(("searches", "steps"), [(1, 2), (2, 4)])
def test_where_most_runs_searched_the_plan_searches(searches, steps):
    lucky = way(run('Star the project "kettle"', "kettle > Star"))
    searching = way(run('Star the project "teapot"', "Search=teapot > Go > teapot > Star"), searches)
    assert len(best_way([lucky, searching]).steps) == steps


@pytest.mark.parametrize(
    ("worked", "failed", "missed"),
    [
        ("Bills > Agree > Pay", "Bills > Pay", "Agree"),
        ("Bills > Agree > Pay", "Bills > A > B > C > D > Pay", "Agree"),
        ("Bills > Agree > Pay", "Bills > A > B > C > D > E > Pay", ""),
        ("Bills > Page 2 > Pay", "Bills > Pay", ""),
        ("Bills > Clear all > Pay", "Bills > Pay", ""),
        ("Bills > View All > Pay", "Bills > Pay", ""),
        ("Bills @Home > View @Bills > Print @Bill", "Bills @Home > Help @Bills", ""),
        ("Bills @Home > View @Bills > Print @Bill", "Bills @Home > View @Bills > Help @Bill", "Print"),
        ("Bills > Details > Pay", "Bills > Details > /go_back > Pay", ""),
        ("Menu @Home > Bills @Menu > Pay @Bills", "Bills @Home > Pay @Bills", ""),
        ("Menu @Home > Bills @Menu > Pay @Bills", "Bills @Home > Help @Bills", "Pay"),
        ("Bills @Home > Agree @Bills > Pay @Terms", "Bills @Home > Pay @Bills", "Agree"),
    ],
)
def test_a_failed_run_gives_a_tip_only_if_it_points_to_one_step(worked, failed, missed):
    told = [tip.partition(". ")[0] for tip in lent(worked, failed)]
    assert told == ([f"Do not leave out this step: Click '{missed}'"] if missed else [])


def test_a_hover_is_never_the_missing_step():
    assert lent([StepRecord([Action("hover", control="Menu")], "app"), step("Pay")], "Pay") == []


def test_a_run_that_was_asked_for_another_way_gives_no_tip():
    assert lent("Bills > Card > Pay", "Bills > Cheque > Pay")
    assert not lent("Bills > Card > Pay", "Bills > Cheque > Pay", failed_asked="Pay the bill by cheque")


@pytest.mark.parametrize("successes", [1, 2])
def test_a_question_needs_two_successes_to_show_a_missing_step(successes):
    tips = lent("Bills > Unpaid > /done 3", "Bills > /done 9", "How much do I owe?", count=successes)
    assert len(tips) == successes - 1


def test_a_refusals_reason_is_not_lent_but_a_judges_is():
    refused = run("Pay the bill", "Bills > /report_infeasible The gas bill is gone.", "failure")
    assert way(refused).sketch.reason == ""
    assert way(replace(refused, outcome_reason="It gave up early.")).sketch.reason == "It gave up early."


@pytest.mark.parametrize(
    ("ours", "theirs", "is_taken"),
    [
        (("Pay the bill", "Bills > Pay"), ("Settle my invoice", "Bills > Pay"), True),
        (("Pay the bill", "Bills > Pay"), ("Settle my invoice", "Menu > Bills > Pay"), True),
        (("Pay by card", "Card > Pay"), ("Pay by cheque", "Cheque > Pay"), False),
        (("Pay the bill", "Pay"), ("Pay the bill by cheque", "Cheque > Pay"), False),
        (("Move it down 1 place", "Down"), ("Move it down 2 places", "Down > Down"), False),
        (("Pay the bill", "Bills > Pay"), ("Click through to pay the bill", "Bills > Pay"), True),
    ],
)
def test_a_wording_is_taken_only_if_the_plan_does_what_it_asks(ours, theirs, is_taken):
    assert bool(wordings_from(drafted(run(*ours)), drafted(run(*theirs)))) == is_taken
