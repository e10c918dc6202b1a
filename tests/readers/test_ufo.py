import json
import tracemalloc

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from experiences.lib.textfiles import storable
from experiences.readers import Limits, SessionRecord, read_path
from experiences.readers.originals import without_images
from tests.ufo_logs import CONTROL_BOX, REQUEST, Step, Subtask, png, write_run

every_generation = pytest.mark.parametrize("generation", "ABC")
seeded = settings(
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def one(folder, limits=None):
    [item] = read_path(folder, limits or Limits())
    return item


def load_rows(folder):
    return [json.loads(line) for line in (folder / "response.log").read_bytes().splitlines()]


def save_rows(folder, rows):
    (folder / "response.log").write_text("".join(json.dumps(row) + "\n" for row in rows), encoding="utf-8")


def outcomes(session):
    return [(record.outcome, record.outcome_source) for record in (session, *session.episodes)]


@every_generation
def test_steps_are_read(tmp_path, generation):
    steps = [
        Step(control="AutoSum", error="Not enabled"),
        Step("set_edit_text", "B7", {"text": "=1"}, comment="Done"),
    ]
    session = one(write_run(tmp_path / "sum", generation, subtasks=[Subtask("Add up", "EXCEL.EXE", steps)]))
    [episode] = session.episodes
    failed, typed = episode.steps
    assert (session.name, session.request, session.warnings) == ("sum", REQUEST, [])
    assert session.format == f"ufo-{generation.lower()}"
    assert session.cost == pytest.approx(0.02 if generation == "C" else 0.04)
    assert (episode.subtask, episode.applications) == ("Add up", ["EXCEL.EXE"])
    assert "Not enabled" in failed.actions[0].error
    assert (failed.plan, failed.window) == (["Use B7."], "Untitled - EXCEL.EXE")
    [action] = typed.actions
    assert (action.control, action.control_label, action.arguments) == ("B7", "4", {"text": "=1"})
    assert action.box == (None if generation == "A" else CONTROL_BOX)
    assert (typed.failed, typed.comment) == (False, "Done")
    assert typed.screenshot.read() == png(REQUEST + "action_step2.png")


@pytest.mark.parametrize(("generation", "subtasks"), [("A", [""]), ("B", ["a", "b"]), ("C", ["a", "b"])])
def test_episodes(tmp_path, generation, subtasks):
    session = one(write_run(tmp_path, generation, subtasks=[Subtask("a", "x.exe"), Subtask("b", "y.exe")]))
    assert [episode.subtask for episode in session.episodes] == subtasks
    assert session.applications == ["x.exe", "y.exe"]
    final = "action_round_0_final.png" if generation == "A" else "action_round_0_sub_round_1_final.png"
    assert session.episodes[-1].final_screenshot.name == final


def test_a_second_round_is_an_episode_not_a_run(tmp_path):
    rows = load_rows(write_run(tmp_path, "A"))
    save_rows(
        tmp_path, rows + [row | {"Round": 1, "Step": row["Step"] + 4, "Request": "Print"} for row in rows]
    )
    session = one(tmp_path)
    assert (session.request, [e.round_request for e in session.episodes]) == (REQUEST, [REQUEST, "Print"])


@pytest.mark.parametrize(
    ("verdict", "status", "expected"),
    [
        ("YES", "FINISH", [("success", "model"), ("success", "model"), ("success", "model")]),
        ("yes", "FAIL", [("success", "model"), ("success", "model"), ("failure", "agent")]),
        ("no", "FINISH", [("failure", "model"), ("success", "agent"), ("failure", "model")]),
        (None, "FINISH", [("unknown", ""), ("success", "agent"), ("success", "agent")]),
        ("unsure", "CONTINUE", [("unknown", ""), ("success", "agent"), ("unknown", "")]),
        (None, "ERROR", [("failure", "agent"), ("success", "agent"), ("failure", "agent")]),
    ],
)
def test_outcomes(tmp_path, verdict, status, expected):
    write_run(tmp_path, subtasks=[Subtask("a"), Subtask("b", status=status)], verdict=verdict)
    assert outcomes(one(tmp_path)) == expected


@every_generation
def test_host_only_run(tmp_path, generation):
    session = one(write_run(tmp_path, generation, subtasks=[Subtask(steps=[])], verdict=None))
    assert (session.episodes, session.applications) == ([], ["notepad.exe"])


def test_first_release_calls_the_host_app_agent(tmp_path):
    shared = {"Round": 0, "Request": "Greet", "Application": "notepad.exe"}
    host = shared | {"Agent": "AppAgent", "Step": 0, "Action": "set_focus()"}
    app = shared | {"Agent": "ActAgent", "Step": 1, "Function": "SetText", "Plan": "(1) Type.\n(2) Save."}
    save_rows(tmp_path, [host, app])
    [step] = one(tmp_path).episodes[0].steps
    assert (step.actions[0].function, step.plan) == ("SetText", ["(1) Type.", "(2) Save."])


@pytest.mark.parametrize("with_app_row", [True, False])
def test_error_rows_of_generation_a(tmp_path, with_app_row):
    rows = load_rows(write_run(tmp_path, "A", verdict=None))[:2]
    rows.append({"step": 2, "status": "ERROR", "response": "?", "error": "Not JSON"})
    if with_app_row:
        rows.append({"Step": 2, "Agent": "ActAgent", "Action": "()"})
    save_rows(tmp_path, rows)
    session = one(tmp_path)
    assert [step.error for step in session.episodes[0].steps] == ["", "Not JSON"]
    assert (session.outcome, session.outcome_reason) == ("failure", "Not JSON")


def test_action_sequence_with_hidden_and_real_failures(tmp_path):
    rows = load_rows(write_run(tmp_path))
    results = [{"status": "success", "return_value": "An error occurred: gone"}] + [{"status": "error"}] * 2
    del rows[2]["Status"]
    rows[2]["Action"] = [rows[2]["Action"][0] | {"Results": result} for result in results]
    save_rows(tmp_path, rows)
    step = one(tmp_path).episodes[0].steps[1]
    assert [(bool(a.error), a.skipped) for a in step.actions] == [(True, False), (True, False), (False, True)]
    assert step.status == "FINISH"


def test_a_tool_keeps_its_own_name_argument(tmp_path):
    write_run(tmp_path, "C", subtasks=[Subtask(steps=[Step("add_sheet", "", {"name": "Q3"})])])
    assert one(tmp_path).episodes[0].steps[0].actions[0].arguments == {"name": "Q3"}


def test_screenshot_fallback_and_absence(tmp_path):
    write_run(tmp_path, screenshots=False)
    (tmp_path / "action_step1_annotated.png").write_bytes(png())
    session = one(tmp_path)
    first, second = session.episodes[0].steps
    assert (first.screenshot.name, second.screenshot) == ("action_step1_annotated.png", None)
    assert session.warnings == ["No screenshot for 1 of 2 steps."]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "gbk"])
@pytest.mark.parametrize("layout", ["pretty", "joined", "array"])
def test_a_log_saved_again_keeps_its_identity(tmp_path, encoding, layout):
    before = one(write_run(tmp_path, "C", request="打印会议纪要"))
    texts = [json.dumps(row, ensure_ascii=False, indent=2, sort_keys=True) for row in load_rows(tmp_path)]
    text = {"pretty": "\r\n".join(texts), "joined": "".join(texts), "array": f"[{','.join(texts)}]"}[layout]
    (tmp_path / "response.log").write_bytes(text.replace('"cost": 0.0', '"cost": 0').encode(encoding))
    assert one(tmp_path) == before


@seeded
@given(cut=st.integers(0, 3000), zeros=st.sampled_from([0, 512]), rerun=st.booleans())
def test_a_log_cut_anywhere_keeps_its_whole_rows(tmp_path, cut, zeros, rerun):
    hashes = one(write_run(tmp_path, "C", request="打印会议纪要", screenshots=False)).row_hashes
    log = tmp_path / "response.log"
    whole = log.read_bytes()
    kept = whole[: whole.index(b"\n") + cut]
    log.write_bytes(kept + bytes(zeros) + (whole if rerun else b""))
    whole_rows = len(set(kept.splitlines()) & set(whole.splitlines()))
    sessions = list(read_path(tmp_path))
    assert [session.row_hashes for session in sessions] == [hashes[:whole_rows]] + [hashes] * rerun
    assert any("damaged" in text for text in sessions[0].warnings) == (len(kept.splitlines()) > whole_rows)


@every_generation
def test_two_runs_keep_their_own_screenshots_verdicts_and_plans(tmp_path, generation):
    write_run(tmp_path, generation, "first", [Subtask(steps=[Step()] * 6)], verdict="no")
    write_run(tmp_path, generation, "second", [Subtask(steps=[Step(), Step(control="OK")])], append=True)
    first, second = read_path(tmp_path)
    assert (first.name, first.outcome, second.outcome) == (second.name, "failure", "success")
    assert first.path != second.path
    shots = [step.screenshot and step.screenshot.read() for step in first.episodes[0].steps]
    assert shots == [None] * 4 + [png("firstaction_step5.png"), png("firstaction_step6.png")]
    assert first.episodes[0].final_screenshot is None
    assert second.episodes[0].steps[0].screenshot.read() == png("secondaction_step1.png")
    assert second.episodes[0].steps[0].plan == ["Use OK."]


@pytest.mark.parametrize(
    ("request_text", "status", "expected"),
    [("other", "FINISH", "success"), (REQUEST, "CONTINUE", "success"), (REQUEST, "FINISH", "unknown")],
)
def test_one_verdict_for_two_runs(tmp_path, request_text, status, expected):
    write_run(tmp_path, request=request_text, subtasks=[Subtask(status=status)], verdict=None)
    write_run(tmp_path, append=True)
    assert [session.outcome for session in read_path(tmp_path)] == ["unknown", expected]


def test_trailing_commas_and_decomposed_accents_change_nothing(tmp_path):
    before = one(write_run(tmp_path, "C", request='Type "[é,]"', verdict=None))
    log = tmp_path / "response.log"
    text = log.read_text(encoding="utf-8").replace("}\n", ", }\n").replace("é", "e\u0301")
    log.write_text(text, encoding="utf-8")
    assert one(tmp_path).row_hashes == before.row_hashes


def test_refusals(tmp_path):
    write_run(tmp_path)
    assert one(tmp_path, Limits(steps=1)).reason == "response.log has a run of 2 steps; the limit is 1."
    for text, reason in [
        ('{"constellation_before": {}}', "Galaxy"),
        ("", "is empty"),
        ("GET /index.html 200", "no whole UFO row"),
        ('{"a":' * 5000, "100 levels"),
        ('{"' * 5000, "not valid JSON"),
    ]:
        (tmp_path / "response.log").write_text(text, encoding="utf-8")
        assert reason in one(tmp_path).reason
    (tmp_path / "response.log").unlink()
    assert "no response.log" in one(tmp_path).reason


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_large_request_log_is_streamed(tmp_path, encoding):
    write_run(tmp_path, "C")
    line = '{"step": 0, "prompt": ["打印", "%s"]}\n'
    image = "data:image/png;base64," + "AB+/" * 2_000_000
    (tmp_path / "request.log").write_bytes((line % image).encode(encoding))
    tracemalloc.start()
    originals = {original.name: original.read() for original in one(tmp_path).originals}
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert originals["request.log"].decode() == line % "[image removed]"
    assert peak < 2_000_000


@seeded
@given(size=st.integers(1, 200), length=st.integers(0, 40))
def test_images_are_removed_wherever_the_chunks_end(size, length):
    line = b'{"a": "%s", "b": "' + b"text " * length + b'"}'
    data = (line % (b"data:image\\/png;base64," + b"AB\\/\\u002B" * length)) * 3
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    assert b"".join(without_images(chunks)) == (line % b"[image removed]") * 3


def places(value):
    for key in list(value) if isinstance(value, dict) else range(len(value)):
        yield value, key
        if isinstance(value[key], dict | list):
            yield from places(value[key])


@every_generation
@seeded
@given(data=st.data())
def test_any_key_may_be_missing_or_mistyped(tmp_path, generation, data):
    rows = load_rows(write_run(tmp_path, generation, screenshots=False))
    odd = st.sampled_from(
        [None, True, -1, 10**400, float("nan"), "", "a\0\ud800", [], [[1]], {}, {"a": [1]}, ...]
    )
    spots = [spot for row in rows for spot in places(row) if isinstance(spot[0], dict)]
    for index in data.draw(st.sets(st.integers(0, len(spots) - 1), max_size=12)):
        parent, key = spots[index]
        parent[key] = data.draw(odd)
        if parent[key] is ...:
            del parent[key]
    save_rows(tmp_path, rows)
    items = list(read_path(tmp_path))
    sessions = [item for item in items if isinstance(item, SessionRecord)]
    assert items
    for step in (step for session in sessions for episode in session.episodes for step in episode.steps):
        fields = [vars(step) | {"actions": None}, *map(vars, step.actions)]
        assert storable(fields) == fields
