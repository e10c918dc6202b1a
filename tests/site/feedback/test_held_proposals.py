"""The other way is an experience's head without being in the queue. Nothing may take it for approved text."""

import pytest
from django.core.management import CommandError

from experiences.models import Experience
from experiences.services.desk import blank_proposals, review, trials, undoing
from experiences.services.retrieval import library_search
from tests.site.feedback.test_following import FREEZE, NEW, OLD, clicks, concern, fresh, runs
from tests.site.helpers import command, taught

pytestmark = pytest.mark.usefixtures("embedder")


def held(agent, reviewer, **terms):
    taught(agent, FREEZE, OLD)
    item = Experience.objects.get()
    review.approve(item, by=reviewer, seen=item.version, **terms)
    runs(agent, NEW, 3)
    assert fresh(item).has_held_proposal
    return fresh(item)


def test_the_library_shows_and_finds_the_text_that_is_served(agent, reviewer, monkeypatch):
    item = held(agent, reviewer)
    assert library_search.shown_revision(item).lesson.plan == clicks(OLD)
    for words in ('"Freeze Panes"', '"Lock Header"'):
        found = library_search.search(words, state="approved")
        assert (found.ranked, found.near) == ([item.pk], [])
    # Blanks for the whole library would carry it into the queue as a change of blanks.
    monkeypatch.setattr(blank_proposals, "propose", lambda *args, **kwargs: None)
    assert blank_proposals.propose_for_all(by=reviewer) == 0


def test_it_goes_with_the_trial_whose_text_it_would_change(agent, reviewer):
    item = held(agent, reviewer, trial_percent=50)
    ended = trials.end(item, by=reviewer, seen=item.version)
    assert (ended.state, ended.current.lesson.plan) == ("rejected", clicks(OLD))
    undoing.undo_last(undoing.last_action(reviewer), by=reviewer)
    assert concern().facts["proposal"] == fresh(item).head_id == item.head_id


def test_promoting_by_command_does_not_approve_it_unseen(agent, reviewer):
    item = held(agent, reviewer, trial_percent=50)
    with pytest.raises(CommandError, match="would also approve the new plan"):
        command("approve", item.pk, "--no-trial", "--as", reviewer.username)
    assert fresh(item).version == item.version
    command("approve", item.pk, "--as", reviewer.username)
    assert fresh(item).live == item.head
