"""Against real LangChain. `.ci/langchain` installs both versions and runs this."""

import json
import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

from experiences.ufo import read_store, store
from experiences.ufo.index_files import read_index
from experiences.ufo.records import to_record
from tests.ufo.lessons import CHINESE, FREEZE, LESSONS, files_for, vectors_for

PYTHONS = os.environ.get("EXPERIENCE_TEST_LANGCHAIN", "").split(os.pathsep)
pytestmark = pytest.mark.skipif(not PYTHONS[0], reason="run by .ci/langchain")
THEIRS = {"example": {"Thought": "Print."}, "Tips": "- Check the tray.", "request": "Print", "app_list": []}


@pytest.fixture(params=enumerate(["0.1.11", "0.3.27"]), ids=lambda param: param[1])
def agent(request):
    place, version = request.param

    def run(folder):
        texts = [CHINESE.request, "Print"]
        job = {
            "folder": str(folder),
            "query": CHINESE.request,
            "application": "EXCEL.EXE",
            "add": THEIRS,
            "vectors": dict(zip(texts, vectors_for(texts).tolist(), strict=True)),
        }
        command = [PYTHONS[place], Path(__file__).with_name("langchain_agent.py")]
        done = subprocess.run(command, input=json.dumps(job), capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        result = json.loads(done.stdout)
        assert result["version"] == version
        return result

    return run


@pytest.mark.parametrize("version", [1, 2, 3])
def test_langchain_uses_our_store_and_we_read_what_it_saves(tmp_path, agent, version):
    store.write_store(tmp_path, files_for(LESSONS, version))
    folder, requests = tmp_path / "experience_db", ["Print", *(lesson.request for lesson in LESSONS)]

    result = agent(folder)

    assert result["nearest"] == [[CHINESE.request, to_record(CHINESE, version, action_sequence=True)]]
    assert result["filtered"] == [FREEZE.request]
    assert result["saved"] == sorted(requests)
    theirs, *ours = read_store(folder)
    assert (theirs.tip_texts, ours) == (["Check the tray."], LESSONS)
    documents, vectors = read_index(folder)
    assert [document.page_content for document in documents] == requests
    assert np.array_equal(vectors, vectors_for(requests))
    with pytest.raises(store.ForeignStore, match="has changed"):
        store.write_store(tmp_path, files_for([]))


def test_an_empty_store(tmp_path, agent):
    store.write_store(tmp_path, files_for([]))
    result = agent(tmp_path / "experience_db")
    assert (result["nearest"], result["filtered"], result["saved"]) == ([], [], ["Print"])
