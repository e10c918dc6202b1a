import pytest

from experiences.lesson import Lesson, Tip
from experiences.summarizing import ModelClient, Plan, PlanStep, make_plan
from tests.fake_model import FakeModel, Scripted

SOURCES = {
    3: Lesson(request="Print it", kind="pitfall", plan=["Click 'Fax'"], tips=[Tip(text="No printer.")]),
    8: Lesson(request="Print a page", plan=["Press Ctrl+P", "Click 'Print'"], tips=[Tip(text="Save first.")]),
    5: Lesson(request="Print twice", plan=["Type '2' into 'Copies'"]),
}
STEPS = [PlanStep("Press Ctrl+P", [8]), PlanStep("Click 'Print'", [8])]


def plan_from(reply, sources=SOURCES):
    with FakeModel(reply) as model:
        return make_plan("Print three copies", sources, ModelClient([model.endpoint()])), model.requests


def test_without_a_model_the_best_procedure_is_the_plan():
    assert make_plan("Print", SOURCES, None) == Plan(
        STEPS, ["Save first.", "Warning: No printer."], "built-in"
    )


def test_a_models_sources_are_checked_and_it_never_sees_a_pitfalls_steps():
    steps = [{"Text": "1. Open", "Sources": ["8", 5, 8, 99]}, {"text": "Check", "sources": 3}, "Close"]
    plan, requests = plan_from({"Steps": steps, "Tips": ["Count them."]})
    expected = [PlanStep("Open", [8, 5]), PlanStep("Check", []), PlanStep("Close", [])]
    assert plan == Plan(expected, ["Count them.", "Warning: No printer."], "fake-model")
    assert "Fax" not in requests[0].text and "No printer." in requests[0].text


@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        (Scripted(status=429), "rate limit"),
        ({"Steps": "Print it"}, "must be a list"),
        ({"Steps": ["Type '{count}'"]}, "{count} is not one of the blanks"),
        ({"Steps": [{}]}, "needs a Text"),
    ],
)
def test_a_model_failure_falls_back_and_says_why(reply, cause):
    plan, _ = plan_from(reply)
    assert (plan.steps, plan.generated_by) == (STEPS, "built-in")
    assert cause in plan.note


def test_no_procedure_means_no_steps_and_no_call():
    assert plan_from("", {3: SOURCES[3]}) == (Plan([], ["Warning: No printer."], "built-in"), [])
    assert plan_from("", {}) == (Plan([], [], "built-in"), [])


def test_the_model_is_told_each_lessons_applications_and_its_steps_keep_them():
    sources = {8: SOURCES[8].changed(applications=["WINWORD.EXE", "Acrobat.exe"])}
    step = {"Text": "Click 'Print'", "Sources": [8], "Application": "Acrobat.exe"}
    plan, requests = plan_from({"Steps": [step]}, sources)
    assert '"Applications": ["WINWORD.EXE", "Acrobat.exe"]' in requests[0].text
    assert plan.steps[0].application == "Acrobat.exe"
