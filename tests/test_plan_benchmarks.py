"""The plan benchmarks' own scoring, which must not flatter the product."""

from collections import Counter

import pytest

from benchmarks.plans import browser, runs, steps, values
from benchmarks.plans.library import Plan
from benchmarks.plans.steps import Step
from experiences.readers.records import Action
from experiences.summarizing.actions import describe_action


@pytest.mark.parametrize(
    "step",
    [
        Step("click", "Tab #2"),
        Step("type", "Name", "O'Neil (2 times)"),
        Step("type", "", "季度报告"),
        Step("select", "options", "Cote d'Ivoire"),
    ],
)
def test_the_follower_reads_what_the_drafter_writes(step):
    text = describe_action(Action(step.action, step.as_logged()["arguments"], control=step.control))
    assert steps.read([text]) == [step]
    assert steps.read([f"{text} (2 times)"]) == [step, step]


@pytest.mark.parametrize(
    ("start", "end", "is_right", "is_anothers"),
    [
        ("Oslo", "15 km", True, False),
        ("15 km", "Oslo", False, False),
        ("Oslo", "5 km", False, True),
        ("Oslo", "{radius}", False, False),
    ],
)
def test_each_value_must_go_into_its_own_field(start, end, is_right, is_anothers):
    row = {"request": "Find inns within 15 km of Oslo", "values": {"town": "Oslo", "radius": "15 km"}}
    plan = Plan([f"Type '{start}' into 'town'", f"Type '{end}' into 'radius'"])
    verdict = values.judge(plan, row, taught_values={"Oslo", "5 km"})
    assert (verdict[values.RIGHT], verdict[values.ANOTHERS]) == (is_right, is_anothers)


def test_foreign_text_is_in_neither_the_request_nor_the_run():
    typing = [Step("type", "To", text).as_logged() for text in ("Oslo", "12.50")]
    session = {"request": "Drive from Bergen to Oslo", "steps": typing}
    typed = ["BERGEN", "12.50", "{town}", "{town}, Sweden", "{other}", "Paris"]
    plan = Plan([f"Type '{text}' into 'To'" for text in typed], open=["town"])
    assert runs.values_of(session) == ["oslo"]
    assert runs.foreign_texts(plan, session) == ["{town}, sweden", "{other}", "paris"]


def test_runs_that_were_set_aside_do_not_lower_the_decisions_a_task():
    groups = ["a", "a", "a", "b", "c", "c"]
    items = {0: 1, 1: 1, 2: 2, 3: 1, 4: None, 5: None}
    assert runs.decisions_row(groups, items) == ["6", "2", "2", "2", "1.00", "50.0% (1 of 2)"]


def test_each_missed_target_fails_the_check():
    taught, untaught = Counter(solved=90, wrong=5, unsolved=5), Counter(planned=20, wrong=20, unsolved=80)
    assert browser.missed_targets(taught, untaught) == []
    assert len(browser.missed_targets(taught + Counter(wrong=1), untaught + Counter(planned=1))) == 3
