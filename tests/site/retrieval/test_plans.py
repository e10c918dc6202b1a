"""From real sessions to a plan for another request, over the API."""

import json
import uuid

import pytest
from django.db import connection

from experiences.models import Experience, Exposure, Revision, Vector
from experiences.services.desk import blank_proposals, review
from experiences.services.errors import Refused
from experiences.services.intake import erasing
from experiences.services.retrieval import approved_index, serving
from tests.fake_model import GOOD_REPLY, FakeModel
from tests.site.helpers import approved, command, import_folder, summarise_all
from tests.ufo_logs import Step, Subtask, write_run

WHOLE = "Total the {} sales in Excel and add the total to the end of the Word report"


@pytest.fixture(autouse=True)
def serving_agents(configure, embedder):
    configure(RAG_EXPERIENCE=True)


def send(agent, request, *steps, app="excel"):
    """A text is a click, and a pair is what was typed and where."""
    rows = [
        {"action": "click", "control": step}
        if isinstance(step, str)
        else {"action": "type", "arguments": {"text": step[0]}, "control": step[1]}
        for step in steps
    ]
    agent.post("sessions", request=request, steps=rows, app=app, outcome="success", run_id=uuid.uuid4().hex)
    summarise_all()


def teach(agent, *args, **options):
    send(agent, *args, **options)
    command("approve", "--all", "--flagged", "--as", "reviewer")
    return Experience.objects.approved().latest("pk")


def plan_for(agent, request, **options):
    response = agent.post("plan", request=request, **options)
    assert response.status_code == 200, response.content
    return response.json()


def texts(plan):
    return [step["text"] for step in plan["steps"]]


def use_model(configure, model):
    configure(APP_AGENT={"API_BASE": model.base_url, "API_MODEL": "fake-model", "API_KEY": "key"})


@pytest.fixture
def rename(agent, reviewer):
    return teach(agent, "Rename the sheet to Budget", "Rename", ("Budget", "Name"))


def test_the_next_request_gets_its_own_values_everywhere(agent, rename):
    for name in ("Costs", "预算 2027", "Costs"):
        (found,) = agent.retrieve(f"Rename the sheet to {name}", ufo_version=3)
        assert (found["values"], found["open"]) == ({"name": name}, [])
        assert found["plan"] == ["Click 'Rename'", f"Type '{name}' into 'Name'"]
        assert "Budget" not in json.dumps(found)
    plan = plan_for(agent, "Please call the worksheet's name Staff, by renaming it")
    assert "Budget" not in json.dumps(plan)


def test_an_open_blank_is_listed_and_has_a_tip(agent, rename):
    plan = plan_for(agent, "Rename the sheet")
    assert (texts(plan)[1], plan["open"], plan["complete"]) == ("Type '{name}' into 'Name'", ["name"], True)
    assert plan["tips"][0].startswith("{name} is a blank")


def test_a_long_value_does_not_hide_the_lesson(agent, reviewer):
    for number in range(40):
        approved(
            reviewer, f"Water the roses and tulips in garden {'abcdefghij'[number % 10] * (number // 10 + 3)}"
        )
    teach(agent, 'Add the comment "Hi" to the cell', "New Comment", ("Hi", "Comment"))
    value = "Water the roses and the tulips in the garden every morning. " * 6
    assert (
        texts(plan_for(agent, f'Add the comment "{value}" to the cell'))[1]
        == f"Type '{value}' into 'Comment'"
    )


def test_runs_with_other_values_and_words_are_one_draft_that_keeps_each_wording(agent, reviewer):
    for request, sender, receiver in [
        ("Forward the email from Ann to Bob", "Ann", "Bob"),
        ("Forward the email from Carla to Dmitri", "Carla", "Dmitri"),
        ("Please forward to Eve the email from Farid", "Farid", "Eve"),
    ]:
        send(agent, request, sender, "Forward", (receiver, "To"), "Send", app="outlook")
    (item,) = Experience.objects.in_queue()
    assert item.current.lesson.all_wordings == [
        "Forward the email from {name} to {recipient}",
        "Please forward to {recipient} the email from {name}",
    ]
    assert blank_proposals.values_seen(item)["name"] == ["Ann", "Farid", "Carla"]


def test_a_repeat_with_other_values_asks_nothing_of_a_reviewer(agent, rename):
    send(agent, "Rename the sheet to Costs", "Rename", ("Costs", "Name"))
    assert not Experience.objects.in_queue().exists() and not rename.suggestions.exists()
    assert rename.evidence.count() == 2


def test_a_run_that_types_something_else_proposes_an_open_blank_and_changes_nothing_served(agent, reviewer):
    item = teach(agent, "Solve the sum on the page", ("7", "Answer"), "Check")
    send(agent, "Solve the sum on the page", ("9", "Answer"), "Check")
    item.refresh_from_db()
    assert (item.current.lesson.plan[0], item.has_proposal) == ("Type '{answer}' into 'Answer'", True)
    assert item.live.lesson.plan[0] == "Type '7' into 'Answer'"


def test_erasing_a_run_takes_its_values_and_its_wording(agent, admin, rename):
    send(agent, "Please rename this sheet to Zanzibar", "Rename", ("Zanzibar", "Name"))
    assert [suggestion.text for suggestion in rename.suggestions.all()] == [
        "Please rename this sheet to {name}"
    ]
    before = Vector.objects.count()
    erasing.erase(rename.evidence.latest("pk").episode.session, by=admin)
    assert not rename.suggestions.exists() and Vector.objects.count() == before - 1


@pytest.mark.parametrize("request_", ["Turn off Bluetooth", "关闭蓝牙", "Disable Bluetooth"])
def test_an_opposite_gets_nothing_and_the_reason_is_kept(agent, reviewer, request_):
    approved(reviewer, "Turn on Bluetooth")
    assert agent.retrieve(request_) == [] and plan_for(agent, request_)["steps"] == []
    assert agent.retrieve("Switch Bluetooth on")


def test_each_part_gets_its_lesson_in_order_and_the_rest_is_named(agent, rename):
    export = teach(agent, 'Export the document as "a.pdf"', "Export", ("a.pdf", "File name"), app="word")
    request = 'Export the document as "b.pdf", then feed the dragon, then rename the sheet to Costs'
    plan = plan_for(agent, request, run_id="r1")
    assert [(step["application"], step["sources"]) for step in plan["steps"]] == [
        *[("word", [export.pk])] * 2,
        *[("excel", [rename.pk])] * 2,
    ]
    assert texts(plan)[1::2] == ["Type 'b.pdf' into 'File name'", "Type 'Costs' into 'Name'"]
    assert (plan["complete"], plan["uncovered"]) == (False, ["feed the dragon"])
    assert [subtask["request"] for subtask in plan["subtasks"]] == [request[:30], "rename the sheet to Costs"]
    assert {row.experience_id for row in Exposure.objects.filter(run__name="r1")} == {export.pk, rename.pk}


def test_one_task_asked_twice_is_planned_twice(agent, rename):
    plan = plan_for(agent, "把工作表重命名为甲，然后把工作表重命名为乙")
    assert (texts(plan)[1::2], plan["complete"]) == (["Type '甲' into 'Name'", "Type '乙' into 'Name'"], True)


def test_a_lesson_that_sends_unasked_is_no_plan(agent, reviewer):
    approved(
        reviewer, "Export the monthly report and send it to the team", plan=["Click 'Export'", "Click 'Send'"]
    )
    plan = plan_for(agent, "Export the monthly report")
    assert (plan["steps"], plan["complete"]) == ([], False) and "send it to the team" in plan["reason"]


@pytest.fixture
def halves(reviewer, tmp_path):
    total = Subtask("Add up the Q3 sales in column B", app="EXCEL.EXE", steps=[Step(control="AutoSum")])
    typing = Step("set_edit_text", "Page", {"text": "Total Q3 sales: 18,450."})
    report = Subtask(
        'Add the sentence "Total Q3 sales: 18,450." to the report', app="WINWORD.EXE", steps=[typing]
    )
    import_folder(
        write_run(tmp_path / "task", request=WHOLE.format("Q3"), subtasks=[total, report]), save=True
    )
    summarise_all()
    return list(Experience.objects.order_by("pk"))


def test_the_subtasks_of_one_run_answer_its_request_together(agent, reviewer, halves):
    for half in reversed(halves):
        review.approve(half, by=reviewer, seen=half.version)
    plan = plan_for(agent, WHOLE.format("Q4"))
    assert [step["application"] for step in plan["steps"]] == ["EXCEL.EXE", "WINWORD.EXE"]
    assert (plan["complete"], len(plan["open"])) == (True, 1)
    assert "18,450" not in json.dumps(plan) and "Q3" not in json.dumps(plan)


@pytest.mark.parametrize(
    ("place", "uncovered"), [(0, "add the total to the end of the Word report"), (1, WHOLE[:27])]
)
def test_a_subtask_that_is_not_approved_is_uncovered(agent, reviewer, halves, place, uncovered):
    review.approve(halves[place], by=reviewer, seen=halves[place].version)
    plan = plan_for(agent, WHOLE.format("Q4"))
    assert {tuple(step["sources"]) for step in plan["steps"]} == {(halves[place].pk,)}
    assert (plan["complete"], plan["uncovered"]) == (False, [uncovered.format("Q4")])


def test_near_copies_lose_no_tip(agent, reviewer):
    approved(reviewer, "Share the deck with the team", tips=["Never use a public link."])
    approved(reviewer, "Share the deck with my team", tips=["Wait for the sync."])
    tips = plan_for(agent, "Share the deck with my team")["tips"]
    assert tips == ["Wait for the sync.", "Never use a public link."]


def test_a_stored_lesson_is_served_as_it_is_until_its_blanks_are_approved(agent, reviewer):
    item = approved(reviewer, 'Enter "Jerald" into the name box', plan=["Type 'Jerald' into 'Name'"], tips=[])
    asked = 'Enter "Mei" into the name box'
    assert blank_proposals.propose_for_all(by=reviewer) == 1
    plan = plan_for(agent, asked)
    assert (texts(plan), plan["complete"], plan["uncovered"]) == (item.live.lesson.plan, False, ["Mei"])
    assert "an earlier run's: 'Jerald'" in plan["tips"][0]
    command("approve", item.pk, "--as", "reviewer")
    plan = plan_for(agent, asked)
    assert (texts(plan), plan["complete"], plan["tips"]) == (["Type 'Mei' into 'Name'"], True, [])
    assert blank_proposals.propose_for_all(by=reviewer) == 0


def test_a_lesson_with_no_values_gets_no_proposal(reviewer):
    item = approved(reviewer)
    with pytest.raises(Refused, match="No step types"):
        blank_proposals.propose(item, by=reviewer, seen=item.version)


def test_export_and_import_keep_blanks(rename, tmp_path):
    file = tmp_path / "library.jsonl"
    command("export_experiences", file)
    assert json.loads(file.read_text(encoding="utf-8"))["blanks"][0]["example"] == "Budget"
    assert len(command("import_experiences", file, "--json")["unchanged"]) == 1
    file.write_text(
        '{"request": "Go to row {n}", "plan": ["Type {n}"], "blanks": [{"Name": "n", "example": 4}]}'
    )
    command("import_experiences", file)
    assert Revision.objects.latest("pk").request == "Go to row 4"


def test_a_planning_model_sees_blanks_and_they_are_filled_after_its_reply(agent, reviewer, configure):
    item = teach(agent, "Log in as ann with the password Hunter2x", ("ann", "User"), ("Hunter2x", "Password"))
    steps = [{"Text": f"Type '{{{name}}}'", "Sources": [item.pk]} for name in ("user", "password")]
    with FakeModel({"Steps": steps, "Tips": ["Greet {user}."]}) as model:
        use_model(configure, model)
        plan = plan_for(agent, "Log in as bea with the password plainword")
        assert (
            plan_for(agent, "Log in as bea with the password x", built_in=True)["generated_by"] == "built-in"
        )
    (sent,) = model.requests
    assert "Log in as {user} with the password {password}" in sent.text.rpartition("</data>")[2]
    assert "plainword" not in sent.text and "Hunter2x" not in sent.text
    assert (texts(plan), plan["tips"]) == (["Type 'bea'", "Type 'plainword'"], ["Greet bea."])
    assert (plan["generated_by"], plan["complete"], plan["steps"][0]["application"]) == (
        "fake-model",
        True,
        "excel",
    )


def test_a_planning_model_may_answer_that_nothing_fits(agent, rename, configure):
    with FakeModel({"Steps": [], "Reason": "That renames a sheet."}) as model:
        use_model(configure, model)
        plan = plan_for(agent, "Rename the sheet to Costs")
    assert (plan["steps"], plan["complete"], plan["uncovered"]) == ([], False, ["Rename the sheet to Costs"])
    assert plan["reason"].endswith("That renames a sheet.")


@pytest.mark.django_db(transaction=True)
def test_a_lesson_that_is_suspended_while_the_model_writes_is_not_served(agent, reviewer, rename, configure):
    def suspend_and_reply(_):
        review.suspend(rename, by=reviewer, reason="Wrong")
        connection.close()
        return {"Steps": [{"Text": "Click 'Rename'", "Sources": [rename.pk]}]}

    with FakeModel(suspend_and_reply) as model:
        use_model(configure, model)
        plan = plan_for(agent, "Rename the sheet to Costs")
    assert (plan["steps"], plan["reason"]) == ([], serving.WITHDRAWN_MEANWHILE)


def test_a_drafting_model_keeps_the_blanks_and_may_name_more(agent, configure):
    reply = GOOD_REPLY | {
        "ControlText": "Password",
        "Args": {"text": "{password}"},
        "Plan": ["Type 'ann' into 'User'", "Click '{team}'", "Type '{code}' into 'Code'"],
        "Wordings": ["Sign {user} in to {team} with {password}", "Sign in"],
        "Blanks": [
            {"Name": "team", "Value": "sales"},
            {"Name": "code", "Value": "4711", "Source": "the screen"},
        ],
    }
    with FakeModel(reply) as model:
        use_model(configure, model)
        send(
            agent, "Log in to sales as ann with password Hunter2x", ("Hunter2x", "Password"), ("ann", "User")
        )
    lesson = Experience.objects.get().current.lesson
    assert "Hunter2x" not in model.requests[0].text and "<blank" not in model.requests[0].text
    assert lesson.all_wordings == [
        "Log in to {team} as {user} with password {password}",
        reply["Wordings"][0],
    ]
    assert lesson.plan == [
        "Type '{password}' into 'Password'",
        "Type '{user}' into 'User'",
        *reply["Plan"][1:],
    ]
    assert {blank.name: blank.source for blank in lesson.blanks}["code"] == "the screen"


def test_a_server_catches_up_before_anybody_asks(reviewer, monkeypatch):
    item = approved(reviewer)
    naps = iter([None])
    monkeypatch.setattr(approved_index.time, "sleep", lambda _: next(naps))
    monkeypatch.setattr(approved_index.connection, "close", lambda: None)
    with pytest.raises(StopIteration):
        approved_index.keep_up()
    assert item.live_id in approved_index.neighbours(serving.query_vector("Freeze"), 5, "")
