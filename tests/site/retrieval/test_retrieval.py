import threading

import pytest
from django.db import connection

from experiences.models import Experience, Retrieval, Revision
from experiences.search import runtimes
from experiences.services.desk import review
from experiences.services.retrieval import approved_index, serving, vectors
from tests.fake_model import FakeModel
from tests.site.helpers import approved, command, draft, lesson

pytestmark = pytest.mark.usefixtures("embedder")

FREEZE = "Freeze the top row"


def ids(experiences):
    return [experience["id"] for experience in experiences]


def test_an_empty_library_answers_with_an_empty_list(agent):
    draft()
    answer = agent.post("retrieve", request=FREEZE).json()
    assert answer["experiences"] == []
    assert "approved" in answer["reason"]


def test_the_nearest_comes_first_in_the_documented_shape(agent, reviewer):
    approved(reviewer, "Send an e-mail with an attachment", "OUTLOOK.EXE")
    item = approved(reviewer)
    answer = agent.post("retrieve", request="freeze the first row of the sheet", run_id="r1").json()
    best = answer["experiences"][0]
    assert set(answer) == {"retrieval_id", "experiences"}
    assert best | {"score": 0, "example": 0} == {
        "id": item.pk,
        "revision": 1,
        "kind": "procedure",
        "score": 0,
        "values": {},
        "open": [],
        "request": FREEZE,
        "app_list": ["EXCEL.EXE"],
        "example": 0,
        "plan": ["Click 'View'", "Click 'Freeze Panes'"],
        "tips": ["Scroll to the top first."],
        "url": f"http://testserver/experiences/{item.pk}/",
    }
    assert (
        " ".join(best["example"])
        == "Observation Thought ControlLabel ControlText Function Args Status Plan Comment"
    )
    retrieval = Retrieval.objects.get(pk=answer["retrieval_id"])
    assert (retrieval.run.name, retrieval.served.first().revision) == ("r1", item.live)


def test_a_chinese_request_finds_an_english_experience(agent, reviewer):
    approved(reviewer, "Send an e-mail with an attachment")
    item = approved(reviewer, "Print two copies of the document")
    assert agent.retrieve("把文档打印两份")[0]["id"] == item.pk


def test_only_the_approved_text_is_ever_served(agent, reviewer):
    item = approved(reviewer, tips=["old"])
    item = review.edit(item, lesson(tips=["new"]), by=reviewer, seen=item.version)
    assert [e["tips"] for e in agent.retrieve(FREEZE)] == [["old"]]
    item = review.approve(item, by=reviewer, seen=item.version)
    assert [e["tips"] for e in agent.retrieve(FREEZE)] == [["new"]]
    item = review.suspend(item, by=reviewer, reason="Harmful")
    assert agent.retrieve(FREEZE) == []
    review.approve(item, by=reviewer, seen=item.version)
    assert ids(agent.retrieve(FREEZE)) == [item.pk]


def test_a_stale_index_never_leaks(agent, reviewer):
    approved(reviewer)
    assert agent.retrieve(FREEZE)
    Experience.objects.update(state="suspended")  # Without raising the library's version.
    assert agent.retrieve(FREEZE) == []


def test_the_application_filter_comes_before_the_nearest(agent, reviewer):
    for number in range(25):
        approved(reviewer, f"Freeze the top {number} rows", "calc")
    item = approved(reviewer, "Freeze the header row", "EXCEL.EXE")
    for spelling in ("excel", "Excel.exe", " EXCEL.EXE "):
        assert ids(agent.retrieve("Freeze the top 3 rows", app=spelling)) == [item.pk]
    assert "word" in agent.post("retrieve", request=FREEZE, app="word").json()["reason"]


def test_the_setting_is_the_most_an_agent_gets(agent, reviewer, configure):
    for request in ("Freeze the top row", "Freeze the top row and first column", "Freeze the top two rows"):
        approved(reviewer, request, plan=[request])
    configure(RAG_EXPERIENCE_RETRIEVED_TOPK=2)
    assert [len(agent.retrieve(FREEZE, top_k=k)) for k in (None, 1, 3)] == [2, 1, 2]


def test_switched_off_agents_are_told_why_and_people_still_search(agent, reviewer, desk, configure):
    item = approved(reviewer)
    configure(RAG_EXPERIENCE=False)
    for route, field in (("retrieve", "experiences"), ("plan", "steps")):
        answer = agent.post(route, request=FREEZE).json()
        assert answer[field] == []
        assert "RAG_EXPERIENCE" in answer["reason"]
    assert ids(command("search", FREEZE, "--json")["experiences"]) == [item.pk]
    assert item.get_absolute_url() in desk.get("/try/", {"q": FREEZE}).text
    assert Retrieval.objects.count() == 2


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ({}, "request"),
        ({"request": " "}, "empty"),
        ({"request": "x" * 10_001}, "10,000"),
        ({"request": "x", "top_k": 0}, "top_k"),
    ],
)
def test_a_bad_query_names_its_cause(agent, body, cause):
    response = agent.post("retrieve", **body)
    assert response.status_code == 422
    assert cause in response.json()["detail"]


def test_without_a_model_the_plan_is_the_best_procedure(agent, reviewer):
    approved(reviewer, FREEZE, kind="pitfall", plan=["Click 'Split'"], tips=["Split does not freeze."])
    item = approved(reviewer, "Freeze the first row")
    plan = agent.post("plan", request=FREEZE).json()
    assert plan["steps"] == [
        {"text": text, "sources": [item.pk], "application": "EXCEL.EXE"} for text in item.live.lesson.plan
    ]
    assert plan["generated_by"] == "built-in"
    assert any("Split does not freeze." in tip for tip in plan["tips"])
    pitfall = agent.retrieve(FREEZE)[1]
    assert (pitfall["plan"], pitfall["example"]["Function"]) == ([], "")
    assert pitfall["tips"] == ["Split does not freeze."]


def test_a_models_step_without_a_source_is_marked(desk, reviewer, configure):
    item = approved(reviewer)
    steps = [{"text": "Open View", "sources": [item.pk]}, {"text": "Guess", "sources": [999]}]
    with FakeModel({"steps": steps, "tips": []}) as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        page = desk.get("/try/plan/", {"q": FREEZE}).text
    assert page.count("No source") == page.count(item.get_absolute_url()) == 1


def test_sync_index_says_what_it_added_and_removed(reviewer):
    kept, withdrawn = approved(reviewer), approved(reviewer, "Other")
    assert command("sync_index").startswith("Added 2, removed 0.")
    review.suspend(withdrawn, by=reviewer, reason="Wrong")
    review.approve(kept, by=reviewer, seen=kept.version, edited=lesson("Reworded"))
    assert command("sync_index").startswith("Added 1, removed 2.")
    assert command("sync_index").startswith("Added 0, removed 0.")
    assert command("status", "--json")["indexed"] == 1


@pytest.mark.usefixtures("faiss")
@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:400] + b"x" + data[401:]])
def test_a_damaged_index_is_rebuilt_without_embedding_again(agent, reviewer, embedder, monkeypatch, damage):
    item = approved(reviewer)
    approved_index.sync_index()
    approved_index.index_file().write_bytes(damage(approved_index.index_file().read_bytes()))
    assert ids(agent.retrieve(FREEZE)) == [item.pk]
    monkeypatch.setattr(embedder, "embed", None)
    assert approved_index.sync_index().added == 1


def test_nothing_fits_is_an_answer_unless_the_floor_is_off(agent, reviewer, configure):
    item = approved(reviewer)
    answer = agent.post("retrieve", request="Order a pizza").json()
    assert (answer["experiences"], answer["reason"]) == ([], "No approved experience fits this request.")
    configure(EXPERIENCE_RELEVANCE="off")
    assert ids(agent.retrieve("Order a pizza")) == [item.pk]


def test_a_repeated_request_is_recorded_and_sees_a_new_approval(agent, reviewer):
    approved(reviewer, "Order a pizza")
    assert agent.retrieve(FREEZE) == agent.retrieve(FREEZE) == []
    item = approved(reviewer)
    assert ids(agent.retrieve(FREEZE)) == [item.pk]
    assert Retrieval.objects.count() == 3


def test_a_pitfall_never_pushes_out_the_procedure(agent, reviewer):
    item = approved(reviewer, "Freeze the first row")
    warning = approved(reviewer, FREEZE, kind="pitfall")
    assert ids(agent.retrieve(FREEZE, top_k=1)) == [item.pk]
    assert ids(agent.retrieve(FREEZE)) == [item.pk, warning.pk]


def test_an_explanation_says_why_each_was_served_or_not(reviewer):
    copy = approved(reviewer, "Freeze the top row, please")
    item = approved(reviewer)
    lesser = approved(reviewer, "Freeze the first row", plan=["Press Alt, W, F, R"])
    elsewhere = approved(reviewer, app="calc")
    unrelated = approved(reviewer, "Order a pizza")
    answer = serving.retrieve(FREEZE, app="excel", top_k=1, explain=True)
    [match] = answer.matches
    assert (match.revision, match.wording, match.shared_words) == (
        item.live,
        FREEZE,
        ["Freeze", "top", "row"],
    )
    assert (match.meaning, match.words) == pytest.approx((1, 1), abs=0.05)
    assert {miss.revision: miss.reason for miss in answer.near_misses} == {
        copy.live: "copy",
        lesser.live: "top_k",
        elsewhere.live: "application",
        unrelated.live: "floor",
    }


def test_the_closest_wording_is_named_across_languages(reviewer):
    approved(reviewer, "Make a hard copy", wordings=["Print two copies of the document"])
    [match] = serving.retrieve("把文档打印两份", explain=True).matches
    assert match.wording == "Print two copies of the document"


def test_drafts_are_scored_as_they_would_be_once_approved(reviewer):
    scored = serving.score("Freeze the first row", {7: lesson("Order a pizza"), 8: lesson()})
    assert [(s.id, s.fits) for s in scored] == [(8, True), (7, False)]
    approved(reviewer)
    assert serving.retrieve("Freeze the first row").matches[0].score == pytest.approx(
        scored[0].score, abs=1e-4
    )


def test_without_the_model_requests_are_matched_by_words(agent, reviewer, configure, monkeypatch):
    def load(name):
        raise runtimes.NoModel("No route.")

    monkeypatch.setattr(runtimes, "load", load)
    configure(EXPERIENCE_EMBEDDING_MODEL="nobody/nothing")
    item, chinese = approved(reviewer), approved(reviewer, "用数据透视表汇总销售额", "表格")
    draft("Freeze the top row now")
    assert ids(agent.retrieve("freeze top rows", app="excel")) == [item.pk]
    assert ids(agent.retrieve("做一个数据透视表汇总", app="表格")) == [chinese.pk]
    assert (
        agent.retrieve("Sort the rows") == agent.retrieve("123") == agent.retrieve(FREEZE, app="表格") == []
    )
    assert serving.retrieve(FREEZE).by_words_only
    assert serving.score(FREEZE, {1: lesson()})[0].fits
    assert "No route." in vectors.search_embedder().problem


@pytest.mark.django_db(transaction=True)
def test_a_server_answers_while_a_changed_model_embeds_everything(reviewer, embedder, configure, monkeypatch):
    item = approved(reviewer, "Print two copies of the document")
    approved(reviewer)
    approved_index.sync_index()
    started, may_finish = threading.Event(), threading.Event()

    class Slow:
        def embed(self, texts):
            if FREEZE in texts:
                started.set()
                may_finish.wait(30)
            return embedder.embed(texts)[:, ::-1].copy()

    monkeypatch.setattr(runtimes, "load", lambda name: Slow())
    monkeypatch.setattr(runtimes, "needs_download", lambda name: False)
    monkeypatch.setattr(approved_index, "_is_server", True)
    monkeypatch.setattr(approved_index, "MOST_IN_A_REQUEST", 1)
    configure(EXPERIENCE_EMBEDDING_MODEL="somebody/other")
    assert approved_index.indexed_count() == 0
    others = set(threading.enumerate())

    answer = serving.retrieve("Print three copies")
    assert (answer.by_words_only, answer.matches[0].revision) == (True, item.live)
    assert started.wait(30)
    assert approved_index.progress() == (0, 2)

    may_finish.set()
    for thread in set(threading.enumerate()) - others:
        thread.join(30)
    answer = serving.retrieve("把文档打印两份")
    assert (answer.by_words_only, answer.matches[0].revision) == (False, item.live)
    assert (approved_index.progress(), approved_index.indexed_count()) == (None, 2)


@pytest.mark.usefixtures("faiss")
def test_an_approval_does_not_rewrite_the_index(reviewer):
    approved(reviewer)
    approved_index.sync_index()
    before = approved_index.index_file().read_bytes()
    approved(reviewer, "Other")
    assert approved_index.sync_index().added == 1
    assert (approved_index.index_file().read_bytes(), approved_index.indexed_count()) == (before, 2)


def test_checking_a_few_hits_does_not_walk_through_the_library():
    if connection.vendor != "sqlite":
        pytest.skip("This reads SQLite's query plan.")
    plan = approved_index.servable_among(Revision.objects.filter(pk__in=range(30))).explain()
    assert "state=" not in plan
    assert "SCAN" not in plan
