import html
import re

import pytest

from experiences.lesson import Tip
from experiences.models import Experience, Session
from experiences.search.typed import Typed
from experiences.services import worker
from experiences.services.desk import review
from experiences.services.retrieval import library_search, listing, serving, text_filter
from experiences.templatetags.matches import excerpt
from tests.site.helpers import approved, draft, with_blanks

# A text, and for each search what it marks there. With no marks, the text must not be found.
SEARCHES = {
    "If 'Freeze Panes' is greyed out, don’t press Ctrl+S in the browser.": {
        '"freeze panes is greyed"': ["Freeze Panes' is greyed"],
        "“greyed out don't”": ["greyed out, don’t"],
        "「panes is」 ＣＴＲＬ＋Ｓ": ["Panes' is", "Ctrl+S"],
        "'Freeze Panes' greyed?": ["Freeze Panes", "greyed"],
        '"greyed free': ["Free", "greyed"],
        "row": ["row"],
        '"row"': [],
        '"panes freeze"': [],
        "‘panes freeze’": [],
        "「panes freeze」": [],
        "ctrl+p": [],
        "gre_ed": [],
        "%": [],
        "???": [],
        "(.*)[\\": [],
    },
    "Änderungen an der Straße prüfen": {
        "änderungen": ["Änderungen"],
        "A\u0308NDERUNGEN": ["Änderungen"],
        "STRASSE PRÜFEN": ["Straße prüfen"],
        "„der straße“": ["der Straße"],
    },
    "GROSSE A\u0308nderung der ﬁle": {"große": ["GROSSE"], "änderung": ["A\u0308nderung"], "file": ["ﬁle"]},
    "Создать ОТЧЁТ для МегаФон": {"создать": ["Создать"], "«отчёт для мегафон»": ["ОТЧЁТ для МегаФон"]},
    "Νέος φάκελος, İzmir": {"ΝΈΟΣ": ["Νέος"], "İzmir": ["İzmir"]},
    "在 Ｅｘｃｅｌ２０２４ 中冻结首行，然后保存１００％ ﾃﾞｰﾀ": {
        "excel2024": ["Ｅｘｃｅｌ２０２４"],
        "在excel": ["在 Ｅｘｃｅｌ"],
        "“冻结首行,然后”": ["冻结首行，然后"],
        "保存，冻结？": ["冻结", "保存"],
        "100%": ["１００％"],
        "データ": ["ﾃﾞｰﾀ"],
        "“首行冻结”": [],
    },
}


@pytest.fixture
def no_model(monkeypatch):
    monkeypatch.setattr(serving, "query_vector", lambda text: None)


def marks(page):
    return [html.unescape(words) for words in re.findall('<mark class="match">(.*?)</mark>', page.text)]


def listed(desk, **filters):
    return list(desk.get("/library/", filters).context["page"])


def send(agent, request, run_id="1", **fields):
    steps = [{"action": "click", "control": "View"}]
    agent.post("sessions", request=request, steps=steps, app="excel", run_id=run_id, **fields)


@pytest.mark.parametrize("text", SEARCHES, ids=range(len(SEARCHES)))
@pytest.mark.parametrize("url", ["/library/", "/sessions/"])
def test_phrases_punctuation_and_alphabets(desk, reviewer, agent, no_model, url, text):
    if url == "/library/":
        approved(reviewer, "Task", plan=[], tips=[text])
    else:
        send(agent, text)
    for query, expected in SEARCHES[text].items():
        page = desk.get(url, {"q": query})
        assert (len(page.context["page"]), marks(page)) == (bool(expected), expected), query


def test_the_library_opens_on_what_is_approved_and_counts_as_review_does(desk, reviewer):
    served, changed = approved(reviewer, "Served"), approved(reviewer, "Changed")
    review.edit(changed, changed.current.lesson.changed(request="New"), by=reviewer, seen=changed.version)
    suspended = review.suspend(approved(reviewer, "Suspended"), by=reviewer, reason="Wrong")
    waiting, repeat, merged = draft("Waiting"), draft("Repeat"), draft("Merged")
    Experience.objects.filter(pk=repeat.pk).update(folded_into=waiting, waiting_since=None)
    Experience.objects.filter(pk=merged.pk).update(folded_into=served, waiting_since=None, state="merged")
    tabs = {
        "approved": {served, changed},
        "waiting": set(desk.get("/review/").context["page"]),
        "pending": {waiting},
        "suspended": {suspended},
        "rejected": set(),
        "all": {served, changed, suspended, waiting},
        "folded": {repeat, merged},
        "merged": {merged},
    }
    for state, expected in tabs.items():
        context = desk.get("/library/", {"state": state}).context
        assert (set(context["page"]), context["facets"][state][1]) == (expected, len(expected)), state
    assert set(listed(desk)) == tabs["approved"]
    assert set(listed(desk, state="")) == tabs["all"]
    assert 'name="state" value="approved"' in desk.get("/library/").text


def test_when_only_drafts_match_the_page_links_to_them(desk, no_model):
    assert "The library is empty" in desk.get("/library/").text
    draft("Feed the zebra")
    assert "Nothing is approved" in desk.get("/library/").text
    page = desk.get("/library/", {"q": "zebra"}).text
    assert "Nothing approved matches" in page
    assert '<a href="?q=zebra&amp;state=waiting">1 in review</a>' in page


def test_the_closer_the_words_stand_the_higher_the_row(desk, reviewer, no_model):
    best_first = [
        approved(reviewer, "Add a page break"),
        approved(reviewer, "Print", tips=["Mind the page break."]),
        approved(reviewer, "Break the page"),
        approved(reviewer, "Save", tips=["A break ends a page."]),
        approved(reviewer, "Close", plan=["Open it", "Turn the page", "Break off"]),
    ]
    assert listed(desk, q="page break") == best_first
    assert listed(desk, q='"page break"') == best_first[:2]
    rows = desk.get("/library/", {"q": "page break"}).context["rows"]
    names = [[name for name, _ in row.excerpts] for row in rows]
    assert names == [[], ["Tip"], [], ["Tip"], ["Step 2", "Step 3"]]


def test_a_row_says_which_side_of_a_proposed_change_matched(desk, reviewer, no_model):
    item = approved(reviewer, "Feed the animals", tips=["Mind the zebra"])
    proposal = item.current.lesson.changed(request="Feed the herd", tips=[Tip(text="Mind the okapi")])
    review.edit(item, proposal, by=reviewer, seen=item.version)
    old, new, both = (desk.get("/library/", {"q": word}) for word in ("zebra", "okapi", "mind"))
    assert marks(old) == ["zebra"] and "The approved text matches. The proposed change does not." in old.text
    assert marks(new) == ["okapi"] and "Proposed tip:" in new.text and "Only the proposed change" in new.text
    assert "Feed the animals" in new.text
    assert "zebra" in both.text and not both.context["rows"][0].note
    assert listed(desk, q="zebra okapi") == []


def test_a_match_shows_in_a_blank_and_in_its_example(desk, reviewer, no_model):
    approved(reviewer, **with_blanks())
    in_blank = '<mark class="blank">{<mark class="match">old</mark> text}</mark>'
    assert in_blank in desk.get("/library/", {"q": "old"}).text
    assert marks(desk.get("/library/", {"q": '"room 5"'})) == ["Room 5"]


def test_an_excerpt_is_cut_around_its_match_and_stays_text():
    shown = excerpt("filler " * 100 + "<b>zebra</b>" + " filler" * 100, Typed("zebra"), 80)
    assert shown.startswith("…filler") and shown.endswith("…")
    assert '&lt;b&gt;<mark class="match">zebra</mark>&lt;/b&gt;' in shown


def test_the_nearest_in_meaning_are_listed_as_such_after_any_exact_match(desk, reviewer, embedder):
    freezing = draft("Freeze the header row")
    approved(reviewer, "Send the invoice to Ann", plan=["Click 'Send'"])
    worker.drain()
    assert "1 draft in review</a>" in desk.get("/library/", {"q": "冻结首行"}).text
    assert listed(desk, q="冻结首行", state="waiting") == [freezing]
    review.approve(freezing, by=reviewer, seen=freezing.version)
    page = desk.get("/library/", {"q": "冻结首行"})
    assert list(page.context["page"]) == [freezing] and "No exact match" in page.text
    exact = approved(reviewer, "Print the sheet", tips=["先冻结首行。"])
    page = desk.get("/library/", {"q": "冻结首行"})
    assert list(page.context["page"]) == [exact, freezing] and "Near in meaning" in page.text
    assert listed(desk, q="“冻结首行”") == [exact]


def test_false_candidates_do_not_use_up_the_limit(reviewer, monkeypatch, no_model):
    monkeypatch.setattr(listing, "MOST_MATCHES", 2)
    monkeypatch.setattr(text_filter, "BATCH", 2)
    oldest = draft("Add a page break")
    for number in range(4):
        draft(f"Break page {number}")
    found = library_search.search('"page break"')
    assert (found.ranked, found.is_cut_short) == ([oldest.pk], False)
    assert "waiting" in library_search.search("page", state="approved").undercounted


def test_runs_of_one_request_differ_and_a_long_request_can_be_read(desk, agent):
    request = "Tidy the sheet. " * 30 + "Then feed\nthe zebra."
    send(agent, request, "1"), send(agent, request, "2", outcome="failure")
    Session.objects.filter(outcome="failure").update(name="Nacht-Ü", outcome_reason="It was locked")
    page = desk.get("/sessions/").text
    assert page.count(request) == 2 and "Nacht-Ü" in page and "It was locked" in page
    for session in Session.objects.all():
        assert f"#{session.pk}" in page and f"{session.created_at:%Y-%m-%d %H:%M:%S}" in page
    assert marks(desk.get("/sessions/", {"q": "nacht-ü"})) == ["Nacht-Ü"]
    assert len(desk.get("/sessions/", {"q": '"feed the zebra"'}).context["page"]) == 2
