import pickle
import shutil

import pytest

from experiences.readers import Limits, Unreadable
from experiences.ufo import read_store, store
from experiences.ufo.pickles import Document, dump_documents
from tests.ufo.lessons import LESSONS, files_for

RECORD = """\
example0:
  example:
    Thought: 打开视图选项卡
    ControlLabel: 007
    ControlText: No
    Function: SetText
    Args: {text: 2024-03-01, times: 2, clear: True}
    Plan: "(1) Press Enter.\\n(2) Save.\\n<FINISH>"
  Tips:
  - Note: save first
  request: 12:30
  app_list: EXCEL.EXE, notepad.exe
"""


@pytest.fixture
def read(tmp_path):
    def read(content, **limits):
        (tmp_path / "temporary").write_bytes(content.encode() if isinstance(content, str) else content)
        return list(read_store(tmp_path / "temporary", Limits(**limits), name="mine.yaml"))

    return read


def test_text_stays_as_typed(read):
    [lesson] = read(RECORD)
    assert (lesson.request, lesson.applications) == ("12:30", ["EXCEL.EXE", "notepad.exe"])
    assert (lesson.first_step.control_label, lesson.first_step.function) == ("007", "SetText")
    assert lesson.first_step.args == {"text": "2024-03-01", "times": 2, "clear": True}
    assert lesson.plan == ["Type '2024-03-01' into 'No'", "Press Enter.", "Save."]
    assert lesson.tip_texts == ["Note: save first"]


@pytest.mark.parametrize(
    "content",
    [
        RECORD.encode("utf-16"),
        RECORD.encode("gb18030"),
        RECORD.replace("\n", "\r\n").encode("utf-8-sig"),
        RECORD.replace("Tips", "tips").replace("ControlText", "control_text").replace("request", "Request"),
        RECORD.replace("  ", "\t"),
        RECORD.replace("    ", "\t"),
        RECORD.replace("Function: ", "Function:\xa0"),
        f"```yaml\n{RECORD}```\n",
        RECORD.replace("example0:", "-"),
        RECORD.replace("example0:", ""),
        f"# Ours\n---\nversion: 1.0\n{RECORD}...\n\x1a",
    ],
)
def test_ways_of_saving_read_the_same(read, content):
    assert read(content) == read(RECORD)


def test_repeated_names_and_aliases(read):
    first = RECORD.replace("example0:", "example0: &first")
    found = read(first + RECORD.replace("12:30", "Other") + "example1: {<<: *first, request: Third}")
    assert [lesson.request for lesson in found] == ["12:30", "Other", "Third"]


@pytest.mark.parametrize(
    ("bad", "reason"),
    [
        ("  request: 'never closed\n", "not valid YAML at line"),
        ("  request: a: b\n", "not valid YAML at line 14"),
        ("  Tips: Save.\n", "no request"),
        ("  - a list\n", "must hold keys"),
        ("  request: a\n  request: b\n", "request twice"),
        ("  request: a\n  example: {Args: [1]}\n", "Args must hold"),
        ("  request: a\n  Tips: b\n  experience_base: {kind: odd}\n", "block is damaged"),
        ("  request: &me [*me]\n", "aliases repeat too much"),
        ("  request: " + "[" * 100_000 + "\n", "limit is 100 levels"),
        (
            "  a0: &a0 [x]\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60)),
            "aliases",
        ),
    ],
    ids=lambda value: value[:24],
)
def test_one_bad_record_is_named_and_the_rest_arrive(read, bad, reason):
    before, fault, after = read(f"{RECORD}example7:\n{bad}{RECORD}")
    assert [before] == [after] == read(RECORD)
    assert fault.path == "mine.yaml: example7 (line 13)"
    assert reason in fault.reason


def test_folders_trees_indexes_and_zips(tmp_path, read):
    tree = tmp_path / "tree"
    store.write_store(tree / "a", files_for(LESSONS[:1]))
    store.write_store(tree / "b", files_for(LESSONS[1:]))
    (tree / "b" / "experience.yaml").unlink()
    (tree / "prompt.yaml").write_text("example1:\n  Request: Not a record\n  Tips: [a]\n", encoding="utf-8")
    assert list(read_store(tree)) == LESSONS
    shutil.make_archive(tmp_path / "all", "zip", tree)
    assert read((tmp_path / "all.zip").read_bytes()) == LESSONS


@pytest.mark.parametrize(
    ("content", "reason"),
    [
        (b"", "is empty"),
        (b"MAX_STEP: 30\n", "No experiences found"),
        (b"\x89PNG\r\n\x1a\n\0\0\1\2", "No experiences found"),
        (dump_documents([Document("How to print", {"title": "Help", "text": "..."})]), "help documents"),
        (files_for(LESSONS)["experience_db/index.pkl"][:-40], "damaged"),
        (files_for(LESSONS)["experience_db/index.faiss"], "only vectors"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_files_are_declined(read, content, reason):
    [fault] = read(content)
    assert reason in fault.reason


def test_the_upload_limit(read):
    assert "the limit for an upload is 10" in read(RECORD, upload_bytes=10)[0].reason


def test_a_pickle_is_never_executed(tmp_path, read):
    marker = tmp_path / "marker"

    class MakesMarker:
        def __reduce__(self):
            return open, (str(marker), "w")

    assert isinstance(read(pickle.dumps(MakesMarker()))[0], Unreadable)
    good = {"request": "a", "Tips": "b"}
    fault, lesson = read(dump_documents([Document("a", good | {"x": MakesMarker()}), Document("a", good)]))
    assert ("Python object" in fault.reason, lesson.tip_texts) == (True, ["b"])
    assert not marker.exists()


def test_joined_stores_may_repeat_an_anchor(read):
    part = "example0: {request: &a %s, Tips: *a}\n"
    assert [lesson.tip_texts for lesson in read(part % "One" + part % "Two")] == [["One"], ["Two"]]


def test_the_limit_on_values_is_for_each_record(read, monkeypatch):
    monkeypatch.setattr("experiences.ufo.yaml_entries._MOST_NODES", 100)
    *good, bad = read(RECORD * 20 + f"example1: {[1] * 100}")
    assert [lesson.request for lesson in good] == ["12:30"] * 20
    assert "the limit for one record is 100" in bad.reason
