import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from experiences.models import Experience, Screenshot, Session
from experiences.services import configuration
from experiences.services.retrieval import listing
from experiences.views import lists
from tests.site.helpers import approved, draft, import_folder, summarise_all
from tests.ufo_logs import Step, Subtask, write_run

LISTS = [
    "/",
    "/review/",
    "/review/folded/",
    "/review/wordings/",
    "/review/activity/",
    "/library/?state=all",
    "/sessions/",
    "/agents/",
    "/settings/",
    "/try/",
]
MARKUP = "<script>alert(1)</script>"


def test_an_expired_login_does_not_swap_the_page(client):
    assert client.post("/experiences/1/", headers={"HX-Request": "true"}).status_code == 401


@pytest.mark.parametrize("url", LISTS)
def test_lists_work_empty_and_cost_no_more_queries_when_longer(url, desk, reviewer, tmp_path):
    def queries_with(numbers):
        for number in numbers:
            import_folder(write_run(tmp_path / str(number), request=f"Task {number}"))
            approved(reviewer, f"Task {number}")
        summarise_all()
        with CaptureQueriesContext(connection) as queries:
            assert desk.get(url).text.count("<h1") == 1
        return len(queries)

    queries_with([])
    assert queries_with([1, 2]) == queries_with([3, 4, 5])


def test_logged_text_stays_text(desk, tmp_path):
    subtask = Subtask(MARKUP, MARKUP, [Step(control=MARKUP, error=MARKUP), Step(comment=MARKUP)])
    import_folder(write_run(tmp_path / "task", request=MARKUP, subtasks=[subtask]))
    summarise_all()
    for url in [
        *LISTS,
        Session.objects.get().get_absolute_url(),
        Experience.objects.get().get_absolute_url(),
    ]:
        page = desk.get(url)
        assert MARKUP not in page.text
        assert "default-src 'self'" in page["Content-Security-Policy"]


def test_the_library_filters_by_text_application_and_state(desk, reviewer):
    draft("打印会议纪要", "Notepad.exe")
    approved(reviewer, "Freeze a row", tips=["Über alles"])

    def found(**filters):
        return [str(item) for item in desk.get("/library/", {"state": "all"} | filters).context["page"]]

    assert found(q="会议") == found(app="notepad") == found(state="pending") == ["打印会议纪要"]
    assert found(q="über FREEZE") == ["Freeze a row"]
    assert found(q="100%") == []


def test_paging_keeps_the_filter(desk):
    for number in range(51):
        draft(f"Task {number}")
    assert "?q=task&amp;state=all&amp;page=2" in desk.get("/library/?q=task&state=all").text
    assert len(desk.get("/library/", {"q": "task", "state": "all", "page": 2}).context["page"]) == 1


def test_sessions_filter_by_text_and_outcome(desk, tmp_path):
    import_folder(write_run(tmp_path / "a", request="Print it", verdict="no"))
    import_folder(write_run(tmp_path / "b", request="Save it"))
    for filters in ({"q": "print"}, {"outcome": "failure"}, {"show": "waiting", "app": "NOTEPAD.EXE"}):
        assert [s.request for s in desk.get("/sessions/", filters).context["page"]] == ["Print it"]


def test_a_host_only_session_has_a_page(desk, tmp_path):
    import_folder(write_run(tmp_path / "task", subtasks=[Subtask(steps=[])]))
    assert "No steps" in desk.get(Session.objects.get().get_absolute_url()).text


def test_a_screenshot_whose_file_is_gone_is_not_found(desk):
    screenshot = Screenshot.objects.create(digest="ab" * 32, extension="png", width=1, height=1)
    assert desk.get(f"/screenshots/{screenshot.pk}/thumbnail/").status_code == 404


def test_the_api_docs_are_served_from_this_server(desk, agent, client):
    assert not re.search(r'(src|href)="(https?:)?//', desk.get("/api/v1/docs").text)
    assert "/api/v1/retrieve" in agent.http.get("/api/v1/openapi.json").json()["paths"]
    assert client.get("/api/v1/docs").status_code == 302


def test_the_settings_page_ranks_below_the_environment(as_user, admin, configure):
    configure(SAVE_EXPERIENCE="ask", OPENAI_API_KEY="sk-secret")
    form = {"SAVE_EXPERIENCE": "always", "RAG_EXPERIENCE_RETRIEVED_TOPK": 3}
    form = as_user(admin).get("/settings/").context["form"].initial | form
    form = {name: value for name, value in form.items() if isinstance(value, str | int | float)}
    page = as_user(admin).post("/settings/", form, follow=True).text
    config = configuration.current()
    assert (config.SAVE_EXPERIENCE, config.RAG_EXPERIENCE_RETRIEVED_TOPK) == ("ask", 3)
    assert "set by environment" in page
    assert "sk-secret" not in page


def test_a_search_that_is_cut_short_says_so_and_still_finds_an_older_state(desk, reviewer, monkeypatch):
    monkeypatch.setattr(listing, "MOST_MATCHES", 3)
    monkeypatch.setattr(lists, "PAGE_SIZE", 2)
    oldest = approved(reviewer, "Old one", tips=["Mind the zebra"])
    for number in range(4):
        draft(f"Task {number}", tips=["Mind the zebra"])
    assert "Older ones match too" in desk.get("/library/", {"q": "zebra", "state": "all"}).text
    assert list(desk.get("/library/", {"q": "zebra", "state": "approved"}).context["page"]) == [oldest]


def test_the_settings_page_shows_trusted_proxies(as_user, admin, configure):
    configure(EXPERIENCE_TRUSTED_PROXIES="127.0.0.1, 10.0.0.0/8")
    assert "127.0.0.1/32, 10.0.0.0/8" in as_user(admin).get("/settings/").text
