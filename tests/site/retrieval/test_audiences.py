"""Reach and trials, on every path by which text gets to an agent."""

import random

import numpy as np
import pytest
from django.core.management import CommandError
from django.utils import timezone

from experiences.models import Audience, Exposure, Reach, Retrieval, Revision, Run, TrialRun
from experiences.search.index import SHORTLIST, VectorIndex
from experiences.services import accounts, groups
from experiences.services.desk import changes, reach, review, trials
from experiences.services.operations import doctor, unanswered
from experiences.services.retrieval import approved_index, audiences, runs, serving, ufo_store
from tests.fake_model import FakeModel
from tests.site.helpers import Agent, approved, command, draft, lesson
from tests.site.retrieval.test_plans import WHOLE, halves, use_model  # noqa: F401
from tests.site.retrieval.test_ufo_store import pull, pulled_requests, requests_in

FREEZE, PRINT, PAY = "Freeze the top row", "Print the minutes on both sides", "Post the monthly payroll"


def audience_of(key, run_id):
    return audiences.in_trials(audiences.groups_of(key), audiences.draw(key, run_id))


@pytest.fixture(autouse=True)
def serving_agents(configure, embedder):
    configure(RAG_EXPERIENCE=True)


@pytest.fixture(params=["meaning", "words"])
def either_search(request, monkeypatch):
    if request.param == "words":
        monkeypatch.setattr(approved_index, "model_is_ready", lambda: False)


@pytest.fixture
def any_vectors(monkeypatch):
    """Who gets which records does not depend on UFO's model, which is slow to load."""

    class Flat:
        identity = "flat"

        def embed(self, texts):
            return np.ones((len(texts), ufo_store.DIMENSIONS), np.float32)

    monkeypatch.setattr(ufo_store, "_embedder", Flat)


@pytest.fixture
def finance():
    return join(Agent("finance-1"), "Finance")


def join(agent, *names):
    accounts.change_key(agent.key, groups=names, retrieve_only=False, by=None)
    return agent


def only(*names):
    return Reach.objects.of(groups.named(names))


def release(by, *args, group="", percent=None, **fields):
    item = draft(*args, **fields)
    return review.approve(item, by=by, seen=item.version, reach=only(*group.split()), trial_percent=percent)


def try_change(item, by, percent=50, **fields):
    edited = lesson(**{"request": item.live.request, "tips": ["New tip"]} | fields)
    return review.approve(item, by=by, seen=item.version, edited=edited, trial_percent=percent)


def run_on(item, agent, is_new, name="run"):
    """A run id that is drawn for that side."""
    names = (f"{name} {number}" for number in range(10_000))
    return next(n for n in names if (item.trial_id in audience_of(agent.key, n).trials) == is_new)


def tips(agent, request=FREEZE, **options):
    return [tip for found in agent.retrieve(request, **options) for tip in found["tips"]]


def sides(item):
    return dict(TrialRun.objects.filter(trial__experience=item).values_list("run__name", "has_new_text"))


def test_reach_and_a_keys_groups_hold_from_the_next_request(agent, finance, reviewer, either_search):
    item = release(reviewer, group="Finance", tips=["Ours"])
    assert (tips(finance), tips(agent)) == (["Ours"], [])
    assert (tips(join(finance)), tips(join(agent, "Sales", "Finance"))) == ([], ["Ours"])
    item = reach.change(item, None, by=reviewer, seen=item.version)
    assert tips(finance) == ["Ours"]
    reach.change(item, only("Legal"), by=reviewer, seen=item.version)
    assert tips(finance) == tips(agent) == []


def test_no_answer_shows_that_there_is_hidden_text(agent, reviewer, either_search):
    def answers():
        found = [agent.post(route, request=FREEZE, app="excel").json() for route in ("retrieve", "plan")]
        explained = serving.retrieve(FREEZE, key=agent.key, explain=True)
        count = agent.http.get("/api/v1/status").json()["approved"]
        return [each | {"retrieval_id": 0} for each in found], explained.near_misses, count

    for _ in range(2):
        before = answers()
        release(reviewer, group="Finance")
        release(reviewer, kind="pitfall", percent=99)
        assert answers() == before
        approved(reviewer, PRINT, "WINWORD.EXE")


def test_hidden_near_copies_displace_nothing(agent, finance, reviewer, monkeypatch, either_search):
    monkeypatch.setattr("experiences.services.retrieval.matching.RESCORED", 0)
    allowed = approved(reviewer, "Freeze the first row of the sheet")
    for number in range(6):
        release(reviewer, **{"group": "Finance"} if number % 2 else {"percent": 50})
    assert [found["id"] for found in agent.retrieve(FREEZE, top_k=1)] == [allowed.pk]
    assert [found["id"] for found in finance.retrieve(FREEZE, top_k=1)] != [allowed.pk]


def test_a_draw_is_fixed_per_run_keeps_its_share_and_is_new_for_each_trial(agent, finance, reviewer):
    first, second = (release(reviewer, request, percent=30).trial_id for request in (FREEZE, PRINT))
    drawn = [audiences.draw(agent.key, str(number)) for number in range(1500)]
    on = [{trial.id for trial, is_new in each.items() if is_new} for each in drawn]
    assert sum(first in each for each in on) / 1500 == pytest.approx(0.3, abs=0.07)
    assert on.count({first, second}) / 1500 == pytest.approx(0.09, abs=0.05)
    assert drawn[:50] == [audiences.draw(agent.key, str(number)) for number in range(50)]
    assert drawn[:50] != [audiences.draw(finance.key, str(number)) for number in range(50)]
    assert audience_of(agent.key, "") == Audience()


def test_both_sides_of_a_change_are_recorded_with_the_text_they_got(agent, reviewer, either_search):
    approved(reviewer, PRINT)
    item = try_change(approved(reviewer, tips=["Old tip"]), reviewer)
    new, old = run_on(item, agent, True), run_on(item, agent, False)
    for _ in range(2):
        assert [tips(agent, run_id=name) for name in (new, old, None)] == [
            ["New tip"],
            ["Old tip"],
            ["Old tip"],
        ]
    for is_new in (True, False):
        assert agent.retrieve(PRINT, run_id=run_on(item, agent, is_new, "other task"))
    assert sides(item) == {new: True, old: False}
    assert dict(item.exposures.values_list("run__name", "revision__number")) == {new: 2, old: 1}
    trials.promote(item, by=reviewer, seen=item.version)
    assert tips(agent, run_id=old) == tips(agent) == ["New tip"]


def test_ending_or_suspending_a_trial_holds_at_once(agent, reviewer):
    item = try_change(approved(reviewer, tips=["Old tip"]), reviewer)
    new = run_on(item, agent, True)
    assert tips(agent, run_id=new) == ["New tip"]
    item = trials.end(item, by=reviewer, seen=item.version)
    assert tips(agent, run_id=new) == ["Old tip"]
    item = try_change(item, reviewer)
    names = [run_on(item, agent, is_new) for is_new in (True, False)]
    review.suspend(item, by=reviewer, reason="Wrong")
    assert [tips(agent, run_id=name) for name in names] == [[], []]


def test_the_comparison_of_a_new_lesson_gets_nothing_and_is_no_gap(agent, finance, reviewer, either_search):
    item = release(reviewer, group="Finance", percent=50)
    new, old = run_on(item, finance, True), run_on(item, finance, False)
    assert finance.post("plan", request=FREEZE, run_id=new).json()["steps"]
    assert finance.post("plan", request=FREEZE, run_id=old).json()["reason"] == serving.NOTHING_APPROVED
    assert not Retrieval.objects.gaps()
    for is_new in (True, False):
        assert not agent.retrieve(FREEZE, run_id=run_on(item, agent, is_new, "out of reach"))
    assert sides(item) == {new: True, old: False}
    assert [exposure.run.name for exposure in Exposure.objects.all()] == [new]


def test_a_text_that_would_lose_to_another_enters_no_run_on_either_side(agent, reviewer):
    approved(reviewer)
    item = release(reviewer, "Freeze the first row of the sheet", percent=50, tips=["Another tip"])
    for is_new in (True, False):
        assert len(agent.retrieve(FREEZE, top_k=1, run_id=run_on(item, agent, is_new))) == 1
    assert sides(item) == {}
    for is_new in (True, False):
        agent.retrieve(FREEZE, top_k=2, run_id=run_on(item, agent, is_new))
    assert sorted(sides(item).values()) == [False, True]


def test_a_change_that_loses_a_request_counts_that_request_on_both_sides(agent, reviewer):
    item = try_change(approved(reviewer, tips=["Old tip"]), reviewer, request=PAY)
    new, old = run_on(item, agent, True), run_on(item, agent, False)
    assert (tips(agent, run_id=new), tips(agent, run_id=old)) == ([], ["Old tip"])
    assert sides(item) == {new: True, old: False}


def test_the_control_group_is_in_no_trial(agent, reviewer, configure):
    configure(EXPERIENCE_CONTROL_PERCENT=50)
    item = release(reviewer, percent=50)
    reasons = {
        str(n): agent.post("retrieve", request=FREEZE, run_id=n).json().get("reason") for n in range(24)
    }
    served = set(Run.objects.filter(arm=Run.Arm.SERVED).values_list("name", flat=True))
    assert set(sides(item)) == served == {n for n, why in reasons.items() if why != serving.CONTROL_GROUP}


def test_each_part_of_a_request_has_its_own_reach_and_trial(agent, reviewer):
    approved(reviewer)
    release(reviewer, PAY, group="Finance", plan=["Click 'Post'"])
    item = release(reviewer, PRINT, percent=50, plan=["Click 'Print'"])
    request = f"{FREEZE}, then {PAY.lower()}, and then {PRINT.lower()}"
    new, old = run_on(item, agent, True), run_on(item, agent, False)
    plans = [agent.post("plan", request=request, run_id=name).json() for name in (new, old)]
    assert [(len(plan["steps"]), len(plan["uncovered"])) for plan in plans] == [(3, 1), (2, 2)]
    assert sides(item) == {new: True, old: False}


def test_a_subtask_on_trial_is_planned_only_for_its_side(agent, reviewer, halves):  # noqa: F811
    review.approve(halves[0], by=reviewer, seen=halves[0].version)
    # No search finds this text, so it can come only as the other half's partner.
    text = lesson("Append the sentence", "WINWORD.EXE")
    item = review.approve(halves[1], by=reviewer, seen=halves[1].version, edited=text, trial_percent=50)
    new, old = run_on(item, agent, True), run_on(item, agent, False)
    plans = [
        agent.post("plan", request=WHOLE.format("Q4"), top_k=1, run_id=name).json() for name in (new, old)
    ]
    assert [len(plan["subtasks"]) for plan in plans] == [2, 1]
    assert sides(item) == {new: True, old: False}


def test_a_model_sees_only_the_askers_texts_and_the_key_may_leave_meanwhile(finance, reviewer, configure):
    item = release(reviewer, group="Finance", tips=["Ours"])
    release(reviewer, group="Legal", kind="pitfall", tips=["Theirs"])
    answer = serving.retrieve(FREEZE, key=finance.key, in_parts=True)
    reply = {"Steps": [{"Text": "Click 'View'", "Sources": [item.pk]}]}
    with FakeModel(reply, reply) as model:
        use_model(configure, model)
        assert serving.plan(answer).generated_by == "fake-model"
        join(finance)
        plan = serving.plan(answer)
    assert "Ours" in str(model.requests) and "Theirs" not in str(model.requests)
    assert (plan.steps, plan.note) == ([], serving.WITHDRAWN_MEANWHILE)


def test_a_pulled_store_is_for_the_keys_groups_and_holds_no_trial(
    agent, finance, reviewer, home, any_vectors
):
    item = try_change(approved(reviewer), reviewer, 99, request="Freeze the first row")
    ufo_store.embed_missing()
    etag = pull(agent)["ETag"]
    release(reviewer, PAY, group="Finance")
    release(reviewer, PRINT, percent=99)
    assert pull(agent, etag).status_code == 304
    ufo_store.embed_missing()
    theirs, ours = pull(finance), pull(join(Agent("sales-1"), "Sales"))
    assert (pulled_requests(theirs), pulled_requests(ours)) == ([FREEZE, PAY], [FREEZE])
    assert (ours["ETag"], len(list(home.glob("exports/*.zip")))) == (etag, 2)
    assert pulled_requests(pull(join(finance), theirs["ETag"])) == [FREEZE]
    trials.promote(item, by=reviewer, seen=item.version)
    assert pulled_requests(pull(agent, etag)) == ["Freeze the first row"]
    assert len(list(home.glob("exports/*.zip"))) == 1


def test_a_store_is_checked_again_once_it_is_made(finance, reviewer, monkeypatch, any_vectors):
    release(reviewer, PAY, group="Finance")
    ufo_store.embed_missing()
    make = ufo_store._files
    monkeypatch.setattr(ufo_store, "_files", lambda *args: join(finance) and make(*args))
    assert pulled_requests(pull(finance)) == []


def test_commands_are_for_everyone_unless_a_group_is_named(reviewer, any_vectors):
    def exported():
        return requests_in((ufo_store.saved_path() / "experience.yaml").read_text())

    approved(reviewer)
    item = release(reviewer, PAY, group="财务")
    assert command("search", PAY, "--json")["experiences"] == []
    assert command("search", PAY, "--group", "财务", "--json")["experiences"][0]["id"] == item.pk
    for name, *args in (["search", PAY], ["export_ufo"]):
        with pytest.raises(CommandError, match="no group “Fnance”"):
            command(name, *args, "--group", "Fnance")
    command("export_ufo")
    assert (exported(), doctor._ufo_store()[0]) == ([FREEZE], "ok")
    command("export_ufo", "--group", "财务")
    release(reviewer, PRINT, group="财务")
    ufo_store.embed_missing()
    assert doctor._ufo_store()[0] != "ok"
    ufo_store.refresh_saved()
    assert (exported(), doctor._ufo_store()[0]) == ([FREEZE, PAY, PRINT], "ok")


def test_a_run_from_a_pulled_store_is_traced_to_its_own_groups_copy(finance, reviewer):
    ours, theirs = release(reviewer, group="Finance"), release(reviewer, group="Legal")
    runs.note_inferred(Run.objects.create(key=finance.key), [theirs.live])
    assert Exposure.objects.get().experience == ours


def test_a_gap_is_closed_once_every_group_that_asked_has_an_answer(agent, finance, reviewer):
    began = timezone.now()
    finance.retrieve(PAY)
    release(reviewer, PAY, group="Finance")
    assert unanswered.since(began, 5).gaps == []
    agent.retrieve(PAY)
    assert len(unanswered.since(began, 5).gaps) == 1


def test_the_try_page_asks_as_a_group_and_says_why_a_lesson_was_not_served(desk, reviewer):
    plain = desk.get("/try/").text
    assert 'name="group"' not in plain and 'name="trial"' not in plain
    release(reviewer, group="Finance", percent=20, tips=["Ours"])
    for query, why in [
        ({}, "It is only for Finance, and it is on trial with 20% of runs."),
        ({"trial": "on"}, "It is only for Finance."),
        ({"group": "finance"}, "It is on trial with 20% of runs."),
        ({"group": "typo"}, "There is no group “typo”."),
    ]:
        page = desk.get("/try/", {"q": FREEZE} | query).text
        assert why in page and "Ours" not in page
    for address in ("/try/", "/try/plan/"):
        page = desk.get(address, {"q": FREEZE, "group": "finance", "trial": "on"}).text
        assert "Ours" in page and "Served to others" not in page


def test_whatever_is_decided_each_audience_gets_all_of_its_own_and_nothing_else(reviewer, configure):
    configure(EXPERIENCE_RELEVANCE="off", RAG_EXPERIENCE_RETRIEVED_TOPK=20)
    chance, names = random.Random(18), ["Finance", "Legal"]
    agents = [Agent("one"), Agent("two")]
    items = [approved(reviewer, request, tips=[request]) for request in (FREEZE, PRINT, PAY)]

    def some_groups():
        return chance.sample(names, chance.randint(0, 2))

    for turn in range(40):
        item, agent, move = chance.choice(items), chance.choice(agents), chance.random()
        item.refresh_from_db()
        if move < 0.15:
            join(agent, *some_groups())
        elif move < 0.25 and item.served_id:
            review.suspend(item, by=reviewer, reason="Wrong")
        elif move < 0.45 and item.served_id and item.trial:
            chance.choice([trials.promote, trials.end])(item, by=reviewer, seen=item.version)
        elif move < 0.6 and item.served_id:
            reach.change_many([(item.pk, item.version)], only(*some_groups()), by=reviewer)
        else:
            text = lesson(item.current.request, tips=[f"Tip {turn}"])
            item = changes.propose(item, text, changes.Authorship(Revision.Origin.BUILTIN), seen=item.version)
            if move > 0.7:
                review.approve(
                    item, by=reviewer, seen=item.version, trial_percent=chance.choice([None, 50, 50])
                )
        for run_id in ("", f"run {turn % 3}"):
            allowed = Revision.objects.servable(audience_of(agent.key, run_id))
            expected = {tip for revision in allowed for tip in revision.lesson.tip_texts}
            assert set(tips(agent, run_id=run_id)) == expected, (turn, run_id)


def test_a_large_index_leaves_hidden_texts_out_before_its_shortlist():
    query, other = np.eye(16, dtype=np.float32)[:2]
    index, copies = VectorIndex(), np.arange(1, SHORTLIST + 500)
    index.add([(0, other, ["excel"]), *((pk, query, ["excel"]) for pk in copies.tolist())])
    for app in ("", "excel"):
        for only_this in ({"without": copies}, {"among": np.array([0])}):
            assert [pk for pk, *_ in index.neighbours(query, 5, app, **only_this)] == [0]
