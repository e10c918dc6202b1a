import base64
import json
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import yaml

from experiences.config import Config
from experiences.readers import ReadError
from experiences.search import EmbeddingError
from experiences.summarizing import ModelClient, ModelError
from experiences.ufo import ExperienceRetriever, ExperienceSummarizer, retriever, updating
from tests.fake_model import GOOD_REPLY, FakeModel
from tests.ufo.lessons import vectors_for
from tests.ufo_logs import Subtask, png, write_run

PRICES = {"openai/fake-model": {"input": 0.01, "output": 0.05}}


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    for name in Config.model_fields:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("EXPERIENCE_HOME", str(tmp_path))


@pytest.fixture
def logs(tmp_path):
    folder = write_run(tmp_path / "run", subtasks=[Subtask("First"), Subtask("Second", "EXCEL.EXE")])
    return ExperienceSummarizer.read_logs(shutil.make_archive(folder, "zip", folder))


@pytest.fixture
def no_model(monkeypatch):
    for module in (retriever, updating):
        monkeypatch.setattr(module, "embed", vectors_for)


def summary(request, app="notepad.exe"):
    return {"example": {"Thought": "Go."}, "Tips": "- Look.", "request": request, "app_list": [app]}


def test_importing_needs_neither_django_nor_torch():
    code = "from experiences.ufo import *; import sys; sys.exit(bool({'django', 'torch'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_without_a_model_the_built_in_drafter_writes(logs):
    summaries, cost = ExperienceSummarizer().get_summary_list(logs)
    assert [(s["request"], s["app_list"]) for s in summaries] == [
        ("First", ["notepad.exe"]),
        ("Second", ["EXCEL.EXE"]),
    ]
    assert (summaries[0]["example"]["Args"], cost) == ({"text": "hello"}, 0)
    with pytest.raises(ModelError, match="No model is named"):
        ExperienceSummarizer().get_summary([])


@pytest.mark.parametrize("is_visual", [True, False])
def test_the_model_comes_from_the_servers_settings(tmp_path, logs, is_visual):
    with FakeModel() as model:
        settings = {"APP_AGENT": {"API_MODEL": "fake-model", "API_BASE": model.base_url}, "PRICES": PRICES}
        (tmp_path / "config.yaml").write_text(json.dumps(settings), encoding="utf-8")
        summarizer = ExperienceSummarizer(is_visual)
        found, cost = summarizer.get_summary(summarizer.build_prompt(logs[0]))
        assert summarizer.get_summary_list(logs)[1] == pytest.approx(0.04)
    assert found == {"example": dict(list(GOOD_REPLY.items())[:9]), "Tips": f"- {GOOD_REPLY['Tips'][0]}"}
    assert cost == pytest.approx(0.02)
    assert [bool(request.images) for request in model.requests] == [is_visual] * 3


def test_a_bad_reply_loses_no_other_summary(logs):
    with FakeModel("Sorry.", "Sorry.", GOOD_REPLY, "Sorry.") as model:
        summarizer = ExperienceSummarizer(client=ModelClient([model.endpoint()], PRICES))
        with pytest.warns(UserWarning, match=r"\(First\).*no JSON"):
            summaries, cost = summarizer.get_summary_list(logs)
        assert ([s["request"] for s in summaries], cost) == (["Second"], pytest.approx(0.06))
        assert [partition["subtask"] for partition, _ in summarizer.failures] == ["First"]
        with pytest.warns(UserWarning), pytest.raises(ModelError, match="no JSON"):
            summarizer.get_summary_list(logs)


def test_an_unknown_cost_is_a_number_and_a_warning(logs):
    with FakeModel() as model, pytest.warns(UserWarning, match="cost of calling fake-model is unknown"):
        assert ExperienceSummarizer(client=ModelClient([model.endpoint()])).get_summary_list(logs)[1] == 0


@pytest.mark.parametrize("generation", ["A", "B"])
def test_ufos_own_partitions(tmp_path, generation):
    log = (write_run(tmp_path / "run", generation) / "response.log").read_text(encoding="utf-8")
    rows, image = (
        list(map(json.loads, log.splitlines())),
        f"data:image/png;base64,{base64.b64encode(png()).decode()}",
    )
    if generation == "A":
        steps = {f"step_{n}": {"response": row, "screenshot": {"raw": image}} for n, row in enumerate(rows)}
        partition = {"request": "Greet", "round": 0, **steps}
    else:
        partition = {
            "subtask": "Greet",
            "logs": [r | {"ScreenshotURLs": {"CleanScreenshot": image}} for r in rows[1:3]],
        }
    [found], _ = ExperienceSummarizer().get_summary_list([partition])
    assert (found["request"], found["example"]["Plan"]) == ("Greet", ["Click 'Save'"])
    assert "image_url" in json.dumps(ExperienceSummarizer().build_prompt(partition))


@pytest.mark.parametrize("text", ["example0: a # mine\nexample2: b", "{example0: a, example2: b}"])
def test_a_gap_overwrites_nothing(tmp_path, text):
    path = tmp_path / "experience.yaml"
    path.write_text(text, encoding="utf-8")
    ExperienceSummarizer.create_or_update_yaml([summary("新") | {"Tips": ["Look."]}], str(path))
    after = path.read_text(encoding="ascii")
    assert yaml.safe_load(after) == {"example0": "a", "example2": "b", "example3": summary("新")}
    assert ("# mine" in after) == ("# mine" in text)


def test_writers_at_once_lose_nothing(tmp_path, no_model):
    def save(number):
        ExperienceSummarizer.create_or_update_yaml([summary(f"r{number}")], tmp_path / "experience.yaml")
        ExperienceSummarizer.create_or_update_vector_db([summary(f"r{number}")], tmp_path / "experience_db")

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(save, range(8)))
    assert len(yaml.safe_load((tmp_path / "experience.yaml").read_bytes())) == 8
    found = ExperienceRetriever(tmp_path)
    assert all(found.retrieve(f"r{n}", 1)[0].metadata == summary(f"r{n}") for n in range(8))


def test_the_filter_runs_before_the_nearest_are_chosen(tmp_path, no_model):
    ExperienceSummarizer.create_or_update_vector_db(
        [summary("a")] * 30 + [summary("b", "x.exe")], tmp_path / "db"
    )
    for wanted in (lambda record: "x.exe" in record["app_list"], {"app_list": ["x.exe"]}):
        assert [d.page_content for d in ExperienceRetriever(tmp_path / "db").retrieve("a", 5, wanted)] == [
            "b"
        ]


def test_a_damaged_store_is_named_and_kept(tmp_path, no_model):
    ExperienceSummarizer.create_or_update_vector_db([summary("a")], tmp_path / "db")
    (tmp_path / "db/index.pkl").write_bytes(b"[broken")
    with pytest.warns(UserWarning, match="index.pkl is damaged"):
        found = ExperienceRetriever(tmp_path / "db")
    assert (found.indexer, found.retrieve("a", 5)) == (None, [])
    with pytest.raises(ReadError, match="Nothing was added"):
        ExperienceSummarizer.create_or_update_vector_db([summary("b")], tmp_path / "db")
    with pytest.raises(ReadError, match="Nothing was added"):
        ExperienceSummarizer.create_or_update_yaml([summary("b")], tmp_path / "db/index.pkl")
    assert (tmp_path / "db/index.pkl").read_bytes() == b"[broken"


def test_retrieval_with_ufos_embedding_model(tmp_path, missing):
    try:
        summaries = [summary("Send an email to Ann"), summary("Freeze the header row")]
        ExperienceSummarizer.create_or_update_vector_db(summaries, tmp_path / "db")
    except EmbeddingError as error:
        missing(str(error))
    [found] = ExperienceRetriever(tmp_path / "db").retrieve("keep the top row visible", 1)
    assert found.page_content == "Freeze the header row"
