"""Runs that teach nothing, and what a run that did not finish may say."""

import pytest

from experiences.readers.records import Action, StepRecord
from experiences.summarizing import draft_builtin
from experiences.summarizing.episodes import is_cut_off, verdict_reason
from experiences.summarizing.worth import Nothing, nothing_to_learn
from tests.summarizing.episodes import TRACEBACK, click, episode_of

DONE = Action("done", {"answer": "All saved"})


def test_a_run_that_was_cut_off_is_never_a_finished_one():
    last = StepRecord([click("File")], status="CONTINUE")
    killed = episode_of(last, outcome="unknown")
    lesson = draft_builtin(killed)
    assert nothing_to_learn(killed) == Nothing("cut_off")
    assert (lesson.kind, lesson.first_step.status) == ("pitfall", "CONTINUE")
    assert lesson.tip_texts == [
        "A run was cut off after these steps: Click 'File'. It is not known whether they finish the task."
    ]
    judged = episode_of(last, outcome_source="checker")
    assert (is_cut_off(judged), nothing_to_learn(judged)) == (False, None)
    assert draft_builtin(judged).kind == "procedure"


@pytest.mark.parametrize(
    "text",
    [
        "No printer is installed.",
        "The network is not reachable (timeout)",
        "Page.goto: net::ERR_CONNECTION_TIMED_OUT",
        "RateLimitError: try again later",
        "The disk is full.",
        "The browser crashed.",
        "这台电脑没有安装打印机。",
        "网络连接超时",
        "磁盘空间不足",
    ],
)
def test_a_failure_that_was_the_machines_teaches_nothing(text):
    by_error = episode_of(click("File"), click("Print", error=text), outcome="failure")
    by_verdict = episode_of(click("Print"), outcome="failure", outcome_source="model", outcome_reason=text)
    assert nothing_to_learn(by_error) == nothing_to_learn(by_verdict) == Nothing("machine", text)


def test_a_crash_of_the_agent_is_the_machines():
    crashed = episode_of(click("File"), StepRecord(status="ERROR", error=TRACEBACK), outcome="failure")
    assert nothing_to_learn(crashed).reason == "machine"


@pytest.mark.parametrize(
    "episode",
    [
        episode_of(click("Save", error="TimeoutError: Timeout 500ms exceeded."), outcome="failure"),
        episode_of(click("A"), outcome="failure", outcome_reason="It opened the network settings instead."),
        episode_of(click("A"), outcome="failure", outcome_reason="No printer was selected."),
        episode_of(
            click("A"), request="The disk is full", outcome="failure", outcome_reason="The disk is full."
        ),
        episode_of(click("A", error="Connection reset"), click("A"), click("B"), outcome="failure"),
        episode_of(Action("send_summary", {"to": "team"})),
        episode_of(Action("bash", {"command": "wc -l notes.txt"})),
        episode_of(Action("scroll", {"direction": "down"}), request="Scroll to the end"),
        episode_of(StepRecord(status="FAIL", comment="The sheet is protected."), outcome="failure"),
    ],
)
def test_these_runs_do_teach(episode):
    assert nothing_to_learn(episode) is None


@pytest.mark.parametrize("outcome", ["success", "failure", "unknown"])
def test_a_lone_glance_or_answer_teaches_nothing(outcome):
    glance = episode_of(Action("screenshot"), DONE, outcome=outcome)
    assert nothing_to_learn(glance) == Nothing("glance", "Take a screenshot")
    for answer in (DONE, Action("summary", {"text": "It is 12."})):
        assert nothing_to_learn(episode_of(answer, outcome=outcome)) == Nothing("answer")


@pytest.mark.parametrize(
    "last",
    [
        StepRecord(status="FAIL", thought="It cannot edit sound."),
        StepRecord([Action("report_infeasible", {"reason": "It cannot edit sound."})]),
    ],
)
def test_a_right_refusal_is_a_lesson_that_the_task_cannot_be_done(last):
    episode = episode_of(click("File"), click("Export"), last, outcome_source="checker")
    lesson = draft_builtin(episode)
    assert (nothing_to_learn(episode), lesson.kind, lesson.plan) == (None, "pitfall", [])
    (tip,) = lesson.tip_texts
    assert "cannot be done" in tip
    assert "It cannot edit sound." in tip


def test_the_reason_is_the_verdicts_before_the_agents():
    gave_up = StepRecord([click("Save")], status="FAIL", comment="I could not.")
    assert (
        verdict_reason(episode_of(gave_up, outcome="failure", outcome_reason="It is locked."))
        == "It is locked."
    )
    assert verdict_reason(episode_of(gave_up, outcome="failure")) == "I could not."


@pytest.mark.parametrize("reason", ["", "All saved"])
def test_a_pitfall_without_a_reason_forbids_nothing_and_repeats_no_claim(reason):
    claim = StepRecord([DONE], status="FINISH", comment="All saved")
    lesson = draft_builtin(episode_of(click("Save"), claim, outcome="failure", outcome_reason=reason))
    assert "All saved" not in lesson.model_dump_json()
    assert lesson.tip_texts == [
        "A run that took these steps failed, and its log does not show why: Click 'Save'. "
        "The steps may be right, so check the result against the whole request before you finish."
    ]
