import hashlib
import itertools
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import faiss
import numpy as np
import pytest
import yaml

from experiences.ufo import store
from tests.ufo.lessons import FREEZE, LESSONS, files_for, vectors_for

OLD, NEW = files_for([FREEZE]), files_for(LESSONS)


def contents(folder):
    paths = [path for path in folder.rglob("*") if path.is_file() and path.suffix != ".lock"]
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}


def test_files_and_manifest(tmp_path):
    assert store.read_manifest(tmp_path) is None
    store.write_store(tmp_path, NEW)
    assert contents(tmp_path) == files_for(LESSONS)
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in NEW.items() if name != store.MANIFEST}
    assert store.read_manifest(tmp_path) == {"count": 3, "files": hashes}
    assert list(yaml.safe_load(NEW["experience.yaml"].decode("ascii"))) == [
        "example0",
        "example1",
        "example2",
    ]
    index = faiss.IndexFlatL2(768)
    index.add(vectors_for(lesson.request for lesson in LESSONS))
    assert faiss.serialize_index(index).tobytes() == NEW["experience_db/index.faiss"]


def test_vectors_of_another_model_are_refused():
    with pytest.raises(ValueError, match="768"):
        store.store_files([{"request": "a"}], np.zeros((1, 384)), {})


@pytest.mark.parametrize("name", ["experience.yaml", "experience_db/index.pkl", "experience_db/index.faiss"])
@pytest.mark.parametrize("was_ours", [False, True])
def test_someone_elses_files_are_left_alone(tmp_path, name, was_ours):
    if was_ours:
        store.write_store(tmp_path, OLD)
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_bytes(b"theirs")
    before = contents(tmp_path), set(tmp_path.rglob("*"))
    with pytest.raises(store.ForeignStore, match="has changed" if was_ours else "was not written"):
        store.write_store(tmp_path, NEW)
    assert (contents(tmp_path), set(tmp_path.rglob("*"))) == before


@pytest.mark.parametrize("renames", range(8))
def test_a_crash_at_any_point_is_recovered_from(tmp_path, monkeypatch, renames):
    store.write_store(tmp_path, OLD)
    count, replace = itertools.count(), Path.replace

    def crashing(source, target):
        if next(count) == renames:
            raise KeyboardInterrupt
        return replace(source, target)

    monkeypatch.setattr(Path, "replace", crashing)
    with pytest.raises(KeyboardInterrupt):
        store.write_store(tmp_path, NEW)
    left = contents(tmp_path)
    pair = ("experience_db/index.faiss", "experience_db/index.pkl")
    assert pair[0] not in left or any(all(left[name] == files[name] for name in pair) for files in (OLD, NEW))
    described = NEW if store.read_manifest(tmp_path)["count"] == 3 else OLD
    assert described.items() <= contents(tmp_path).items()
    store.write_store(tmp_path, OLD)
    assert contents(tmp_path) == OLD


def test_writers_take_turns(tmp_path):
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda files: store.write_store(tmp_path, files), [OLD, NEW] * 4))
    assert contents(tmp_path) in (OLD, NEW)
