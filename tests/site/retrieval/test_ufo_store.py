import io
import zipfile

import pytest
import yaml
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError

from experiences import config
from experiences.models import AgentKey, Experience, Library
from experiences.services import worker
from experiences.services.desk import review
from experiences.services.retrieval import ufo_store
from experiences.ufo import ExperienceRetriever
from tests.site.helpers import approved, command, draft

HAND_WRITTEN = """
example0:
  example: {Function: click_input, ControlText: 视图, Plan: "(1) 点击“冻结窗格”"}
  Tips: "- 先滚动到顶部"
  request: 冻结首行
  app_list: [EXCEL.EXE]
example1: just a string
example7: {request: Save the file, Tips: [Press Ctrl+S], app_list: notepad.exe}
"""


@pytest.fixture
def hand_written(tmp_path):
    path = tmp_path / "experience.yaml"
    path.write_bytes(HAND_WRITTEN.encode("gbk"))
    return path


def requests_in(text):
    return [record["request"] for record in (yaml.safe_load(text) or {}).values()]


def pull(agent, etag=""):
    return agent.http.get("/api/v1/ufo-store?version=3", headers={"If-None-Match": etag})


def pulled_requests(response):
    return requests_in(zipfile.ZipFile(io.BytesIO(response.getvalue())).read("experience.yaml"))


def test_one_bad_record_is_named_and_the_rest_arrive_as_drafts_once(hand_written):
    for _ in range(2):
        with pytest.raises(CommandError, match="example1"):
            command("import_experiences", hand_written)
    assert sorted(map(str, Experience.objects.in_queue())) == ["Save the file", "冻结首行"]


def test_only_a_reviewer_can_vouch_and_not_over_a_rejection(hand_written, viewer, reviewer, desk):
    with pytest.raises(CommandError, match="reviewer role"):
        command("import_experiences", hand_written, "--approve-as", "viewer")

    def upload(**fields):
        file = SimpleUploadedFile("experience.yaml", hand_written.read_bytes())
        return desk.post("/library/import/", {"file": file, **fields})

    assert "example1" in upload().text
    first = Experience.objects.first()
    review.reject(first, by=reviewer, seen=first.version, reason="Wrong")
    upload(approve="on")
    assert list(Experience.objects.order_by("pk").values_list("state", flat=True)) == ["rejected", "approved"]


@pytest.mark.parametrize("version", [1, 2, 3])
def test_export_then_import_loses_no_text(tmp_path, reviewer, ufo_embedder, version):
    approved(reviewer, "冻结首行", tips=["one\ntwo", "- three"], wordings=["Lock the header"])
    approved(reviewer, "Print it", "notepad", kind="pitfall")
    draft("Unapproved")
    command("export_ufo", tmp_path / "store", "--ufo-version", version)
    report = command("import_experiences", tmp_path / "store", "--json")
    assert ([row["request"] for row in report["unchanged"]], report["imported"]) == (
        ["冻结首行", "Print it"],
        [],
    )


def test_an_exported_store_is_searchable(tmp_path, reviewer, ufo_embedder):
    for request in ("Send an e-mail", "Freeze the top row"):
        approved(reviewer, request)
    command("export_ufo", tmp_path / "store")
    (found,) = ExperienceRetriever(str(tmp_path / "store" / "experience_db")).retrieve(
        "lock the first row", 1
    )
    assert found.page_content == "Freeze the top row"


def test_a_store_that_we_did_not_write_is_never_overwritten(hand_written):
    with pytest.raises(CommandError, match=r"experience\.yaml|store"):
        command("export_ufo", hand_written.parent)
    assert hand_written.read_bytes() == HAND_WRITTEN.encode("gbk")


def test_the_saved_store_is_kept_up_to_date_and_a_removal_waits_for_no_vector(reviewer, ufo_embedder):
    saved = ufo_store.saved_path() / "experience.yaml"
    bad = approved(reviewer, "Bad")
    worker.jobs()["update store"]()
    assert not saved.exists()
    command("export_ufo")
    approved(reviewer, "New")
    review.suspend(bad, by=reviewer, reason="Harmful")
    update_store = worker.jobs()["update store"]
    update_store()
    assert requests_in(saved.read_bytes()) == []
    worker.jobs()["embed store"]()
    update_store()
    assert requests_in(saved.read_bytes()) == ["New"]


def test_the_route_waits_for_vectors_but_never_delays_a_removal(agent, reviewer, ufo_embedder):
    bad = approved(reviewer, "Bad")
    waiting = pull(agent)
    assert (waiting.status_code, waiting["Retry-After"]) == (503, "5")
    worker.jobs()["embed store"]()
    first = pull(agent)
    assert pulled_requests(first) == ["Bad"]
    draft("Unapproved")
    assert pull(agent, first["ETag"]).status_code == 304
    approved(reviewer, "New")
    review.suspend(bad, by=reviewer, reason="Harmful")
    assert pulled_requests(pull(agent, first["ETag"])) == []
    assert AgentKey.objects.get().pulled_version == Library.get().served_version


def test_switched_off_a_machine_pulls_an_empty_store(agent, reviewer, desk, configure, ufo_embedder):
    approved(reviewer, "Kept")
    assert desk.get("/library/export/ufo/").status_code == 202
    worker.jobs()["embed store"]()
    configure(RAG_EXPERIENCE=False)
    assert pulled_requests(pull(agent)) == []
    assert pulled_requests(desk.get("/library/export/ufo/")) == ["Kept"]


def test_retrieve_shapes_a_record_for_the_launcher(agent, reviewer, embedder):
    approved(reviewer)
    (old,), (new,) = (agent.retrieve("Freeze the top row", ufo_version=version) for version in (2, 3))
    assert old["ufo_record"]["example"]["Function"] == "click_input"
    assert new["ufo_record"]["example"]["action"]["function"] == "click_input"


def test_the_more_trusted_outcome_stands(agent):
    agent.post("outcomes", run_id="r", outcome="failure", source="checker")
    assert agent.post("outcomes", run_id="r", outcome="success").json() == {
        "run_id": "r",
        "outcome": "failure",
    }
    assert agent.post("outcomes", run_id="r", outcome="success", source="person").status_code == 422


def test_ufos_own_files_beat_the_config_file_that_setup_writes(tmp_path, home):
    folder = tmp_path / "UFO" / "ufo" / "config"
    folder.mkdir(parents=True)
    (folder / "config.yaml").write_text("RAG_EXPERIENCE: False\nRAG_EXPERIENCE_RETRIEVED_TOPK: 2")
    (folder / "config_dev.yaml").write_text("EXPERIENCE_SAVED_PATH: vectordb/team/")
    (home / "config.yaml").write_text("RAG_EXPERIENCE: true")
    loaded = config.combine(config.sources_for(home, {"UFO_CONFIG": str(folder)}))
    assert (loaded.RAG_EXPERIENCE, loaded.RAG_EXPERIENCE_RETRIEVED_TOPK) == (False, 2)
    assert home / loaded.EXPERIENCE_SAVED_PATH == tmp_path / "UFO" / "vectordb" / "team"
