import hashlib
import io
import json
import zipfile
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
import yaml
from experience_client import Client, ClientError, files
from experience_client.cli import main
from experience_client.pull import MANIFEST, STORE_FILES, pull

from experiences.search import Embedder
from experiences.services.desk import review
from experiences.services.retrieval import ufo_store
from tests.site.helpers import approved


def store_zip(edition, **replaced):
    content = {name: f"{edition} {name}".encode() for name in STORE_FILES}
    hashes = {name: hashlib.sha256(data).hexdigest() for name, data in content.items()}
    manifest = {"ufo_version": 3, "library_version": 1, "count": 1, "etag": edition, "files": hashes}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in (content | {MANIFEST: json.dumps(manifest)} | replaced).items():
            archive.writestr(name, data)
    return buffer.getvalue()


def contents(folder):
    return {p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()}


def editions(folder, names=STORE_FILES):
    return {(folder / name).read_bytes().split()[0] for name in names if (folder / name).exists()}


@pytest.fixture
def store(tmp_path):
    return tmp_path / "store"


@pytest.fixture
def server(fake_server):
    """Answers with `server.zipped`."""
    server = SimpleNamespace(zipped=store_zip("old"))
    server.url, server.seen = fake_server(lambda handler: handler.reply(200, server.zipped))
    server.client = Client(server.url, "key")
    return server


def test_a_store_follows_the_library(api, configure, reviewer, make_ufo, monkeypatch, capsys):
    configure(RAG_EXPERIENCE=True)
    item = approved(reviewer)
    # What the vectors hold does not matter here, and UFO's model is slow to load.
    monkeypatch.setattr(Embedder, "embed", lambda self, texts: np.ones((len(texts), 768), np.float32))
    ufo_store.embed_missing()
    ufo = make_ufo(2)
    store = ufo.folder / "vectordb/experience"

    assert main(["pull", str(store)]) == 0
    [record] = yaml.safe_load((store / "experience.yaml").read_bytes()).values()
    assert record["example"]["Function"] == "click_input"
    assert not pull(api, store, 2)

    review.suspend(item, by=reviewer, reason="Wrong")
    main(["check", str(ufo.folder)])
    assert "The library has changed since" in capsys.readouterr().out
    assert pull(api, store, 2)
    assert not yaml.safe_load((store / "experience.yaml").read_bytes())


@pytest.mark.parametrize("pulled_before", [False, True])
@pytest.mark.parametrize("name", STORE_FILES)
def test_a_store_that_is_not_ours_is_left_alone(name, pulled_before, server, store):
    if pulled_before:
        pull(server.client, store, 3)
    (store / name).parent.mkdir(parents=True, exist_ok=True)
    (store / name).write_bytes(b"saved by UFO")
    before = contents(store)

    with pytest.raises(ClientError, match=name):
        pull(server.client, store, 3)
    assert contents(store) == before


@pytest.mark.parametrize("zipped", [store_zip("new", **{"experience.yaml": "other"}), store_zip("new")[:99]])
def test_a_damaged_download_changes_nothing(zipped, server, store):
    pull(server.client, store, 3)
    before, server.zipped = contents(store), zipped
    with pytest.raises(ClientError, match="not a whole store"):
        pull(server.client, store, 3)
    assert contents(store) == before


def test_only_the_four_files_are_written_and_a_missing_one_comes_back(server, store):
    server.zipped = store_zip("old", **{"extra.txt": "x"})
    pull(server.client, store, 3)
    (store / "experience_db/index.pkl").unlink()
    pull(server.client, store, 3)
    pull(server.client, store, 3)
    assert set(contents(store)) == {*STORE_FILES, MANIFEST}
    assert [request.headers["If-None-Match"] for request in server.seen] == [None, None, '"old"']


def test_a_crash_at_any_point_mixes_no_index_and_the_next_pull_mends_it(server, tmp_path, monkeypatch):
    move = files.move
    for crash_at in count():
        store, moves = tmp_path / f"store{crash_at}", count()
        server.zipped = store_zip("old")
        pull(server.client, store, 3)
        (store / "experience_db/notes.txt").write_bytes(b"mine")

        def crashing(source, target, moves=moves, crash_at=crash_at):
            if next(moves) == crash_at:
                raise KeyboardInterrupt
            move(source, target)

        server.zipped = store_zip("new")
        with monkeypatch.context() as patch:
            patch.setattr(files, "move", crashing)
            try:
                pull(server.client, store, 3)
                break
            except KeyboardInterrupt:
                assert len(editions(store, STORE_FILES[1:])) <= 1

        server.zipped = store_zip("newest")
        pull(server.client, store, 3)
        assert editions(store) == {b"newest"}
        assert set(contents(store)) == {*STORE_FILES, MANIFEST, "experience_db/notes.txt"}
    assert crash_at > len(STORE_FILES)


def test_pull_waits_while_the_server_makes_vectors(fake_server, store, monkeypatch):
    replies = iter([(503, b'{"detail": "Not ready."}', [("Retry-After", "0")]), (200, store_zip("new"))])
    monkeypatch.setenv("EXPERIENCE_URL", fake_server(lambda handler: handler.reply(*next(replies)))[0])
    monkeypatch.setenv("EXPERIENCE_KEY", "key")
    assert main(["pull", str(store)]) == 0
    assert editions(store) == {b"new"}
