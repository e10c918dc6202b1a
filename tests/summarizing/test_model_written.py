"""Replies that a capable model really gave, played through the client."""

from importlib.resources import files

from experiences import blanks
from experiences.summarizing import ModelClient, draft_with_model
from experiences.summarizing.marking import mark_values
from tests.fake_model import FakeModel
from tests.summarizing import model_written
from tests.summarizing.test_drafting import TEMPLATES


def played(name):
    episode, task = model_written.CASES[name]
    marked = mark_values(episode)
    with FakeModel((files(model_written) / f"{name}.json").read_text(encoding="utf-8")) as model:
        client = ModelClient([model.endpoint()])
        draft = draft_with_model(marked.record, client, TEMPLATES, blanks=marked.blanks, task=task)
    assert len(model.requests) == 1 and not draft.repaired
    return draft, marked.with_blanks(draft.lesson)


def test_a_success_beside_a_failure_gives_the_short_route_and_the_difference():
    _, lesson = played("beside_a_failure")
    assert blanks.with_values(lesson, {"find what": "Ltd", "replace with": "plc"}).plan == [
        "Click 'Replace'",
        "Type 'Ltd' into 'Find what'",
        "Type 'plc' into 'Replace with'",
        "Click 'Replace All'",
    ]
    [tip] = lesson.tips
    assert tip.step == 6 and tip.text.endswith("changes only the first occurrence.")


def test_a_failure_gives_the_verdicts_reason():
    _, lesson = played("false_claim")
    assert lesson.kind == "pitfall" and "file type was never changed" in lesson.tips[0].text
    assert "on the desktop" not in lesson.model_dump_json()


def test_a_model_may_write_no_lesson():
    assert played("no_scanner")[0].declined == "machine"
    assert played("known_already")[0].declined == "nothing_new"


def test_a_chinese_reply_keeps_its_blank_in_every_wording():
    _, lesson = played("chinese")
    assert lesson.plan == ["点击“格式”", "点击“重命名工作表”", "在“名称”中输入“{名称}”"]
    assert len(lesson.wordings) == 4 and all("{名称}" in wording for wording in lesson.wordings)
