import copy
import json
import shutil

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiences.readers import Limits, SessionRecord, Unreadable, read_path
from experiences.readers.calls import failure_in
from experiences.readers.scripts import script_actions
from experiences.readers.targets import named_target
from experiences.summarizing.builtin import draft_builtin
from tests.readers import samples
from tests.readers.samples import END, MIDDLE, REQUEST, SAMPLES, THOUGHT, Lines, as_bytes, write

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)
# Applications, outcome, its source, and cost.
EXPECTED = {
    "atif": ([], "success", "checker", 0.5),
    "cua": ([], "unknown", "", 0.5),
    "browser-use": (["example.com"], "success", "agent", None),
    "osworld": (["gimp"], "failure", "checker", None),
    "windows-agent-arena": (["notepad"], "success", "checker", None),
    "tau-bench": ([], "success", "checker", None),
}
SCREENS = {"browser-use": [MIDDLE], "plain": [MIDDLE], "tau-bench": [], "opentelemetry": []}


def read_one(folder, content, name="run.json", **options):
    [item] = read_path(write(folder, {name: content}) / name, **options)
    return item


def facts(session):
    steps = session.episodes[0].steps
    return session.request, steps, session.outcome, session.cost, session.row_hashes, session.warnings


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("sample", SAMPLES)
def test_one_run_makes_one_session(tmp_path, sample, zipped):
    path = write(tmp_path / "logs", SAMPLES[sample])
    if zipped:
        path = tmp_path / shutil.make_archive(str(path), "zip", path)
    count = 0
    for session in read_path(path, request="Something else"):
        count += 1
        [episode] = session.episodes
        first, second = episode.steps
        assert (session.request, episode.request, session.warnings) == (REQUEST, REQUEST, [])
        assert (first.thought, first.screenshot) == (THOUGHT, None)
        shown = [each.read() for each in (second.screenshot, episode.final_screenshot) if each]
        assert shown == SCREENS.get(sample, [MIDDLE, END])
        found = (session.applications, session.outcome, session.outcome_source, session.cost)
        assert found == EXPECTED.get(sample, ([], "unknown", "", None))
        assert draft_builtin(episode).plan in (
            ["Click 'Save'", "Type 'Q3'"],
            ["Click 'Save button'", "Type 'Q3'"],
        )
        originals = b"".join(original.read() for original in session.originals)
        assert b"Q3" in originals and b"iVBOR" not in originals
    assert count == 1


def test_a_missing_request_must_be_supplied(tmp_path):
    history = {"history": samples.HISTORY[2:]}
    assert "--request" in read_one(tmp_path, history).reason
    session = read_one(tmp_path, history, request=" Type it ")
    assert (session.request, session.episodes[0].request) == ("Type it", "Type it")


def test_a_task_file_beside_the_folder_is_found_but_not_for_an_upload(tmp_path):
    run = write(tmp_path, SAMPLES["osworld"]) / "gimp" / "t1"
    for path in (run, run / "traj.jsonl"):
        assert [(s.request, s.name, s.applications) for s in read_path(path)] == [(REQUEST, "t1", ["gimp"])]
        [refusal] = read_path(path, name=path.name)
        assert "--request" in refusal.reason


def test_a_rerun_is_a_second_session_and_takes_the_score(tmp_path):
    rerun = Lines(
        [*samples.OSWORLD, {"step_num": 3, "action": "DONE"}, *samples.OSWORLD, {"Error": "Timeout"}]
    )
    earlier, later = read_path(write(tmp_path, SAMPLES["osworld"] | {"gimp/t1/traj.jsonl": rerun}))
    assert (earlier.outcome, earlier.outcome_source, earlier.is_earlier_run) == ("success", "agent", True)
    assert (later.outcome, later.outcome_source) == ("failure", "checker")
    assert later.warnings == ["The run reported: Timeout"]


def test_a_judge_beats_the_agents_claim(tmp_path):
    history = copy.deepcopy(samples.HISTORY)
    history[-1]["result"][0]["judgement"] = {"verdict": False, "failure_reason": "Wrong name"}
    session = read_one(tmp_path, {"history": history})
    assert (session.outcome, session.outcome_source, session.outcome_reason) == (
        "failure",
        "model",
        "Wrong name",
    )


def test_atif_continuations_and_subagents_are_no_sessions(tmp_path):
    steps = copy.deepcopy(samples.ATIF["steps"])
    steps[2]["observation"]["results"][0]["subagent_trajectory_ref"] = [{"trajectory_path": "helper.json"}]
    files = {
        "main.json": samples.ATIF | {"steps": steps[:3], "continued_trajectory_ref": "b.json"},
        "b.json": samples.ATIF | {"steps": steps[3:5], "continued_trajectory_ref": "a.json"},
        "a.json": samples.ATIF | {"steps": steps[5:]},
        "helper.json": samples.ATIF,
    }
    [session] = read_path(write(tmp_path, files))
    assert [step.actions[0].function for step in session.episodes[0].steps] == ["click", "type"]


@pytest.mark.parametrize(
    "content",
    [
        Lines(
            [{"type": "meta", "meta": {"schema_version": "ATIF-v2.0", "document_type": "trajectories"}}] * 2
        ),
        {"resourceSpans": []},
        [samples.ASKED, {"role": "assistant", "content": "Hello"}],
    ],
)
def test_unknown_formats_are_told_the_known_ones(tmp_path, content):
    reason = read_one(tmp_path, content).reason
    assert all(name in reason for name in ("UFO", "ATIF v1", "OpenAI", "Anthropic", "browser-use", "OSWorld"))


def test_a_log_of_api_calls_is_one_session_and_a_data_set_is_many(tmp_path):
    calls = Lines({"messages": samples.CHAT[:count]} for count in (2, 5, 9))
    assert facts(read_one(tmp_path, calls)) == facts(read_one(tmp_path, samples.CHAT))
    other = [{"role": "user", "content": "Other"}, *samples.CHAT[2:]]
    write(tmp_path, {"run.json": Lines([{"messages": samples.CHAT}, {"messages": other}])})
    found = [(session.request, b"Other" in session.originals[0].read()) for session in read_path(tmp_path)]
    assert found == [(REQUEST, False), ("Other", True)]


def test_a_cut_log_warns_and_has_grown_when_whole(tmp_path):
    whole = read_one(tmp_path, samples.CLAUDE_CODE)
    cut = read_one(tmp_path, as_bytes(Lines(samples.CLAUDE_CODE[:-1]))[:-9])
    assert cut.warnings == ["Lines that are cut off or damaged were skipped: 7."]
    assert whole.row_hashes[: len(cut.row_hashes)] == cut.row_hashes != whole.row_hashes


@pytest.mark.parametrize("indent", [None, 0, 2])
def test_a_cut_document_is_refused(tmp_path, indent):
    text = json.dumps({"messages": samples.CHAT}, indent=indent)
    assert "Not valid JSON" in read_one(tmp_path, text[:-30].encode()).reason


@pytest.mark.parametrize("messages", [samples.CHAT, samples.ANTHROPIC])
def test_an_unknown_role_is_named(tmp_path, messages):
    session = read_one(tmp_path, [*messages, {"role": "Human", "content": "Thanks"}])
    assert session.warnings == ["Messages with the unknown role 'human' were skipped."]


@pytest.mark.parametrize("content", [b"", Lines([{"Error": "Timeout"}])])
def test_a_result_folder_with_no_steps_is_reported(tmp_path, content):
    [refusal] = read_path(write(tmp_path, {"t1/traj.jsonl": content}))
    assert "holds no steps" in refusal.reason


def test_the_step_limit(tmp_path):
    assert "the limit is 1." in read_one(tmp_path, samples.CHAT, limits=Limits(steps=1)).reason


def test_results_are_joined_by_id_and_bad_arguments_are_kept(tmp_path):
    calls = [{"id": name, "function": {"name": name, "arguments": '{"cut'}} for name in "ab"]
    answers = [{"role": "tool", "tool_call_id": name, "content": f"Error: {name}"} for name in "ba"]
    session = read_one(tmp_path, [samples.ASKED, {"role": "assistant", "tool_calls": calls}, *answers])
    found = [(action.arguments, action.error) for action in session.episodes[0].steps[0].actions]
    assert found == [({"input": '{"cut'}, "Error: a"), ({"input": '{"cut'}, "Error: b")]


@pytest.mark.parametrize(
    ("result", "error"),
    [
        ("<returncode>127</returncode>\n<output>\nx: not found\n</output>", "Exit code 127: x: not found"),
        ("<returncode>1</returncode>\n<output>\n</output>", ""),
        ("EXIT CODE: 0\nerror: only a word", ""),
        ('{"output": "", "exit_code": 2, "error": null}', "Exit code 2"),
        ('{"error": "No such order"}', "No such order"),
        ("No error was found", ""),
    ],
)
def test_failures_in_results(result, error):
    assert failure_in(result) == error


@pytest.mark.parametrize(
    ("text", "target"),
    [
        ('Now I will click on the "Save as" item to go on.', "Save as"),
        ("I clicked File. Next, click the blue Send button, then wait.", "blue Send button"),
        ("点击“保存”按钮以完成。", "保存"),
        ("The icon is there, so I click on it.", ""),
        ("Click at (10, 20).", ""),
    ],
)
def test_named_targets(text, target):
    assert named_target(text) == target


def test_scripts_are_never_run(tmp_path):
    marker = tmp_path / "ran"
    code = f"pyautogui.click(open({str(marker)!r}, 'w').close())"
    assert [(action.function, action.arguments) for action in script_actions(code)] == [
        ("run_code", {"code": code})
    ]
    assert not marker.exists()


def retyped(value, spell):
    if isinstance(value, list):
        return type(value)(retyped(item, spell) for item in value)
    if not isinstance(value, dict):
        return value
    return {
        spell(key): spell(item)
        if key in ("role", "type", "source") and isinstance(item, str)
        else item
        if key == "arguments" or (key == "input" and isinstance(item, dict))
        else retyped(item, spell)
        for key, item in value.items()
    }


@seeded
@given(
    sample=st.sampled_from(sorted(SAMPLES)),
    encoding=st.sampled_from(["utf-8-sig", "utf-16", "utf-16-be", "utf-32", "gb18030"]),
    line_end=st.sampled_from(["\n", "\r\n", "\r", " \n"]),
    spell=st.sampled_from([str, str.upper, str.title, " {} ".format]),
)
def test_files_as_people_save_them(tmp_path_factory, sample, encoding, line_end, spell):
    files = {
        name: content
        if isinstance(content, bytes)
        else as_bytes(retyped(content, spell)).decode().replace("\n", line_end).encode(encoding)
        for name, content in SAMPLES[sample].items()
    }
    [clean] = read_path(write(tmp_path_factory.mktemp("clean"), SAMPLES[sample]))
    [saved] = read_path(write(tmp_path_factory.mktemp("saved"), files))
    assert facts(saved) == facts(clean)


def places_in(value):
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from places_in(value[key])


@settings(seeded, max_examples=200)
@given(sample=st.sampled_from(sorted(SAMPLES)), data=st.data())
def test_any_value_anywhere_gives_sessions_or_a_refusal(tmp_path_factory, sample, data):
    files = copy.deepcopy(SAMPLES[sample])
    places = [place for content in files.values() for place in places_in(content)]
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = data.draw(
        st.sampled_from([None, "", " ", 0, True, 1e308, "x", [], {}, [None], [{}], [[1]]])
    )
    found = list(read_path(write(tmp_path_factory.mktemp("odd"), files)))
    assert found
    for item in found:
        if isinstance(item, Unreadable):
            assert item.reason
        else:
            assert isinstance(item, SessionRecord) and draft_builtin(item.episodes[0]).request
