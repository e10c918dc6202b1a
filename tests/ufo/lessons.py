import hashlib

import numpy as np

from experiences.lesson import FirstStep, Lesson, Tip
from experiences.ufo import store
from experiences.ufo.records import to_record

FREEZE = Lesson(
    request="Freeze the header row",
    wordings=["Keep row 1 in view"],
    applications=["excel"],
    first_step=FirstStep(
        observation="A sheet is open.",
        thought="The command is under View.",
        control_label="12",
        control_text="View",
        function="click_input",
        args={"button": "left", "double": False},
        status="CONTINUE",
    ),
    plan=["Go to the View tab", "Click 'Freeze Panes'", "Click 'Freeze Top Row'"],
    tips=[Tip(text="Leave the cell editor first.\nEsc does that."), Tip(text="Scroll to check.")],
)
CHINESE = Lesson(request="把文档\n导出为 PDF 📄", applications=["WINWORD.EXE"], plan=["点击“文件”"])
PITFALL = Lesson(
    request="Rename the report",
    kind="pitfall",
    applications=["explorer.exe"],
    first_step=FirstStep(thought="Doomed idea", function="keyboard_input", args={"keys": "Doomed keys"}),
    plan=["Doomed step", "Doomed again"],
    tips=[Tip(text="Close the file first.")],
)
LESSONS = [FREEZE, CHINESE, PITFALL]


def vectors_for(texts):
    """Stands in for the embedding model: equal texts get equal vectors, and others are far apart."""
    seeds = [list(hashlib.sha256(text.encode()).digest()) for text in texts]
    rows = [np.random.default_rng(seed).normal(size=768) for seed in seeds]
    return np.array([row / np.linalg.norm(row) for row in rows], np.float32).reshape(-1, 768)


def files_for(lessons, version=3):
    records = [to_record(lesson, version, action_sequence=True) for lesson in lessons]
    return store.store_files(records, vectors_for(r["request"] for r in records), {"count": len(records)})
