import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from django.core.management import CommandError

from experiences.lib.statistics import Rate
from experiences.models import AgentKey, Alarm, Experience, Exposure, Library, Run, Session
from experiences.services import worker
from experiences.services.desk import review
from experiences.services.feedback import alarms, outcomes, recall
from experiences.services.operations import overview
from experiences.ufo.records import to_record
from tests.site.helpers import (
    Agent,
    approved,
    command,
    form_data,
    import_folder,
    lesson,
    summarise_all,
    taught,
)
from tests.ufo_logs import Step, Subtask, write_run

pytestmark = pytest.mark.usefixtures("embedder")

FREEZE = "Freeze the top row"


def run(agent, run_id, outcome, request=FREEZE):
    found = agent.retrieve(request, app="excel", run_id=run_id)
    agent.post("outcomes", run_id=run_id, outcome=outcome)
    return found


def test_a_run_counts_once_in_either_order_and_peoples_searches_never(agent, reviewer, desk):
    item = approved(reviewer)
    agent.post("outcomes", run_id="early", outcome="failure")
    for run_id in ("early", "late", "late", "open"):
        agent.retrieve(FREEZE, run_id=run_id)
    session = taught(agent, run_id="late")
    desk.get("/try/", {"q": FREEZE})
    assert (alarms.success_of(item), item.exposures.count()) == (Rate(1, 2), 3)
    assert "too few runs to tell" in desk.get(item.get_absolute_url()).text
    assert desk.get(session.get_absolute_url()).context["exposures"][0].experience == item


@pytest.mark.parametrize("report_first", [True, False])
def test_a_report_and_a_session_end_the_same_in_either_order(agent, report_first):
    arrivals = [
        lambda: agent.post("outcomes", run_id="r", outcome="failure"),
        lambda: taught(agent, run_id="r"),
    ]
    for arrive in arrivals if report_first else reversed(arrivals):
        arrive()
    steps = [{"action": "click", "control": control, "error": ""} for control in ("View", "Freeze Panes")]
    again = agent.post("sessions", request=FREEZE, app="excel", steps=steps, outcome="success", run_id="r")
    summarise_all()
    assert again.json()["unchanged"]
    assert (Run.objects.get().outcome, Session.objects.get().outcome) == ("failure", "failure")
    assert Experience.objects.in_queue().get().current.kind == "pitfall"


def test_a_correction_moves_evidence_drafts_and_figures_and_outranks_the_agent(agent, reviewer, desk):
    item = approved(reviewer)
    session = taught(agent, run_id="r")
    assert (item.evidence.count(), Experience.objects.in_queue().count()) == (1, 0)
    desk.post(f"/runs/{session.run_id}/outcome/", {"outcome": "failure", "reason": "Nothing froze"})
    assert (item.evidence.count(), alarms.baseline_of(item)) == (0, Rate(0, 1))
    agent.post("outcomes", run_id="r", outcome="success", source="checker")
    summarise_all()
    assert (item.evidence.get().how, Experience.objects.in_queue().count()) == ("failed", 0)


def test_suspending_lists_who_got_it_and_marks_what_they_drafted(agent, reviewer, desk):
    item = approved(reviewer)
    run(agent, "=bad", "failure")
    agent.retrieve(FREEZE, run_id="echo"), taught(agent, run_id="echo")
    agent.retrieve(FREEZE, run_id="other"), taught(agent, "Print the sheet", ["Print"], run_id="other")
    Agent("no-run-id").retrieve(FREEZE)
    stale, fresh = Agent("stale").key, Agent("fresh").key
    AgentKey.objects.filter(pk=stale.pk).update(pulled_version=Library.get().served_version)

    result = command("suspend", item.pk, "--as", "reviewer", "--reason", "Loses work", "--json")
    AgentKey.objects.filter(pk=fresh.pk).update(pulled_version=Library.get().served_version)
    assert (result["suspended"], len(result["runs"])) == ([item.pk], 3)
    assert {"run_id": "=bad", "key": "machine-1", "outcome": "failure"} in result["runs"]
    assert agent.retrieve(FREEZE) == agent.post("plan", request=FREEZE).json()["steps"] == []

    page = desk.get(item.get_absolute_url())
    machines = {m.key.name: (m.runs, m.holds_stale) for m in page.context["machines"]}
    assert machines == {"machine-1": (3, False), "no-run-id": (0, False), "stale": (0, True)}
    assert page.context["item"].session_count == 0
    assert b"'=bad,machine-1,1,failure" in desk.get(f"/experiences/{item.pk}/runs.csv").getvalue()
    assert "Followed suspended advice" in desk.get("/review/").text
    assert not Experience.objects.in_queue().get().is_clean


def test_the_command_suspends_all_or_nothing(reviewer):
    item = approved(reviewer)
    with pytest.raises(CommandError, match="no experience 999"):
        command("suspend", item.pk, 999, "--as", "reviewer", "--reason", "x")
    assert Experience.objects.approved().exists()


@pytest.mark.parametrize(
    ("query", "left"), [("app=word", 2), ("key=machine-1", 2), ("approver=reviewer", 1), ("", 3)]
)
def test_suspending_in_bulk(agent, reviewer, admin, desk, query, left):
    taught(agent)
    sent = Experience.objects.get()
    review.approve(sent, by=reviewer, seen=sent.version)
    approved(reviewer, "Print"), approved(admin, "Type", "WINWORD.EXE")
    desk.post(f"/library/suspend/?{query}", {"reason": "Audit"})
    assert Experience.objects.approved().count() == left


@pytest.mark.parametrize("version", [2, 3])
def test_a_pulled_store_is_traced_through_request_log(agent, reviewer, tmp_path, version):
    item = approved(reviewer, "冻结首行", tips=["先滚动"])
    old = item.live
    review.approve(item, by=reviewer, seen=item.version, edited=lesson("冻结首行", tips=["Newer"]))
    record = to_record(old.lesson, version)
    example = {"Request": record["request"], "Response": record["example"], "Tips": record["Tips"]}
    system = "[User Request]:\n {request}\n[Sub-Task]:\n x\n[Tips]:\n{Tips}\n[Response]:\n".format(**record)
    row = {"step": 1, "dynamic_examples": [example] if version == 2 else [], "prompt": []}
    if version == 3:
        row["prompt"] = [{"role": "system", "content": system + json.dumps(record["example"])}]
    folder = write_run(tmp_path / "task")
    (folder / "request.log").write_text(json.dumps(row))
    agent.upload(folder)
    assert (Exposure.objects.get().revision, Run.objects.get().shown) == (old, "inferred")


def test_without_a_telling_log_what_was_shown_is_unknown(agent, desk, tmp_path):
    agent.upload(write_run(tmp_path / "task", "A"))
    assert "Unknown: it did not ask" in desk.get(Session.objects.get().get_absolute_url()).text


def test_the_control_group_is_fixed_per_run_and_alone_gives_an_effect(agent, reviewer, configure):
    approved(reviewer)
    configure(EXPERIENCE_CONTROL_PERCENT=50)
    served = [bool(agent.retrieve(FREEZE, run_id=str(n))) for n in range(80)]
    configure(EXPERIENCE_CONTROL_PERCENT=0)
    assert [
        bool(run(agent, str(n), "success" if got else "failure")) for n, got in enumerate(served)
    ] == served
    run(agent, "outside the trial", "failure")
    figures = overview.figures()
    assert (figures["effect"].is_telling, figures["effect"].share) == (True, 1)
    assert (figures["hit_rate"].share, figures["gaps"]) == (1, [])


def test_a_harmful_experience_raises_one_alarm_and_stays_served(agent, reviewer, desk, configure):
    posts = []

    class Hook(BaseHTTPRequestHandler):
        def do_POST(self):
            posts.append(json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
            self.send_response(500 if len(posts) == 1 else 204)
            self.end_headers()

    item = approved(reviewer)
    for number in range(40):
        run(agent, f"usual {number}", "success" if number % 4 else "failure", "Order a pizza")
    for number in range(20):
        run(agent, f"bad {number}", "failure")
    with HTTPServer(("127.0.0.1", 0), Hook) as hook:
        threading.Thread(target=hook.serve_forever, args=(0.01,), daemon=True).start()
        configure(EXPERIENCE_WEBHOOK_URL=f"http://127.0.0.1:{hook.server_port}/")
        for _ in range(3):
            worker.drain()
        hook.shutdown()
    assert [post["id"] for post in posts] == [item.pk] * 2
    assert "0 of its last 20 runs succeeded, against 75%" in desk.get("/").text
    assert "Order%20a%20pizza" in desk.get("/").text
    desk.post(f"/alarms/{Alarm.objects.get().pk}/dismiss/")
    assert run(agent, "one more", "failure")
    alarms.check(item)
    assert not Alarm.objects.open().exists()


def revise(item, by, **fields):
    item.refresh_from_db()
    return review.approve(item, by=by, seen=item.version, edited=item.current.lesson.changed(**fields))


def test_an_alarm_outlasts_a_new_wording_but_not_new_advice(agent, reviewer):
    item = approved(reviewer)
    for number in range(40):
        agent.post("outcomes", run_id=f"usual {number}", outcome="success")
    for number in range(12):
        run(agent, f"bad {number}", "failure")
        item = revise(item, reviewer, wordings=[f"Lock row {number}"])
        alarms.check(item)
    assert Alarm.objects.open().count() == Alarm.objects.count() == 1
    alarms.check(revise(item, reviewer, plan=["Press Alt+W"]))
    assert not Alarm.objects.open().exists()


def test_a_recall_marks_drafts_that_followed_an_earlier_revision_until_it_is_lifted(agent, reviewer):
    item = approved(reviewer)
    agent.retrieve(FREEZE, run_id="r"), taught(agent, "Print the sheet", ["Print"], run_id="r")
    follower = Experience.objects.in_queue().get()
    review.suspend(revise(item, reviewer, plan=["Click 'View'"]), by=reviewer, reason="Its tip loses work")
    assert review.decide_many([(follower.pk, follower.version)], by=reviewer).need_a_look == 1
    revise(item, reviewer)
    revise(item, reviewer, plan=["Press Alt+W"])
    assert follower.is_clean


def test_a_fix_does_not_clear_the_drafts_that_followed_the_recalled_text(agent, reviewer):
    item = approved(reviewer)
    agent.retrieve(FREEZE, run_id="r"), taught(agent, "Print the sheet", ["Print"], run_id="r")
    revise(review.suspend(item, by=reviewer, reason="Its tip loses work"), reviewer, tips=[])
    assert Experience.objects.in_queue().with_recalls().get().follows_recall


def test_suspending_by_application_goes_by_the_served_text(reviewer):
    item = approved(reviewer)
    review.edit(item, lesson(app="WINWORD.EXE"), by=reviewer, seen=item.version)
    assert (list(recall.matching(app="excel")), list(recall.matching(app="word"))) == ([item], [])


def test_taking_back_a_runs_success_takes_it_from_the_episodes_that_only_shared_it(reviewer, tmp_path):
    subtasks = [Subtask(f"Part {n}", "EXCEL.EXE", [Step(control="OK")]) for n in range(3)]
    import_folder(write_run(tmp_path / "task", subtasks=subtasks, verdict="no"))
    session = Session.objects.get()
    session.episodes.filter(position=0).update(outcome="unknown", outcome_source="")
    for outcome in ("success", "failure"):
        outcomes.correct(session.run, outcome, by=reviewer)
    assert list(session.episodes.values_list("outcome", flat=True)) == ["unknown", "success", "failure"]
    assert session.episodes.get(position=1).outcome_source == "agent"


def test_suspending_with_stale_edits_recalls_but_keeps_a_colleagues_change(reviewer, admin, desk):
    item = approved(reviewer)
    form = form_data(item, action="suspend", suspend_reason="Loses work", tip=["Mine"])
    review.edit(item, lesson(tips=["Theirs"]), by=admin, seen=item.version)
    assert desk.post(item.get_absolute_url(), form).status_code == 409
    item.refresh_from_db()
    assert (item.state, item.current.lesson.tip_texts) == ("suspended", ["Theirs"])
