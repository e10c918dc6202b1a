import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from experiences.models import Concern, Episode, Event, Experience, Library, Reach, Revision, Run
from experiences.services import groups, worker
from experiences.services.desk import changes, concerns, drafting, reach, review, rivals, undoing, watching
from experiences.services.feedback import following, outcomes
from experiences.services.operations import needs_a_look
from tests.site.helpers import approved, command, draft, summarise_all, taught

pytestmark = pytest.mark.usefixtures("embedder")

LIST = "/review/look/"
REQUEST = "Freeze the top row"
RIBBON, SHORTCUT = "Always use the ribbon.", "Never use the ribbon."


def listed():
    """What needs a look, once the worker has had its turn."""
    watching.catch_up()
    worker.jobs()["watch library"]()
    return {kind: count for kind, count in needs_a_look.counts().items() if count}


def pair(by):
    return approved(by, tips=[RIBBON]), approved(by, tips=[SHORTCUT])


def answer(desk, given, **more):
    url = f"{LIST}{Concern.objects.open().earliest('pk').pk}/"
    return desk.post(url, {"answer": given, **more}, follow=True).text


def undo(by):
    undoing.undo_last(undoing.last_action(by), by=by)


def change(item, by, **fields):
    item.refresh_from_db()
    return review.approve(item, by=by, seen=item.version, edited=item.current.lesson.changed(**fields))


def limit(item, by, *names):
    item.refresh_from_db()
    reach.change(item, Reach.objects.of(groups.named(names)), by=by, seen=item.version)


def served_tips():
    return [tip for text in Revision.objects.servable().order_by("pk") for tip in text.lesson.tip_texts]


def test_a_pair_is_listed_once_with_both_tips_and_shown_on_both_pages(desk, reviewer):
    first, second = pair(reviewer)
    approved(reviewer, "Unfreeze the top row"), approved(reviewer, app="calc.exe"), draft()

    assert listed() == {"rivals": 1}
    for url in (LIST, first.get_absolute_url(), second.get_absolute_url()):
        page = desk.get(url).text
        assert "Two lessons for one task" in page
        assert f'<mark class="differs">{RIBBON}' in page and f'<mark class="differs">{SHORTCUT}' in page


def test_status_counts_it_apart_with_no_worker_and_approving_all_leaves_it(desk, reviewer):
    draft("Sort the list by its date"), draft("Sort my list by its date")
    command("approve", "--all", "--as", "reviewer")

    status = command("status", "--json")

    assert (status["queue"], status["needs_a_look"]) == (0, 1)
    command("approve", "--all", "--as", "reviewer")
    assert listed() == {"rivals": 1}
    assert "1 thing needs a look" in desk.get("/review/").text


def test_a_draft_knows_its_rival_before_it_is_approved(reviewer):
    old = approved(reviewer)

    assert rivals.rivals_of(draft(tips=[SHORTCUT])) == [old]
    assert rivals.rivals_of(draft("Unfreeze the top row")) == []


def test_replacing_serves_one_taints_nothing_and_is_undone(desk, reviewer):
    old, new = pair(reviewer)
    listed()

    answer(desk, f"keep-only:{new.pk}")

    assert (served_tips(), listed()) == ([SHORTCUT], {})
    assert not Revision.objects.recalled().exists()
    assert f"Replaced by experience {new.pk}" in old.events.latest("pk").detail
    undo(reviewer)
    assert (served_tips(), listed()) == ([RIBBON, SHORTCUT], {"rivals": 1})
    assert not old.live.decisions.standing_merges().exists()


def test_a_kept_pair_returns_only_when_its_advice_changes(desk, reviewer):
    first, _ = pair(reviewer)
    listed()
    answer(desk, "keep")
    undo(reviewer)
    assert listed() == {"rivals": 1}
    answer(desk, "keep")

    change(first, reviewer, wordings=["Keep the header in view"])
    assert listed() == {}
    change(first, reviewer, tips=[{"text": "Use the menu."}])
    assert listed() == {"rivals": 1}


def test_a_pair_follows_its_reaches_and_says_who_would_lose(desk, reviewer):
    first, second = pair(reviewer)
    limit(second, reviewer, "Finance")
    assert listed() == {"rivals": 1}
    assert (
        desk.get(LIST).text.count("If only this one is kept: Agents outside Finance would get neither") == 1
    )

    limit(first, reviewer, "Sales")
    assert listed() == {}
    limit(first, reviewer, "Sales", "Finance")
    assert listed() == {"rivals": 1}
    assert "Agents in Sales would get neither" in desk.get(LIST).text


def test_replacing_by_a_text_on_trial_says_what_the_other_runs_lose(reviewer):
    old, new = approved(reviewer), draft(tips=[SHORTCUT])
    said = ["Runs outside its trial (80%) and pulled stores would get neither."]

    assert rivals.losses(old, new, percent=20) == said
    assert rivals.losses(old, review.approve(new, by=reviewer, seen=new.version, trial_percent=20)) == said


def test_two_people_cannot_replace_each_lesson_by_the_other(desk, reviewer):
    first, second = pair(reviewer)
    listed()
    url = f"{LIST}{Concern.objects.get().pk}/"

    desk.post(url, {"answer": f"keep-only:{first.pk}"})
    late = desk.post(url, {"answer": f"keep-only:{second.pk}"}, follow=True)

    assert "no longer needs a look" in late.text
    assert served_tips() == [RIBBON]


def test_many_lessons_for_one_task_can_be_settled_down_to_one(desk, reviewer, monkeypatch):
    monkeypatch.setattr(rivals, "MOST_RIVALS", 1)
    for number in range(4):
        approved(reviewer, tips=[f"Way {number}"])

    while listed():
        answer(desk, f"keep-only:{Concern.objects.open().earliest('pk').other_id}")

    assert len(served_tips()) == 1


def learned_pitfall(agent, by):
    steps = [{"action": "click", "control": "Open", "error": "The network is not reachable (timeout)"}]
    agent.post("sessions", request="Open the budget", app="excel", outcome="failure", steps=steps, save=True)
    summarise_all()
    drafting.draft_anyway(Episode.objects.skipped().get(), by=by)
    summarise_all()
    item = Experience.objects.get(kind="pitfall")
    return review.approve(item, by=by, seen=item.version)


def test_a_pitfall_is_listed_when_its_task_succeeds_and_can_be_retired(agent, desk, reviewer):
    pitfall = learned_pitfall(agent, reviewer)
    assert listed() == {}

    taught(agent, "Open the budget", ["Open"])

    assert listed() == {"outlived": 1}
    assert "by the very steps that it warns against" in desk.get(pitfall.get_absolute_url()).text
    answer(desk, "retire")
    assert (agent.retrieve("Open the budget"), listed()) == ([], {})
    assert [(item.state, item.kind, item.is_clean) for item in Experience.objects.in_queue()] == [
        ("pending", "procedure", True)
    ]
    assert "leave out" not in Experience.objects.in_queue().get().search_text
    undo(reviewer)
    assert listed() == {"outlived": 1}


def test_a_corrected_outcome_takes_it_back(agent, reviewer):
    learned_pitfall(agent, reviewer)
    session = taught(agent, "Open the budget", ["Open"])
    assert listed() == {"outlived": 1}

    outcomes.correct(session.run, "failure", by=reviewer, reason="It opened last year's.")

    assert listed() == {}


def test_a_kept_pitfall_is_not_raised_by_each_success(agent, desk, reviewer):
    learned_pitfall(agent, reviewer)
    taught(agent, "Open the budget", ["Open"])
    listed()
    answer(desk, "keep")

    after_each = [taught(agent, "Open the budget", ["Open"]) and listed() for _ in range(3)]

    assert after_each == [{}, {}, {"outlived": 1}]


def test_a_written_pitfall_is_listed_by_successes_that_are_filed_elsewhere(agent, desk, reviewer):
    approved(reviewer, kind="pitfall", plan=[], tips=["The command is greyed out."])
    taught(agent, "Unfreeze the top row")
    assert listed() == {}

    taught(agent, REQUEST)

    assert listed() == {"outlived": 1}
    answer(desk, "retire")
    worker.jobs()["order queue"]()
    assert all(item.is_clean for item in Experience.objects.in_queue())


def test_outcomes_with_no_sessions_list_a_pitfall_too(agent, reviewer):
    approved(reviewer, kind="pitfall", plan=[], tips=["The command is greyed out."])
    after_each = []
    for name in "abc":
        agent.retrieve(REQUEST, run_id=name)
        outcomes.correct(Run.objects.get(name=name), "success", by=reviewer, reason="Seen")
        after_each.append(listed())

    assert after_each == [{}, {}, {"outlived": 1}]


def test_what_is_sent_back_stays_served_comes_last_and_is_confirmed_together(desk, reviewer):
    lessons = [approved(reviewer, f"Set the zoom to {10 * n}", plan=[f"Click '{n}'"]) for n in range(1, 23)]
    elsewhere = approved(reviewer, app="calc.exe")

    desk.post("/library/send-back/", {"app": "Excel", "reason": "Excel was <b>updated"})
    elsewhere.alarms.create(revision=elsewhere.live, summary="Made up")

    page = desk.get(LIST).text
    assert page.index("Made up") < page.index("Excel was &lt;b&gt;updated")
    assert desk.get(f"{LIST}?page=2").text.count('value="keep"') == 3
    assert (Revision.objects.servable().count(), Experience.objects.in_queue().count()) == (23, 0)
    assert "Nothing was sent back" in desk.post("/library/send-back/", {"app": "excel"}, follow=True).text
    change(lessons[0], reviewer, plan=["Click 'Zoom'"])
    answer(desk, "keep")
    assert "Confirmed 20 lessons" in answer(desk, "confirm-all", count=22)
    assert Event.objects.filter(verb="looked").count() == 21
    assert needs_a_look.counts()["sent_back"] == 0
    undo(reviewer)
    assert needs_a_look.counts()["sent_back"] == 20


def test_sending_back_is_undone_and_refuses_what_was_not_shown(desk, reviewer):
    approved(reviewer), approved(reviewer, "Sort the list")

    for sent, said in [
        ({"app": "excel", "count": 1}, "your page showed 1"),
        ({"app": "Paint"}, "called “Paint”"),
        ({"app": "excel", "reason": "x" * 301}, "may have 300"),
    ]:
        assert said in desk.post("/library/send-back/", sent, follow=True).text
    assert listed() == {}
    desk.post("/library/send-back/", {"app": "excel", "count": 2})
    assert listed() == {"sent_back": 2}
    undo(reviewer)
    assert listed() == {}


@pytest.mark.parametrize(("given", "first_step"), [("approve", "Click 'Data'"), ("keep", "Click 'View'")])
def test_the_way_that_runs_go_is_approved_or_dropped_in_the_list(agent, desk, reviewer, given, first_step):
    item = approved(reviewer)
    for name in "abc":
        agent.retrieve(REQUEST, run_id=name)
        taught(agent, REQUEST, ["Data", "Layout", "Pin rows"], run_id=name)
    following.catch_up()
    assert "Pin rows" in desk.get(LIST).text

    answer(desk, given)

    item.refresh_from_db()
    assert (item.live.lesson.plan[0], item.has_proposal, listed()) == (first_step, False, {})
    undo(reviewer)
    assert "Approve the new way" in desk.get(LIST).text


@pytest.mark.parametrize(("given", "state"), [("suspend", "suspended"), ("keep", "approved")])
def test_an_alarm_is_answered_in_the_list_and_undone(desk, reviewer, given, state):
    item = approved(reviewer)
    alarm = item.alarms.create(revision=item.live, summary="Made up")

    desk.post(f"{LIST}alarms/{alarm.pk}/", {"answer": given})

    assert (Experience.objects.get().state, listed()) == (state, {})
    undo(reviewer)
    assert listed() == {"alarm": 1}


def test_a_longer_list_takes_no_more_queries_and_a_viewer_gets_no_buttons(as_user, viewer, reviewer):
    def queries_with(*applications):
        for name in applications:
            item, _ = approved(reviewer, app=name), approved(reviewer, app=name, tips=[SHORTCUT])
            concerns.note(Concern.Kind.FAILING_STEP, item, {"step": 2, "failed": 4, "followed": 5})
        listed()
        with CaptureQueriesContext(connection) as queries:
            page = browser.get(LIST).text
        assert "4 of the last 5 runs" in page and 'name="answer"' not in page
        return len(queries)

    browser = as_user(viewer)
    queries_with("a")

    assert queries_with("b") == queries_with("c", "d")


def test_a_bulk_change_is_looked_through_in_batches_that_miss_none(reviewer, monkeypatch):
    ids = [approved(reviewer, request).pk for request in ("Print it", "Zoom in", "Add a sheet")]
    watching.catch_up()
    before = Library.get().looked_to_version
    changes.change_serving(ids, reach=Reach.objects.of(groups.named(["Finance"])))
    batches = []
    monkeypatch.setattr(watching, "look_at", lambda batch: batches.append([each.pk for each in batch]))
    search = watching.Search(at_once=2)

    assert search.look_further()
    # A worker that starts now must not take that version for finished.
    assert Library.get().looked_to_version == before
    assert not search.look_further()
    assert batches == [ids[:2], ids[2:]]
    assert Library.get().looked_to_version == Library.get().version
