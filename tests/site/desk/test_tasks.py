"""The runs of one task make one lesson."""

from itertools import permutations

import pytest

from experiences.lesson import Tip
from experiences.models import Episode, EpisodeSketch, Experience, Session
from experiences.services.desk import folding, review
from experiences.services.desk.queue import claim_next
from experiences.services.desk.routes import routes_of
from experiences.services.feedback import outcomes, recall
from experiences.services.intake import erasing
from tests.fake_model import FakeModel
from tests.site.helpers import Agent, approved, command, summarise_all, taught

pytestmark = pytest.mark.usefixtures("embedder")

FREEZE = "Freeze the top row"
SHORT = ("View", "Freeze Panes")
LONG = ("Home", "View", "Window", "Freeze Panes")
BY_SEARCH = ("Help", "Tell me", "Lock rows")
WRONG = ("View", "Split")
PARTING = (
    "Do not leave out this step: Click 'Freeze Panes'. "
    "A run that did this in its place failed: Click 'Split'."
)
NOTHING_NEW = {"NoLesson": "nothing_new", "Why": "The lesson says so already."}
MACHINE = {"NoLesson": "machine", "Why": "The licence had run out."}


def clicks(controls):
    return [f"Click '{control}'" for control in controls]


def waiting():
    return Experience.objects.in_queue().get()


def approve(by, **changes):
    item = waiting()
    return review.approve(item, by=by, seen=item.version, edited=item.current.lesson.changed(**changes))


def is_quiet():
    return not Experience.objects.in_queue().exists()


def renamed(agent, name, *extra):
    steps = [
        *({"action": "click", "control": control} for control in (*extra, "Rename")),
        {"action": "type", "control": "Sheet name", "arguments": {"text": name}},
    ]
    request = f'Rename the sheet to "{name}"'
    agent.post("sessions", request=request, app="excel", steps=steps, outcome="success")
    summarise_all()


@pytest.mark.parametrize(
    "order", list(permutations([SHORT, LONG, BY_SEARCH])), ids=lambda o: o[0][0] + o[1][0]
)
def test_the_plan_is_the_shortest_route_in_whatever_order_the_runs_come(order, agent):
    for controls in order:
        taught(agent, controls=controls)
    item = waiting()
    assert (item.current.lesson.plan, item.session_count) == (clicks(SHORT), 3)
    assert item.pk == Experience.objects.earliest("pk").pk


def test_one_lucky_run_in_many_does_not_set_the_plan(agent):
    for _ in range(5):
        taught(agent, controls=LONG)
    taught(agent, controls=["Lock rows"])
    assert waiting().current.lesson.plan == clicks(LONG)


def test_a_route_that_ignores_the_requests_value_is_not_the_shortest(agent, reviewer):
    renamed(agent, "Budget", "Home", "Format")
    taught(agent, 'Rename the sheet to "Sheet9"', ["Format", "Rename"])
    renamed(agent, "Staff list", "Format")
    approve(reviewer)
    (served,) = agent.retrieve('Rename the sheet to "季度 3"')
    assert served["plan"] == [*clicks(["Format", "Rename"]), "Type '季度 3' into 'Sheet name'"]


def test_the_page_counts_the_routes_says_where_they_part_and_takes_another(agent, reviewer, desk):
    for controls in (SHORT, SHORT, SHORT, ("View", "Window", "Freeze Panes"), BY_SEARCH):
        last = taught(agent, controls=controls)
    item = waiting()
    page = desk.get(item.get_absolute_url()).text
    assert '<details id="routes" class="card fold">' in page and "3 of 5 runs went this way" in page
    assert [(row.count, row.parts_at) for row in routes_of(item).worked] == [(3, None), (1, 2), (1, 1)]

    form = {"episode": last.episodes.get().pk, "version": item.version}
    desk.post(f"/experiences/{item.pk}/route/", form), desk.post(f"/experiences/{item.pk}/route/", form)
    taught(agent)

    head = waiting().current
    assert (head.lesson.plan, head.author, head.episode.session) == (clicks(BY_SEARCH), reviewer, last)
    assert (head.lesson.first_step.control_text, head.number) == ("Help", item.current.number + 1)


def test_only_a_successful_run_of_the_task_can_be_taken(agent, desk):
    taught(agent)
    failed, other = taught(agent, controls=WRONG, outcome="failure"), taught(agent, "Print it", ["Print"])
    item = Experience.objects.earliest("pk")
    for session in (failed, other):
        form = {"episode": session.episodes.get().pk, "version": item.version}
        page = desk.post(f"/experiences/{item.pk}/route/", form, follow=True)
        assert "not one of this task&#x27;s successful runs" in page.text


@pytest.mark.parametrize("touch", ["open", "edit"])
def test_a_draft_that_somebody_has_touched_is_left_as_it_is(touch, agent, reviewer):
    taught(agent, controls=LONG)
    item = waiting()
    if touch == "open":
        claim_next(reviewer)
    else:
        item = review.edit(
            item, item.current.lesson.changed(tips=[Tip(text="Mine")]), by=reviewer, seen=item.version
        )
    taught(agent), taught(agent, controls=WRONG, outcome="failure")
    assert (waiting().version, waiting().session_count) == (item.version, 3)


def test_an_approved_lesson_gets_evidence_from_a_longer_route_and_one_proposal_from_a_shorter(
    agent, reviewer
):
    taught(agent, controls=BY_SEARCH)
    item = approve(reviewer, tips=[Tip(text="Mine")])
    taught(agent, controls=LONG)
    assert is_quiet() and item.evidence.count() == 2

    taught(agent)
    proposal = waiting().current.lesson
    assert (waiting(), proposal.plan, proposal.tip_texts) == (item, clicks(SHORT), ["Mine"])
    assert agent.retrieve(FREEZE)[0]["plan"] == clicks(BY_SEARCH)

    review.reject(item, by=reviewer, seen=waiting().version, reason="Not on every machine")
    taught(agent)
    assert is_quiet()


def test_a_plan_that_a_person_corrected_is_never_replaced(agent, reviewer):
    taught(agent, controls=LONG)
    approve(reviewer, plan=["Mine", *clicks(LONG)])
    taught(agent, controls=("Home", "View", "Window", "Split"), outcome="failure")
    approve(reviewer)
    taught(agent)
    assert is_quiet()


def test_a_member_with_other_flagged_actions_says_so_and_confirms_nothing(agent, desk):
    taught(agent, "Close the file", ("File", "Close", "Keep"))
    taught(agent, "Close the file please", ("Close", "Don't Save"))
    item = waiting()
    assert (item.current.lesson.plan, item.session_count) == (clicks(["File", "Close", "Keep"]), 1)
    assert item.current.lesson.wordings == []
    assert "1 run of this task took other flagged actions" in desk.get(item.get_absolute_url()).text


def test_a_run_that_also_sends_something_is_seen_by_a_reviewer(agent, reviewer):
    taught(agent)
    item = approve(reviewer)
    steps = [*({"action": "click", "control": control} for control in SHORT), {"action": "send_summary"}]
    agent.post("sessions", request=FREEZE, app="excel", steps=steps, outcome="success")
    summarise_all()
    assert (waiting().current.lesson.plan[-1], item.evidence.count()) == ("Send summary", 1)


@pytest.mark.parametrize("failure_first", [False, True])
def test_a_failure_gives_a_tip_where_it_parted_linked_to_both_runs(failure_first, agent, desk):
    runs = [{"controls": SHORT}, {"controls": WRONG, "outcome": "failure"}]
    for run in runs[::-1] if failure_first else runs:
        taught(agent, **run)
    item = waiting()
    lesson = item.current.lesson
    assert (lesson.kind, lesson.plan, lesson.tips) == (
        "procedure",
        clicks(SHORT),
        [Tip(text=PARTING, step=2)],
    )
    (source,) = routes_of(item).lent
    assert (source.episode.outcome, source.success.outcome) == ("failure", "success")
    assert (
        f'href="{source.episode.get_absolute_url()}">The run that failed'
        in desk.get(item.get_absolute_url()).text
    )


def test_the_tip_is_in_the_requests_language(agent):
    taught(agent, "冻结首行", ("视图", "冻结窗格"))
    taught(agent, "冻结首行", ("视图", "拆分"), outcome="failure")
    assert waiting().current.lesson.tip_texts == [
        "不要漏掉这一步：点击“冻结窗格”。改用以下操作的运行失败了：点击“拆分”。"
    ]


def test_a_step_that_another_success_did_without_is_no_lesson(agent):
    taught(agent), taught(agent, controls=WRONG, outcome="failure")
    taught(agent, controls=("View", "Split", "Lock rows"))
    assert waiting().current.lesson.tips == []


@pytest.mark.parametrize("is_written_by_hand", [False, True])
def test_a_failure_on_the_approved_route_warns_against_nothing(is_written_by_hand, agent, reviewer):
    item = approved(reviewer) if is_written_by_hand else taught(agent) and approve(reviewer)
    taught(agent, outcome="failure")
    assert is_quiet() and item.evidence.filter(how="failed").count() == 1


def test_a_failure_beside_a_written_lesson_is_a_pitfall_until_a_run_has_succeeded(agent, reviewer):
    item = approved(reviewer, tips=[])
    taught(agent, controls=("Data", "Sort"), outcome="failure")
    review.reject(waiting(), by=reviewer, seen=waiting().version, reason="No use")
    taught(agent), taught(agent, controls=WRONG, outcome="failure")
    assert (waiting(), waiting().current.lesson.tip_texts) == (item, [PARTING])


def test_a_success_proposes_to_turn_an_approved_pitfall_into_a_procedure(agent, reviewer):
    taught(agent, controls=WRONG, outcome="failure")
    item = approve(reviewer)
    taught(agent)
    lesson = waiting().current.lesson
    assert (waiting(), lesson.kind, lesson.plan, lesson.tip_texts) == (
        item,
        "procedure",
        clicks(SHORT),
        [PARTING],
    )


def test_a_tip_that_a_reviewer_deleted_does_not_come_back(agent, reviewer):
    taught(agent), taught(agent, controls=WRONG, outcome="failure")
    approve(reviewer, tips=[])
    taught(agent, controls=("View", "Zoom"), outcome="failure")
    assert is_quiet()


def test_a_lent_tip_is_recalled_by_the_key_that_sent_the_failure(agent, reviewer, admin):
    taught(agent)
    failed = taught(Agent("other"), controls=WRONG, outcome="failure")
    item = approve(reviewer)
    assert erasing.erase(failed, by=admin).staying == [item]
    assert list(recall.matching(key="other")) == [item]


@pytest.mark.parametrize("leaves_by", ["split", "erase"])
def test_a_run_that_leaves_takes_its_route_and_its_tip_along(leaves_by, agent, admin):
    first = taught(agent, controls=LONG)
    others = [taught(agent, "Freeze the top row now"), taught(agent, controls=WRONG, outcome="failure")]
    item = waiting()
    assert (item.current.lesson.plan, item.current.lesson.tip_texts) == (clicks(SHORT), [PARTING])
    for session in others:
        if leaves_by == "split":
            folding.split(item.members.get(head__episode__session=session), by=admin)
        else:
            erasing.erase(session, by=admin)
    item.refresh_from_db()
    lesson = item.current.lesson
    assert (lesson.plan, lesson.tips, lesson.all_wordings) == (clicks(LONG), [], [FREEZE])
    assert (item.current.episode.session, item.session_count) == (first, 1)
    if leaves_by == "erase":
        assert "Split" not in str(list(item.revisions.values_list("content", "route_content")))


def test_runs_that_were_filed_before_sketches_were_kept_still_count(agent):
    taught(agent, controls=LONG), taught(agent, controls=LONG)
    EpisodeSketch.objects.all().delete()
    taught(agent)
    assert [row.count for row in routes_of(waiting()).worked] == [1, 2]


@pytest.mark.parametrize(
    ("steps", "outcome", "reason"),
    [
        ([{"action": "done", "arguments": {"answer": "42"}}], "success", "It only gave an answer"),
        ([{"action": "screenshot"}], "success", "It only looked"),
        (
            [{"action": "click", "control": "Print", "error": "No printer is installed"}],
            "failure",
            "The failure was",
        ),
    ],
)
def test_a_run_with_nothing_to_learn_is_listed_and_can_be_drafted_anyway(steps, outcome, reason, agent, desk):
    agent.post("sessions", request="Do it", app="excel", steps=steps, outcome=outcome, save=True)
    summarise_all()
    episode = Episode.objects.get()
    assert is_quiet() and command("status", "--json")["nothing_to_learn"] == 1
    assert reason in desk.get("/review/skipped/").text
    assert "Draft it anyway" in desk.get(episode.get_absolute_url()).text

    desk.post(f"/review/skipped/{episode.pk}/")
    summarise_all()
    again = desk.post(f"/review/skipped/{episode.pk}/", follow=True)

    assert str(waiting()) == "Do it" and "not set aside any more" in again.text
    assert "No run has been set aside" in desk.get("/review/skipped/").text


def reply(*tips, plan=("Click 'Freeze Panes'",)):
    step = {
        "Observation": "A sheet.",
        "Thought": "Use the View tab.",
        "Function": "click",
        "ControlText": "View",
    }
    return {**step, "Plan": list(plan), "Tips": list(tips)}


def test_the_model_is_paid_only_for_news_and_is_shown_the_tasks_runs(agent, configure):
    with FakeModel(reply("First."), reply("Split does not freeze.")) as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        taught(agent), taught(agent), taught(agent, controls=LONG)
        assert len(model.requests) == 1
        taught(agent, controls=WRONG, outcome="failure"), taught(agent, controls=WRONG, outcome="failure")
    assert len(model.requests) == 2
    assert "Split" in str(model.requests[1]) and "Window" in str(model.requests[1])
    (source,) = routes_of(waiting()).lent
    assert (source.text, waiting().current.origin) == ("Split does not freeze.", "model")


def test_a_model_that_finds_nothing_new_for_an_approved_lesson_is_asked_once(agent, reviewer, configure):
    taught(agent)
    approve(reviewer, tips=[Tip(text="Never use Split.")])
    with FakeModel(NOTHING_NEW) as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        for _ in range(2):
            taught(agent, controls=WRONG, outcome="failure")
    assert is_quiet() and len(model.requests) == 1
    assert "Never use Split." in str(model.requests[0])


def test_a_model_may_blame_the_machine_unless_a_person_asks_for_the_draft(agent, desk, configure):
    with FakeModel(MACHINE, reply("Check the licence.")) as model:
        configure(EXPERIENCE_MODEL="small", OPENAI_BASE_URL=model.base_url)
        episode = taught(agent, controls=WRONG, outcome="failure").episodes.get()
        assert is_quiet() and "The licence had run out." in desk.get("/review/skipped/").text
        desk.post(f"/review/skipped/{episode.pk}/")
        summarise_all()
    assert waiting().current.lesson.tip_texts == ["Check the licence."]
    assert Session.objects.get().episodes.get().skip_reason == ""


LONG_WAY = ("File", "Open", "Recent", "Budget", "Enable", "View")


def test_a_long_failure_with_no_reason_waits_for_a_success_to_compare_with(agent):
    taught(agent, controls=(*LONG_WAY, "Split"), outcome="failure")
    assert is_quiet() and Episode.objects.skipped().get().skip_reason == "unexplained"
    taught(agent, controls=(*LONG_WAY, "Freeze Panes"))
    assert waiting().current.lesson.tip_texts == [PARTING]
    assert not Episode.objects.skipped().exists()


def test_a_long_failure_becomes_a_pitfall_once_it_has_a_reason(agent, reviewer):
    run = taught(agent, controls=(*LONG_WAY, "Split"), outcome="failure").run
    outcomes.correct(run, "failure", by=reviewer, reason="The window was split.")
    summarise_all()
    assert "The window was split." in waiting().current.lesson.tip_texts[0]
