import json
from urllib.parse import urlencode

import pytest

from experiences import lesson_limits as limits
from experiences.lesson import Blank, FirstStep, Lesson, Tip
from experiences.models import Experience, Revision
from experiences.services.desk import changes, review, transfer
from experiences.services.errors import Refused
from experiences.views.lesson_form import LessonForm
from tests.site.helpers import approved, draft, form_data, lesson, summarise_all

LONG = "row " * 6_000


def crowded(text):
    def numbered(count):
        return [f"{number} {text}" for number in range(count)]

    return Lesson(
        request=text * 500,
        wordings=numbered(300),
        applications=numbered(150),
        first_step=FirstStep(observation=text * 500, args={"rows": numbered(500), "text": text * 500}),
        plan=numbered(2_500),
        tips=[Tip(text=tip, step=1_000) for tip in numbered(300)],
        blanks=[Blank(name=f"{'值' * 36}{number}", example=text, source=text) for number in range(300)],
    )


def stored_long(item, text):
    """As an earlier release could have stored it."""
    long = item.current.lesson.changed(first_step=FirstStep(observation=text))
    Revision.objects.filter(pk=item.head_id).update(content=long.model_dump(), digest=long.digest)
    return Experience.objects.get(pk=item.pk)


def posted(client, item, **changed):
    data = form_data(item, **changed)
    body = urlencode(data, doseq=True)
    response = client.post(item.get_absolute_url(), body, content_type="application/x-www-form-urlencoded")
    return response, Experience.objects.get(pk=item.pk)


@pytest.mark.parametrize("text", ["😀" * 200, 'a "b"\n' * 40])
def test_whatever_is_fitted_can_be_posted(text, settings):
    fitted = limits.fitted(crowded(text))
    assert limits.excesses(fitted) == []
    fields = [(name, value.replace("\n", "\r\n")) for name, value in LessonForm(fitted).typed_fields]
    assert len(urlencode(fields)) < settings.DATA_UPLOAD_MAX_MEMORY_SIZE - 10_000
    assert len(fields) < settings.DATA_UPLOAD_MAX_NUMBER_FIELDS - 100


def test_a_cut_plan_says_so_and_keeps_its_end():
    plan = limits.fitted(lesson(plan=[f"Step {number}" for number in range(1, 2_501)])).plan
    assert len(plan) == limits.MOST_STEPS
    assert plan[1798:1801] == ["Step 1799", "[… 501 steps are left out here]", "Step 2301"]


def test_real_sizes_are_left_alone():
    real = lesson("It crashes. " * 3_000, plan=[f"{number} {'Click it. ' * 30}" for number in range(200)])
    assert limits.fitted(real) is real


def test_a_run_with_a_huge_observation_can_be_approved(agent, desk):
    steps = [{"action": "click", "control": name, "observation": LONG * 5} for name in ("View", "Freeze")]
    agent.post("sessions", request="Freeze the top row", steps=steps, outcome="success", save=True)
    summarise_all()
    response, item = posted(desk, Experience.objects.get(), action="approve")
    observation = item.live.lesson.first_step.observation
    assert response.status_code == 302
    assert len(observation) <= limits.LONGEST_TEXT
    assert observation.endswith("characters left out]")


@pytest.mark.parametrize(
    ("typed", "refusal"),
    [
        ({"plan": ["Go", LONG]}, "Step 2 has 23,999 characters; the limit is 20,000."),
        ({"plan": ["Go"] * 2_001}, "It has 2,001 steps; the limit is 2,000."),
        ({"plan": [LONG[:19_000]] * 11}, "characters; the limit is 200,000."),
    ],
)
def test_the_editor_refuses_and_keeps_what_was_typed(desk, typed, refusal):
    response, item = posted(desk, draft(), action="save", **typed)
    assert (response.status_code, item.current.number) == (422, 1)
    assert refusal in response.text
    assert response.context["form"].plan == typed["plan"]


def test_a_persons_text_is_never_cut(reviewer):
    with pytest.raises(Refused, match="Tip 1 has 23,999 characters"):
        review.write(lesson(tips=[LONG]), by=reviewer)
    with pytest.raises(Refused, match="Tip 1 has 23,999 characters"):
        changes.create(lesson(tips=[LONG]), changes.Authorship(Revision.Origin.IMPORT))
    assert not Experience.objects.exists()


@pytest.mark.parametrize("text", [LONG, "表格" * 150_000], ids=["over a limit", "over a form"])
def test_a_longer_stored_text_is_exported_suspended_and_shortened(desk, reviewer, text):
    item = stored_long(approved(reviewer), text)
    assert desk.get(item.get_absolute_url()).status_code == 200
    exported = "".join(transfer.export_experiences("jsonl"))
    assert json.dumps(text.strip(), ensure_ascii=False) in exported
    item = posted(desk, item, action="suspend", suspend_reason="Too long")[1]
    assert (item.state, item.current.number) == ("suspended", 1)
    item = posted(desk, item, action="save", observation="A sheet.")[1]
    assert item.current.lesson.first_step.observation == "A sheet."


def test_a_longer_stored_draft_is_rejected(desk):
    item = stored_long(draft(), "表格" * 150_000)
    assert posted(desk, item, action="reject", reason="Too long")[1].state == "rejected"


def test_one_long_entry_stops_no_other_in_an_import(tmp_path):
    rows = [
        {"request": "Sum the sheet", "tips": [LONG]},
        {"request": "Print the sheet", "tips": ["Preview."]},
    ]
    (path := tmp_path / "library.jsonl").write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")
    report = transfer.import_experiences([(path, None)])
    assert [item["request"] for item in report.imported] == ["Print the sheet"]
    assert "Tip 1 has 23,999 characters" in report.failed[0].reason


def test_the_editor_says_when_it_shows_a_text_shortened(desk):
    assert "shown shortened" not in desk.get(draft().get_absolute_url()).text
    assert "shown shortened" in desk.get(stored_long(draft(), "表格" * 150_000).get_absolute_url()).text


def test_a_paste_that_no_form_can_hold_is_refused_in_plain_words(desk):
    item = draft()
    response = desk.post(item.get_absolute_url(), form_data(item, action="approve", plan=LONG * 120))
    assert response.status_code == 400
    assert "The text is too long: it is over 2.5 MB. Nothing was saved." in response.text
