"""Made-up episodes."""

from experiences.readers.records import Action, EpisodeRecord, StepRecord

TRACEBACK = (
    "An error occurred: Traceback (most recent call last):\n"
    '  File "C:\\Users\\someone\\agent\\controller.py", line 7, in click\n'
    "    control.click()\n"
    "pywinauto.base_wrapper.ElementNotEnabled\n"
)


def click(control, **fields):
    return Action("click_input", {"button": "left", "double": False}, control, **fields)


def typing(control, text, **fields):
    return Action("set_edit_text", {"text": text}, control, **fields)


def episode_of(*steps, request="Add up the costs", outcome="success", **fields):
    steps = [s if isinstance(s, StepRecord) else StepRecord([s], application="EXCEL.EXE") for s in steps]
    return EpisodeRecord(request, steps=steps, outcome=outcome, **fields)


def total_episode(**fields):
    steps = (
        typing("Name Box", "B7\n"),
        click("AutoSum", error=TRACEBACK),
        typing("Formula Bar", "=SUM(B:B)\n"),
    )
    return episode_of(*steps, **fields)
