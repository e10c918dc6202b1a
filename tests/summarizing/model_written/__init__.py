"""Made-up episodes. Each JSON file here is model-written: a model's reply to the prompt for one of them."""

from experiences.lesson import Lesson
from experiences.readers.records import StepRecord
from experiences.summarizing import OtherRun, TaskContext
from tests.summarizing.episodes import click, episode_of, typing


def _in(application, *actions):
    return [StepRecord([action], application=application) for action in actions]


def _replacing(old, new):
    opening = [click("Help"), click("Close"), click("Replace")]
    filling = [typing("Find what", old), typing("Replace with", new), click("Replace All")]
    steps = _in("WINWORD.EXE", *opening, *filling)
    return episode_of(*steps, request=f'Replace every "{old}" with "{new}"')


_FAILED_RUN = OtherRun(
    'Replace every "cat" with "dog"',
    "failure",
    "Only the first one was replaced.",
    ["Click 'Replace'", "Type 'cat' into 'Find what'", "Type 'dog' into 'Replace with'", "Click 'Replace'"],
)
_APPROVED = Lesson(request="Freeze the top row", plan=["Click 'View'", "Click 'Freeze Top Row'"])
_CLAIMED = StepRecord([click("Save")], application="WINWORD.EXE", comment="The PDF is on the desktop.")

CASES = {
    "beside_a_failure": (_replacing("colour", "color"), TaskContext(other_runs=[_FAILED_RUN])),
    "false_claim": (
        episode_of(
            *_in("WINWORD.EXE", click("File"), click("Save As")),
            _CLAIMED,
            request="Save the letter as a PDF",
            outcome="failure",
            outcome_source="checker",
            outcome_reason="The file was saved as .docx, because the file type was never changed.",
        ),
        TaskContext(),
    ),
    "no_scanner": (
        episode_of(
            *_in("WFS.EXE", click("New Scan", error="The device is unplugged.")),
            request="Scan the receipt",
            outcome="failure",
            outcome_source="checker",
            outcome_reason="The scanner of this computer was unplugged.",
        ),
        TaskContext(),
    ),
    "known_already": (
        episode_of(click("View"), click("Freeze Top Row"), request="Keep the top row frozen"),
        TaskContext(approved=_APPROVED),
    ),
    "chinese": (
        episode_of(
            click("格式"),
            click("重命名工作表"),
            typing("名称", "三月预算"),
            request="把工作表重命名为“三月预算”",
        ),
        TaskContext(),
    ),
}
