import re

import pytest
from django.utils import timezone
from django.utils.html import strip_tags

from experiences.models import Concern, Exposure, Run, TrialRun
from experiences.services import worker
from experiences.services.desk import review, trials
from experiences.services.feedback import outcomes, run_search
from experiences.services.feedback.trial_results import result_of
from experiences.services.operations import overview
from tests.site.helpers import Agent, approved, draft


@pytest.fixture
def item(reviewer):
    waiting = draft()
    return review.approve(waiting, by=reviewer, seen=waiting.version, trial_percent=50)


def drawn(item, is_new, outcome, count, steps=None):
    made = (Run(outcome=outcome, steps=steps, judged_at=timezone.now()) for _ in range(count))
    runs = Run.objects.bulk_create(made)
    TrialRun.objects.bulk_create(TrialRun(trial=item.trial, run=run, has_new_text=is_new) for run in runs)
    return runs


def text_of(response):
    assert response.status_code == 200
    return " ".join(strip_tags(response.text).split())


def check_trials():
    worker.jobs()["check trials"]()
    return list(Concern.objects.open().filter(kind="trial").values_list("facts__answer", flat=True))


def test_sides_count_as_drawn_with_runs_that_have_no_verdict_apart(item, agent):
    [strayed] = drawn(item, True, "failure", 1, steps=9)
    Exposure.objects.create(run=strayed, experience=item, revision=item.live, was_followed=False)
    drawn(item, True, "unknown", 2, steps=100)
    drawn(item, False, "success", 4)
    clicks = [{"action": "click", "control": name} for name in "ABC"]
    agent.post("sessions", request="Freeze it", app="excel", run_id="r", steps=clicks, outcome="success")
    TrialRun.objects.create(trial=item.trial, run=Run.objects.get(name="r"), has_new_text=True)
    result = result_of(item.trial)
    assert (result.new.success.successes, result.new.success.runs, result.new.unjudged) == (1, 2, 2)
    assert (result.new.steps.value, result.old.steps.runs, result.runs) == (6, 0, 8)


def test_the_answer_and_its_concern_follow_corrected_outcomes(item, reviewer, desk):
    assert re.search(r"Too early to tell.* about \d+ more runs", text_of(desk.get(item.get_absolute_url())))
    failed = drawn(item, True, "failure", 10)
    drawn(item, False, "success", 10)
    assert check_trials() == ["worse"]
    item.trial.refresh_from_db()
    assert item.trial.answer == "worse"
    assert "Worse. Runs succeed less often" in text_of(desk.get(item.get_absolute_url()))
    for run in failed:
        outcomes.correct(run, "success", by=reviewer)
    assert check_trials() == []
    assert "look alike so far, and no difference larger than" in text_of(desk.get(item.get_absolute_url()))


def test_a_finished_trial_keeps_its_result_and_an_undo_brings_its_concern_back(item, desk, as_user, viewer):
    drawn(item, True, "success", 12, steps=3)
    drawn(item, False, "failure", 12, steps=8)
    assert check_trials() == ["better"]
    assert 'value="promote"' not in as_user(viewer).get(item.get_absolute_url()).text
    page = desk.post(f"/experiences/{item.pk}/trial/", {"verdict": "promote"}, follow=True)
    assert check_trials() == []
    shown = text_of(desk.get(item.get_absolute_url()))
    assert "better, promoted by reviewer" in shown and "End the trial" not in shown
    desk.post(re.search(r'action="([^"]*undo[^"]*)"', page.text)[1])
    assert check_trials() == ["better"]


def test_a_trial_that_stopped_early_asks_for_no_more_runs(item, reviewer, desk):
    drawn(item, True, "success", 2)
    trials.end(item, by=reviewer, seen=item.version)
    shown = text_of(desk.get(item.get_absolute_url()))
    assert "no answer, ended by reviewer" in shown and "more runs" not in shown


def test_the_control_group_compares_steps(desk, item):
    for arm, steps in (("served", 4), ("control", 7), ("", 50)):
        runs = (Run(arm=arm, shown="recorded", outcome="success", steps=steps + n % 2) for n in range(10))
        Run.objects.bulk_create(runs)
    assert overview.figures()["effect_on_steps"].value == -3
    assert "Effect on steps: −3.0 a run (−3.5 to −2.5)." in text_of(desk.get("/"))


def test_the_list_of_runs_filters_and_corrects_a_run_with_no_session(
    item, agent, desk, embedder, monkeypatch
):
    agent.retrieve("Freeze the top row", run_id="asked")
    agent.post("outcomes", run_id="reported <b>", outcome="failure")
    steps = [{"action": "click", "control": "插入"}]
    Agent("pc-2").post("sessions", request="插入图表", app="excel", run_id="sent", steps=steps)

    def listed(**filters):
        return [run.name for run in desk.get("/runs/", filters).context["page"]]

    assert listed() == listed(trial="x", page="99") == ["sent", "reported <b>", "asked"]
    assert listed(key="pc-2") == listed(session="yes") == listed(q="图表") == ["sent"]
    assert listed(q="FREEZE") == listed(trial=item.trial_id) == ["asked"]
    assert listed(session="no", outcome="failure") == listed(q="repor") == ["reported <b>"]
    assert listed(q="freeze", key="pc-2") == listed(q="%") == []
    assert desk.get("/runs/?session=no").context["facets"]["unknown"] == ("No verdict", 1)
    monkeypatch.setattr(run_search, "LATEST_RUNS", 1)
    assert listed(q="freeze") == [] and "Search the older ones too" in desk.get("/runs/?q=freeze").text
    assert listed(q="freeze", older="yes") == listed(q="asked") == ["asked"]
    assert "<b>" not in desk.get("/runs/").text
    url = f"/runs/{Run.objects.get(outcome='failure').pk}/outcome/"
    assert url in desk.get("/runs/").text
    desk.post(url, {"outcome": "success"})
    assert listed(outcome="success") == ["reported <b>"]


def test_the_trial_of_a_change_shows_what_differs(reviewer, desk):
    item = approved(reviewer)
    edited = item.current.lesson.changed(plan=["Press Alt+W"])
    review.approve(item, by=reviewer, seen=item.version, edited=edited, trial_percent=10)
    shown = text_of(desk.get(item.get_absolute_url()))
    assert "10% of runs get revision 2. The others get the previous text, revision 1." in shown
    assert re.search(r"How the two texts differ.*Freeze Panes.*Too early to tell", shown)
