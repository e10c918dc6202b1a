import pytest

from experiences.models import Experience
from experiences.services.desk import folding, review, rivals
from experiences.services.feedback import recall
from experiences.services.intake import erasing
from tests.site.helpers import approved, command, draft, taught

pytestmark = pytest.mark.usefixtures("embedder")


def approve(item, by):
    item.refresh_from_db()
    return review.approve(item, by=by, seen=item.version)


def merge(other, into, by):
    other.refresh_from_db()
    return approve(folding.merge(other, into, by=by, seen=other.version), by)


@pytest.fixture
def merged(agent, reviewer):
    """A draft from machine-1's session, and the approved experience that it was merged into."""
    session = taught(agent, "Turn on dark mode", controls=["Options", "Dark"])
    theirs = Experience.objects.get()
    approved(reviewer, "Print two copies")
    return session, theirs, merge(theirs, approved(reviewer), reviewer)


def test_suspending_by_key_follows_one_merge_after_another(merged, reviewer):
    assert list(recall.matching(key="machine-1")) == [merged[2]]
    last = merge(merged[2], approved(reviewer, "Keep the header in view"), reviewer)
    answer = command("suspend", "--key", "machine-1", "--as", "reviewer", "--reason", "Hacked", "--json")
    assert answer["suspended"] == [last.pk]


def test_it_finds_merged_advice_whose_session_was_erased(merged, admin):
    session, theirs, into = merged
    erasing.erase(session, by=admin)
    assert not Experience.objects.filter(pk=theirs.pk).exists()
    assert list(recall.matching(key="machine-1")) == [into]


def test_after_a_split_it_finds_the_advice_for_as_long_as_that_is_served(merged, reviewer):
    _, theirs, into = merged
    folding.split(theirs, by=reviewer)
    assert list(recall.matching(key="machine-1")) == [into]
    approve(into, reviewer)
    assert list(recall.matching(key="machine-1")) == []


def test_suspending_by_approver_follows_merges_too(reviewer, admin):
    into = merge(approved(reviewer, "Keep the header in view"), approved(admin), admin)
    assert list(recall.matching(approver="reviewer")) == [into]


def test_a_lesson_is_not_recalled_for_the_rival_that_it_replaced(reviewer, admin):
    old, new = approved(reviewer, tips=["Never use the ribbon."]), approved(admin)
    rivals.replace(old, new, by=admin)
    assert list(recall.matching(approver="reviewer")) == []


def test_it_finds_advice_that_only_the_other_runs_of_a_trial_still_get(merged, reviewer):
    _, theirs, into = merged
    folding.split(theirs, by=reviewer)
    into.refresh_from_db()
    review.approve(into, by=reviewer, seen=into.version, trial_percent=50)
    assert list(recall.matching(key="machine-1")) == [into]


def test_one_that_was_suspended_on_trial_can_be_merged(reviewer):
    item = draft("Keep the header in view")
    review.approve(item, by=reviewer, seen=item.version, trial_percent=50)
    review.suspend(item, by=reviewer, reason="Wrong")
    assert "Keep the header in view" in merge(item, approved(reviewer), reviewer).live.lesson.wordings
