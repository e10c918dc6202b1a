import itertools

import pytest

from experiences.lesson import Tip
from experiences.lib.statistics import Rate
from experiences.models import Concern, Experience, Exposure, Revision, Run, Session
from experiences.services.desk import changes, other_ways, review, watching, wordings
from experiences.services.feedback import alarms, following, outcomes, tallies
from experiences.services.intake import erasing
from tests.site.helpers import approved, command, lesson, taught, with_blanks

pytestmark = pytest.mark.usefixtures("embedder")

FREEZE = "Freeze the top row"
OLD, NEW = ("View", "Freeze Panes", "Freeze Top Row"), ("View", "Lock", "Lock Header")
names = (f"run-{number}" for number in itertools.count())


def clicks(controls):
    return [f"Click '{control}'" for control in controls]


def runs(agent, controls, count=1, outcome="success", request=FREEZE, **fields):
    served = Experience.objects.approved().get()
    for run_id in itertools.islice(names, count):
        Run.objects.create(key=agent.key, name=run_id).exposures.create(
            experience=served, revision=served.live
        )
        session = taught(agent, request, controls, outcome, run_id=run_id, **fields)
        following.catch_up()
    return session


def fresh(item):
    return Experience.objects.get(pk=item.pk)


def concern(kind=Concern.Kind.NOT_FOLLOWED):
    return Concern.objects.open().filter(kind=kind).first()


def queue():
    return list(Experience.objects.in_queue())


@pytest.fixture
def item(agent, reviewer):
    taught(agent, FREEZE, OLD)
    item = Experience.objects.get()
    edited = item.current.lesson.changed(tips=[Tip(text="Tell the owner.")])
    return review.approve(item, by=reviewer, seen=item.version, edited=edited)


def test_only_runs_that_followed_it_or_sent_no_session_are_credited(agent, item, desk):
    runs(agent, OLD)
    runs(agent, ("View", "!Freeze Panes"), outcome="failure")
    strayed = runs(agent, NEW, 2)
    agent.retrieve(FREEZE, run_id="silent")
    agent.post("outcomes", run_id="silent", outcome="success")
    assert alarms.success_of(item) == Rate(2, 3)
    page = desk.get(item.get_absolute_url()).text
    assert "Followed in 2 of 4 runs" in page
    assert "1 more run could not be checked" in page
    assert "Went another way" in desk.get(strayed.get_absolute_url()).text


def test_it_is_compared_in_either_order_and_again_when_the_session_goes_on(agent, item):
    taught(agent, FREEZE, NEW, run_id="late")
    agent.retrieve(FREEZE, run_id="late")
    agent.retrieve(FREEZE, run_id="early")
    following.catch_up()
    assert not Exposure.objects.filter(compared_at=None).exists()
    taught(agent, FREEZE, ("Home", "Sum"), "unknown", run_id="early")
    assert list(Exposure.objects.values_list("was_followed", flat=True)) == [False, False]
    taught(agent, FREEZE, ("Home", "Sum", *OLD), run_id="early")
    assert Exposure.objects.get(run__name="early").was_followed is True


def test_a_corrected_outcome_changes_what_is_found(agent, item, reviewer):
    session = runs(agent, ("View", "!Freeze Panes", "Lock", "Lock Header"))
    assert Exposure.objects.get().was_followed is False
    outcomes.correct(session.run, "failure", by=reviewer)
    assert Exposure.objects.values_list("was_followed", "failed_step").get() == (True, 2)


def test_runs_of_an_earlier_release_are_compared_in_batches(agent, item, monkeypatch):
    runs(agent, NEW, 3, save=False)
    Exposure.objects.update(was_followed=None, episode=None, compared_at=None)
    Concern.objects.all().delete()
    monkeypatch.setattr(following, "RUNS_AT_ONCE", 2)
    assert following.compare_next()
    assert Exposure.objects.filter(was_followed=False).count() == 2
    following.catch_up()
    # They were not saved, so nothing of theirs is proposed.
    assert (concern().facts["proposal"], fresh(item).has_proposal) == (None, False)


def test_the_other_way_is_proposed_once_and_outside_the_queue(agent, item, reviewer):
    way = ("Layout", "Lock Header")
    runs(agent, way, 2)
    # It is shorter, so until then it waits in the queue as a better way.
    assert (concern(), queue()) == (None, [item])
    runs(agent, way, 2)
    item = fresh(item)
    assert (item.current.lesson.plan, item.current.lesson.tip_texts) == (clicks(way), ["Tell the owner."])
    assert concern().facts | {"runs": [], "sessions": [], "replaced": None} == {
        "runs": [],
        "sessions": [],
        "followed": 0,
        "compared": 4,
        "agreeing": 4,
        "unsaved": False,
        "draft": None,
        "proposal": item.head_id,
        "replaced": None,
    }
    assert (queue(), item.revisions.count(), alarms.success_of(item)) == ([], 3, Rate(0, 0))
    command("approve", "--all", "--as", reviewer.username)
    assert agent.retrieve(FREEZE)[0]["plan"] == clicks(OLD)
    review.approve(item, by=reviewer, seen=item.version)
    runs(agent, way)
    assert (concern(), queue(), alarms.success_of(item)) == (None, [], Rate(1, 1))


def test_a_way_with_a_draft_of_its_own_is_listed_with_that_draft(agent, item, desk, reviewer):
    runs(agent, ("View", "Delete Panes", "Lock Header"), 3)
    (draft,) = queue()
    assert (concern().facts["draft"], fresh(item).has_proposal) == (draft.pk, False)
    page = desk.get("/review/look/").text
    assert f'href="{draft.get_absolute_url()}">Review the new way' in page
    assert "Delete Panes" in page
    review.approve(draft, by=reviewer, seen=draft.version)
    watching.glance()
    assert [each.kind for each in Concern.objects.open()] == [Concern.Kind.RIVALS]


def test_a_request_that_once_followed_it_counts_when_it_goes_another_way(agent, item):
    request = "Keep the headings in view as I scroll"
    runs(agent, OLD, request=request)
    assert (queue(), [str(each) for each in item.suggestions.all()]) == ([], [request])
    runs(agent, NEW, 3, request=request)
    assert concern().facts["agreeing"] == 3


def test_a_run_in_words_that_were_dismissed_or_are_opposite_keeps_its_draft(agent, item):
    request = "Keep the headings in view as I scroll"
    wordings.suggest(item, [request])
    wordings.dismiss(item.suggestions.get())
    runs(agent, OLD, request=request)
    runs(agent, OLD, request="Unfreeze the top row")
    assert len(queue()) == 2


def test_lists_say_that_runs_went_another_way_and_why_nothing_is_proposed(agent, item, desk):
    desk.post("/library/send-back/", {"app": "excel", "count": 1})
    runs(agent, NEW, 3, save=False)
    tallies.count_all()
    page = desk.get("/review/look/").text
    assert "3 went another way since" in page
    assert "Save one of their sessions" in page
    assert "3 went another way" in desk.get("/library/").text


def test_it_is_taken_back_when_runs_follow_again(agent, item):
    runs(agent, NEW, 3)
    runs(agent, OLD)
    assert concern()
    runs(agent, OLD)
    assert (Concern.objects.count(), fresh(item).has_proposal, queue()) == (0, False, [])


def test_after_it_is_kept_only_later_runs_raise_it_again(agent, item):
    runs(agent, NEW, 3)
    other_ways.withdraw(concern())
    Concern.objects.update(closed_at=Run.objects.latest("pk").judged_at)
    runs(agent, NEW, 2)
    assert (concern(), fresh(item).has_proposal) == (None, False)
    runs(agent, NEW)
    assert (concern().facts["compared"], item.revisions.count()) == (3, 3)


def test_a_persons_waiting_edit_is_never_replaced(agent, item, reviewer):
    edit = item.current.lesson.changed(tips=[Tip(text="Mine.")])
    review.edit(item, edit, by=reviewer, seen=item.version)
    runs(agent, NEW, 3)
    assert (fresh(item).current.lesson, queue(), concern().facts["proposal"]) == (edit, [item], None)


def test_what_a_person_wrote_in_the_plan_is_kept_where_it_still_holds(agent, reviewer):
    plan = ["Open the View tab, right of Review", "Click Freeze Panes", "Make sure that row 1 stays put"]
    item = review.write(lesson(plan=plan), by=reviewer)
    review.approve(item, by=reviewer, seen=item.version)
    runs(agent, NEW, 3)
    proposed = fresh(item).current.lesson
    assert proposed.plan == [plan[0], *clicks(NEW[1:])]
    assert proposed.tip_texts == ["Scroll to the top first.", plan[2]]


def test_runs_that_disagree_or_had_another_task_propose_nothing(agent, item):
    runs(agent, ("Insert", "Chart"), 3, request="Insert a pie chart", save=False)
    for way in (NEW, ("Layout", "Pin", "Row"), ("Home", "Table", "Headers")):
        runs(agent, way)
    assert (concern(), fresh(item).has_proposal) == (None, False)


def test_erasing_its_sessions_takes_the_concern_back(agent, item, admin):
    runs(agent, NEW, 3)
    erasing.erase(Session.objects.latest("pk"), by=admin)
    following.catch_up()
    assert (concern(), fresh(item).has_proposal, alarms.success_of(item)) == (None, False, Rate(0, 0))


def test_a_step_that_keeps_failing(agent, item):
    failing = Concern.Kind.FAILING_STEP
    runs(agent, ("View", "!Freeze Panes"), 2, "failure")
    runs(agent, ("Insert", "Table"), 1, "failure", save=False)
    # They tried the step, so no tip against leaving it out is proposed.
    assert (concern(failing), queue()) == (None, [])
    last = runs(agent, ("View",), 1, "failure")
    facts = concern(failing).facts
    assert (facts["step"], facts["failed"], facts["followed"], facts["runs"][0]) == (2, 3, 3, last.run_id)
    runs(agent, OLD, 3, save=False)
    assert concern(failing) is None


def test_a_request_that_followed_it_and_succeeded_suggests_a_wording(agent, item, configure):
    configure(SAVE_EXPERIENCE="ask")
    runs(agent, OLD, 2, request="Keep the headings in view as I scroll", save=None)
    runs(agent, OLD, request="freeze the top row!", save=None)
    runs(agent, OLD, outcome="failure", request="Pin the titles")
    runs(agent, OLD, request="Hold the first line still", save=False)
    runs(agent, (*OLD, "Insert", "Chart", "Pie"), request="Tidy the sheet for the board", save=None)
    assert [str(each) for each in item.suggestions.all()] == ["Keep the headings in view as I scroll"]


def test_a_wording_has_blanks_for_its_values_and_goes_with_its_session(agent, reviewer, admin):
    item = approved(reviewer, **with_blanks())
    for run_id, request in enumerate(
        ['Replace every "a" with "b"', 'Swap "cat" for "dog" everywhere', 'Swap "x" for "y" everywhere']
    ):
        old, new = request.split('"')[1::2]
        steps = [
            {"action": "type", "control": "Find", "arguments": {"text": old}},
            {"action": "type", "control": "With", "arguments": {"text": new}},
            {"action": "click", "control": "Replace all"},
        ]
        agent.retrieve('Replace every "a" with "b"', run_id=str(run_id))
        body = {"request": request, "app": "notepad", "outcome": "success"}
        agent.post("sessions", **body, steps=steps, run_id=str(run_id))
    following.catch_up()
    assert [str(each) for each in item.suggestions.all()] == ['Swap "{old text}" for "{new text}" everywhere']
    erasing.erase(Session.objects.latest("pk"), by=admin)
    assert not item.suggestions.exists()


def test_a_models_prose_is_compared_through_its_run_until_a_person_changes_it(agent, reviewer):
    episode = taught(agent, FREEZE, OLD).episodes.get()
    item = Experience.objects.get()
    prose = item.current.lesson.changed(plan=["Keep the heading in sight"])
    item = changes.propose(item, prose, changes.Authorship(Revision.Origin.MODEL, episode=episode), seen=None)
    item = review.approve(item, by=reviewer, seen=item.version)
    runs(agent, OLD, save=False)
    review.approve(item, by=reviewer, seen=fresh(item).version, edited=prose.changed(plan=clicks(NEW)))
    runs(agent, OLD, save=False)
    assert list(Exposure.objects.order_by("pk").values_list("was_followed", flat=True)) == [True, False]
