import pytest

from experiences.models import Suggestion
from experiences.services import worker
from tests.site.helpers import approved, draft

pytestmark = pytest.mark.usefixtures("embedder")


def test_the_library_finds_by_meaning_in_every_state_and_by_words_in_tips(desk, reviewer):
    printing = draft("Print two copies of the document")
    freezing = approved(reviewer, tips=["The AutoSum button may be disabled."])
    worker.drain()
    for query, expected in (("把文档打印两份", [printing]), ("autosum", [freezing]), ("order a pizza", [])):
        assert list(desk.get("/library/", {"q": query, "state": "all"}).context["page"]) == expected


def test_near_misses_give_their_reasons_and_a_wording_counts_only_once_accepted(desk, reviewer, agent):
    asked = "Stop the headings from moving away"
    under = approved(reviewer, "Use panes", "excel")
    approved(reviewer, asked, "word"), draft(asked, "excel")
    worker.drain()
    misses = desk.get("/try/", {"q": asked, "app": "excel"}).context["misses"]
    assert sorted(miss.reason for miss in misses) == ["application", "floor", "unapproved"]
    desk.post("/try/should-find/", {"experience": under.pk, "wording": asked})
    assert agent.retrieve(asked, app="excel") == []
    desk.post(f"/review/wordings/{Suggestion.objects.get().pk}/", {"accept": "yes"})
    assert [found["id"] for found in agent.retrieve(asked, app="excel")] == [under.pk]
