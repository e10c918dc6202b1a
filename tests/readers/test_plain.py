import base64
import json

import pytest

from experiences.readers import Limits, ReadError, parse_json, read_path
from experiences.readers.plain import read_session
from tests.ufo_logs import png

STEP = {"action": "type", "arguments": {"text": "hi"}, "control": "Editor", "result": {"ok": True}}
SESSION = {"request": "Greet", "app": "notepad.exe", "steps": [STEP]}
IMAGE = base64.b64encode(png()).decode()


def read(**changes):
    return read_session(SESSION | changes, Limits())


def test_fields():
    session = read(
        outcome="Failure", save=False, run_id=7, steps=[STEP, {"action": "save", "error": "Full\0"}]
    )
    typed, saved = (step.actions[0] for step in session.episodes[0].steps)
    assert (session.outcome, session.outcome_source, session.save, session.run_id) == (
        "failure",
        "agent",
        False,
        "7",
    )
    assert (typed.arguments, typed.control, typed.result) == ({"text": "hi"}, "Editor", '{"ok": true}')
    assert (session.applications, saved.error) == (["notepad.exe"], "Full")
    assert (read().outcome, read().outcome_source) == ("unknown", "")


def test_identity():
    hashes = read().row_hashes
    assert read(outcome="success", save=True, run_id="r", steps=[STEP | {"error": None}]).row_hashes == hashes
    assert read(steps=[STEP, STEP]).row_hashes[:-1] == hashes
    assert hashes not in (read(request="Other").row_hashes, read(app="word").row_hashes)


@pytest.mark.parametrize("screenshot", [IMAGE, f"data:image/png;base64,{IMAGE}", "shots\\1.PNG"])
def test_screenshots(tmp_path, screenshot):
    (tmp_path / "shots").mkdir()
    (tmp_path / "shots" / "1.png").write_bytes(png())
    text = json.dumps(SESSION | {"steps": [STEP | {"screenshot": screenshot}]})
    (tmp_path / "run.json").write_text(text, encoding="utf-16")
    [session] = read_path(tmp_path)
    assert session.episodes[0].steps[0].screenshot.read() == png()
    assert json.loads(session.originals[0].read()) == SESSION


def test_a_long_first_step_does_not_hide_the_request(tmp_path):
    text = json.dumps({"steps": [STEP | {"thought": "x" * 100_000}], "request": "Greet"})
    (tmp_path / "run.json").write_text(text, encoding="utf-8")
    assert [session.request for session in read_path(tmp_path)] == ["Greet"]


@pytest.mark.parametrize(("frame", "reason"), [("Note:\n%s", "line 1"), ("[%s]", "Expected a plain JSON")])
def test_a_wrapped_session_is_reported_rather_than_passed_over(tmp_path, frame, reason):
    (tmp_path / "run.json").write_text(frame % json.dumps(SESSION), encoding="utf-8")
    [refusal] = read_path(tmp_path)
    assert refusal.path.endswith("run.json") and reason in refusal.reason


def test_a_bad_screenshot_does_not_lose_the_session():
    assert read(steps=[STEP | {"screenshot": "%%"}]).warnings == [
        "Step 1: the screenshot is not valid base64."
    ]


@pytest.mark.parametrize(
    ("changes", "reason"),
    [
        ({"request": " "}, "request: "),
        ({"steps": []}, "steps: "),
        ({"steps": [STEP, {}]}, "steps.1.action: Field required"),
        ({"outcome": "great"}, "'success', 'failure' or 'unknown'"),
        ({"steps": [STEP] * 2001}, "the limit is 2,000"),
    ],
)
def test_mistakes_are_named(changes, reason):
    with pytest.raises(ReadError, match=reason):
        read(**changes)


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (b"", "nothing"),
        (b'{\n"a" 1}', "line 2"),
        (b"[" * 101 + b"]" * 101, "100 levels"),
        (b"[" * 9999, "100 levels"),
    ],
    ids=["empty", "syntax", "deep", "very deep"],
)
def test_bad_json(data, reason):
    with pytest.raises(ReadError, match=reason):
        parse_json(data, Limits())


def test_json_at_the_nesting_limit():
    assert parse_json(b"[[NaN]]", Limits(nesting=2)) == [[None]]


@pytest.mark.parametrize("frame", ["```json\n%s\n```\n", "// Monday\n%s"])
def test_pasted_json_may_have_a_fence_or_a_comment(frame):
    assert parse_json((frame % '{"a": "```"}').encode(), Limits()) == {"a": "```"}
    with pytest.raises(ReadError, match="at line 2"):
        parse_json((frame % '{"a": oops}').encode(), Limits())
