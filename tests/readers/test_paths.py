import io
import json
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from experiences.readers import Limits, ReadError, SessionRecord, Unreadable, read_path
from tests.ufo_logs import REQUEST, png, write_run


def zipped(files, method=zipfile.ZIP_DEFLATED):
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", method) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return output.getvalue()


@pytest.fixture
def run(tmp_path):
    return {file.name: file.read_bytes() for file in write_run(tmp_path / "source").iterdir()}


@pytest.fixture
def upload(tmp_path):
    def read(data, limits=None, name="logs.zip"):
        path = tmp_path / "stored.tmp"
        path.write_bytes(data)
        for item in read_path(path, limits or Limits(), name=name):
            assert "stored.tmp" not in repr(item) and tmp_path.name not in repr(item)
            yield item

    return read


def test_a_bad_folder_does_not_stop_a_tree(tmp_path, run):
    tree = tmp_path / "tree"
    write_run(tree / "a")
    (write_run(tree / "b") / "response.log").write_bytes(b"oops")
    (tree / "c.zip").write_bytes(zipped({"inner.zip": zipped(run)}))
    (tree / "notes.docx").write_bytes(zipped({"word/document.xml": "<a/>"}))
    (tree / "pipeline.json").write_bytes(b'{"steps": ["build"]}')
    inner, good, bad = read_path(tree)
    assert (inner.name, good.name, bad.path) == ("inner", "a", str(tree / "b"))
    assert inner.row_hashes == good.row_hashes


def test_a_log_takes_its_siblings_unless_it_is_an_upload(tmp_path):
    log = write_run(tmp_path / "task") / "response.log"
    [local], [uploaded] = read_path(log), read_path(log, name="response.log")
    assert (local.name, local.outcome, uploaded.outcome) == ("task", "success", "unknown")


@pytest.mark.parametrize(
    ("prefix", "name"),
    [("", "logs"), ("a/task/", "task"), ("a\\task\\", "task"), ("../../", "logs"), ("/任务/", "任务")],
)
def test_zip_layouts(upload, run, prefix, name):
    files = {prefix + file.upper(): data for file, data in run.items()} | {"__MACOSX/response.log": b"junk"}
    found = [(s.name, s.outcome, s.episodes[0].steps[0].screenshot.read()) for s in upload(zipped(files))]
    assert found == [(name, "success", png(REQUEST + "action_step1.png"))]


@pytest.mark.parametrize(
    ("name", "encoding"), [("会议纪要", "gbk"), ("会议纪要", "utf-8"), ("Büro été", "cp850")]
)
def test_zip_names_without_the_utf8_flag(upload, run, name, encoding):
    raw = name.encode(encoding)
    stand_in = "Q" * len(raw)
    data = zipped({f"{stand_in}/{file}": data for file, data in run.items()})
    assert [session.name for session in upload(data.replace(stand_in.encode(), raw))] == [name]


@pytest.mark.parametrize("limit", ["files", "unpacked_bytes", "upload_bytes"])
def test_limits_hold_for_zips_but_not_local_trees(tmp_path, upload, run, limit):
    limits = Limits(**{limit: 3})
    [refusal] = upload(zipped(run), limits)
    assert refusal.reason.startswith("logs.zip holds") and refusal.reason.endswith(" is 3.")
    assert [session.request for session in read_path(tmp_path / "source", limits)] == [REQUEST]


def test_encrypted_cut_and_unknown_uploads(upload, run):
    encrypted = bytearray(zipped({"response.log": run["response.log"]}))
    encrypted[encrypted.rindex(b"PK\x01\x02") + 8] |= 1
    nested = zipped({"a.zip": zipped({"b.zip": zipped({"c.zip": zipped(run)})})})
    for data, reason in [
        (encrypted, "encrypted"),
        (zipped(run)[:-40], "damaged"),
        (zipped(run, zipfile.ZIP_BZIP2), "BZip2"),
        (nested, "3 zips deep"),
        (b"hello", "Expected a UFO log folder"),
        (b"", "empty"),
    ]:
        [refusal] = upload(data)
        assert reason in refusal.reason


def test_missing_path(tmp_path):
    [refusal] = read_path(tmp_path / "gone")
    assert refusal.path == str(tmp_path / "gone") and "cannot be read" in refusal.reason


def test_links_and_screenshot_paths_stay_inside(tmp_path):
    outside = write_run(tmp_path / "outside")
    folder = write_run(tmp_path / "tree" / "task", screenshots=False)
    try:
        (folder / "action_step1.png").symlink_to(outside / "action_step1.png")
    except OSError:
        pytest.skip("this account may not make symbolic links")
    (folder / "away").symlink_to(outside)
    (folder / "up").symlink_to(folder.parent)
    (folder / "self").symlink_to(folder / "self")
    names = ["../../outside/action_step1.png", str(outside / "action_step1.png"), "away/action_step1.png"]
    steps = [{"action": "click", "screenshot": name} for name in names]
    (folder / "session.json").write_text(json.dumps({"request": "x", "steps": steps}), encoding="utf-8")
    shots = [[step.screenshot for step in s.episodes[0].steps] for s in read_path(tmp_path / "tree")]
    assert shots == [[None] * 2, [None] * 3]


@settings(
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(changes=st.dictionaries(st.integers(1, 2500), st.integers(0, 255), min_size=1, max_size=8))
def test_a_damaged_zip_is_read_or_refused(upload, run, changes):
    data = bytearray(zipped(dict(sorted(run.items()))))
    for from_end, byte in changes.items():
        data[-from_end] = byte
    kinds = []
    for item in upload(data):
        kinds.append(type(item))
        for original in getattr(item, "originals", []):
            assert original.read()
        for step in (step for episode in getattr(item, "episodes", []) for step in episode.steps):
            try:
                assert not step.screenshot or step.screenshot.read().startswith(b"\x89PNG")
            except ReadError as error:
                assert step.screenshot.name in str(error)
    assert kinds and set(kinds) <= {SessionRecord, Unreadable}
