"""A fault in one row is logged, and the worker goes on to the rest. An outage is tried again."""

import pytest
from django.db import OperationalError

from experiences.models import Concern, Experience, Exposure, Library
from experiences.services.desk import origins, other_ways, review, rivals, watching, wordings
from experiences.services.feedback import following, trial_results
from tests.site.helpers import approved, draft, taught

pytestmark = pytest.mark.usefixtures("embedder")


def fail(*args, **kwargs):
    raise RuntimeError("Odd")


def test_the_search_for_rivals_gets_past_one_lesson(reviewer, monkeypatch, caplog):
    odd = approved(reviewer, "Print two copies")
    approved(reviewer, tips=["Always use the ribbon."]), approved(reviewer, tips=["Never use the ribbon."])
    check, error = rivals.check, OperationalError("database is locked")

    def check_unless_odd(experience, neighbours):
        if experience == odd:
            raise error
        check(experience, neighbours)

    monkeypatch.setattr(rivals, "check", check_unless_odd)
    with pytest.raises(OperationalError):
        watching.Search().look_further()
    assert Library.get().looked_to_version == 0
    error = RuntimeError("Odd")
    assert not watching.Search().look_further()
    assert (Concern.objects.open().count(), Library.get().looked_to_version) == (1, Library.get().version)
    assert f"Passed over the rivals of experience {odd.pk}" in caplog.text


@pytest.mark.parametrize("part", [(following, "verdict_on"), (wordings, "suggest"), (other_ways, "check")])
def test_a_run_that_cannot_be_compared_does_not_wait_for_ever(agent, reviewer, monkeypatch, caplog, part):
    item = approved(reviewer)
    monkeypatch.setattr(*part, fail)
    agent.retrieve(item.current.request, run_id="odd")
    taught(agent, "Keep my headings in view", run_id="odd")
    following.catch_up()
    assert Exposure.objects.get().compared_at and "Passed over" in caplog.text


def test_every_trial_is_checked(reviewer, monkeypatch, caplog):
    for item in (draft(), draft("Print two copies")):
        review.approve(item, by=reviewer, seen=item.version, trial_percent=50)
    monkeypatch.setattr(trial_results, "result_of", fail)
    trial_results.check_after_decisions(0)
    assert caplog.text.count("Passed over trial") == 2


def test_a_draft_may_be_erased_while_a_model_writes_for_it():
    with origins.lent_by(Experience(pk=404), []):
        pass
