"""Whatever is done to the first step, agents get every approved step in order, and no other."""

import io
import json
import zipfile

import numpy as np
import pytest
import yaml

from experiences.lesson import FirstStep
from experiences.models import Library
from experiences.readers.records import Attachment, SessionRecord
from experiences.services.desk import review
from experiences.services.retrieval import runs, ufo_store
from experiences.ufo import store
from experiences.ufo.index_files import read_index
from experiences.ufo.records import OUR_KEY, from_record, to_record
from tests.site.helpers import approved, command, lesson, with_blanks

REQUEST = "Freeze the top row"
OLD = FirstStep(
    observation="Stale: Protect is in view.",
    thought="Stale: Protect comes first.",
    control_label="7",
    control_text="Protect",
    function="click_input",
    args={"button": "left"},
    status="CONTINUE",
    comment="Stale: clicking Protect.",
)
PROTECT, VIEW, FREEZE = "Click 'Protect'", "Click 'View'", "Click 'Freeze Panes'"
EDITS = {
    "deleted": (OLD, [VIEW, FREEZE]),
    "all deleted": (OLD, []),
    "added before": (OLD, ["Press Esc", PROTECT, VIEW]),
    "moved": (OLD, [VIEW, PROTECT, FREEZE]),
    "reworded": (OLD, [f"{PROTECT} only if the sheet is locked", VIEW]),
    "no example": (FirstStep(), ["Press Alt+W", FREEZE]),
}


@pytest.fixture
def any_vectors(monkeypatch):
    """These tests read a store's records, so UFO's large model need not be loaded."""
    monkeypatch.setattr(ufo_store, "embed_missing", lambda progress=None: None)
    monkeypatch.setattr(ufo_store.vectors, "known", lambda texts, embedder: set(texts))
    monkeypatch.setattr(
        ufo_store.vectors, "stored", lambda texts, embedder: dict.fromkeys(texts, np.zeros(768))
    )


def steps_in(example):
    """What an agent that copies the example would do."""
    if "action" in example:
        control, plan = example["action"]["arguments"].get("name"), example["plan"]
        assert example.get("arguments", example["action"]["arguments"]) == example["action"]["arguments"]
    else:
        control, plan = example["ControlText"], example["Plan"]
    return [f"Click '{control}'", *plan] if control else plan


def pull(agent, version=3, etag=""):
    return agent.http.get(f"/api/v1/ufo-store?version={version}", headers={"If-None-Match": etag})


@pytest.mark.parametrize(("first_step", "plan"), EDITS.values(), ids=EDITS)
def test_retrieve_gives_the_approved_steps(first_step, plan, agent, reviewer, embedder):
    approved(reviewer, first_step=first_step, plan=plan)
    for version in (1, 2, 3):
        for action_sequence in (False, True):
            [found] = agent.retrieve(REQUEST, ufo_version=version, action_sequence=action_sequence)
            assert found["plan"] == steps_in(found["example"]) == plan
            assert steps_in(found["ufo_record"]["example"]) == plan
            assert "Stale" not in json.dumps(found)


@pytest.mark.parametrize("version", [1, 2, 3])
def test_stores_give_the_approved_steps_and_import_unchanged(version, agent, reviewer, any_vectors, tmp_path):
    for name, (first_step, plan) in EDITS.items():
        approved(reviewer, name, first_step=first_step, plan=plan)
    command("export_ufo", tmp_path / "exported", "--ufo-version", version)
    zipfile.ZipFile(io.BytesIO(pull(agent, version).getvalue())).extractall(tmp_path / "pulled")

    for folder in ("exported", "pulled"):
        records = [document.metadata for document in read_index(tmp_path / folder / store.INDEX)[0]]
        assert [steps_in(record["example"]) for record in records] == [plan for _, plan in EDITS.values()]
        assert "Stale" not in json.dumps([record | {OUR_KEY: None} for record in records])
    report = command("import_experiences", tmp_path / "exported", "--json")
    assert (len(report["unchanged"]), report["imported"]) == (len(EDITS), [])


def test_a_store_holds_a_worked_example_and_keeps_the_blanks(reviewer, any_vectors, tmp_path):
    item = approved(reviewer, **with_blanks())
    command("export_ufo", tmp_path, "--ufo-version", 2)
    [record] = yaml.safe_load((tmp_path / store.RECORDS).read_bytes()).values()
    assert record["request"] == 'Replace every "Room 2" with "Room 5"'
    assert record["example"]["Args"] == {"text": "Room 2"}
    assert from_record(record) == item.live.lesson


def test_stores_of_an_older_format_are_made_again(agent, reviewer, any_vectors, monkeypatch, home):
    approved(reviewer, first_step=OLD, plan=[VIEW])
    with monkeypatch.context() as older:
        older.setattr(ufo_store, "RECORD_FORMAT", 1)
        command("export_ufo")
        held = pull(agent)
        held.getvalue()
    before = store.read_manifest(ufo_store.saved_path())

    fresh = pull(agent, etag=held["ETag"])
    ufo_store.refresh_saved()

    after = store.read_manifest(ufo_store.saved_path())
    assert (fresh.status_code, after["library_version"]) == (200, Library.get().served_version)
    assert before["etag"] != after["etag"]
    assert [path.name for path in (home / "exports").glob("*.zip")] == [f"ufo-3-{after['etag']}.zip"]


def inferred(record):
    shown = {"Request": record["request"], "Tips": record["Tips"], "Response": record["example"]}
    log = json.dumps({"step": 1, "prompt": [], "dynamic_examples": [shown]}).encode()
    originals = [Attachment("request.log", lambda: log)]
    return runs.infer_shown(SessionRecord("logs/a", "a", "ufo", REQUEST, [], originals=originals))


@pytest.mark.parametrize(("first_step", "plan"), EDITS.values(), ids=EDITS)
def test_the_revision_that_a_pulled_store_showed_is_worked_out(first_step, plan, reviewer):
    item = approved(reviewer, first_step=OLD, plan=[PROTECT, VIEW, FREEZE])
    before = item.live
    edited = lesson(first_step=first_step, plan=plan)
    item = review.approve(item, by=reviewer, seen=item.version, edited=edited)

    assert inferred(to_record(before.lesson, 2)) == [before]
    assert inferred(to_record(edited, 2)) == [item.live]


@pytest.mark.parametrize(("first_step", "plan"), EDITS.values(), ids=EDITS)
def test_a_store_of_an_older_format_is_still_recognised(first_step, plan, reviewer):
    item = approved(reviewer, first_step=first_step, plan=plan)
    text = item.live.lesson
    assert inferred(to_record(text, 2) | {"example": text.example | {"Plan": plan[1:]}}) == [item.live]


def test_a_worked_example_is_recognised(reviewer):
    item = approved(reviewer, **with_blanks())
    assert inferred(to_record(item.live.lesson, 3)) == [item.live]
