"""Approved experiences as a store that stock UFO loads."""

import hashlib
import io
import threading
import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

import numpy as np
from django.conf import settings
from filelock import FileLock

from experiences.lib.atomic import write_atomically
from experiences.models import AgentKey, Library, Revision
from experiences.search import Embedder, EmbeddingError, embedder_named
from experiences.services import configuration
from experiences.services.errors import NotReady, Refused
from experiences.services.retrieval import vectors
from experiences.services.retrieval.approved_index import Progress
from experiences.ufo import store
from experiences.ufo.index_files import DIMENSIONS
from experiences.ufo.records import to_record

BATCH = 64
# Increase this when the format of a record changes, so that every store and cached zip is made again.
RECORD_FORMAT = 2


@dataclass(frozen=True)
class Contents:
    """The servable revisions that have UFO's vector. The others are added once they are embedded."""

    library: Library
    revision_ids: list[int]
    missing: int

    def etag(self, ufo_version: int) -> str:
        described = f"{self.library.identity} {RECORD_FORMAT} {ufo_version} {self.revision_ids}"
        return hashlib.sha256(described.encode()).hexdigest()[:32]


@dataclass(frozen=True)
class Download:
    etag: str
    # None when the asker holds this store already.
    file: BinaryIO | None


def saved_path() -> Path:
    return settings.HOME / Path(configuration.current().EXPERIENCE_SAVED_PATH).expanduser()


def export(folder: Path, ufo_version: int, progress: Progress | None = None) -> int:
    """Write the whole store, embedding what it needs first. Returns the number of records."""
    if folder.resolve() == saved_path().resolve():
        _mark_store_wanted()
    embed_missing(progress)
    with _writing():
        contents = _contents()
        _write(folder, contents, ufo_version)
    return len(contents.revision_ids)


def refresh_saved() -> bool:
    """Update the store at EXPERIENCE_SAVED_PATH, if we wrote it. Returns False while vectors are missing."""
    with _writing():
        manifest = store.read_manifest(saved_path())
        if not manifest or manifest.get("library") != str(Library.get().identity):
            return True
        contents = _contents()
        if manifest.get("etag") != contents.etag(manifest["ufo_version"]):
            _write(saved_path(), contents, manifest["ufo_version"])
    return not contents.missing


def download(ufo_version: int, *, held_etag: str = "", key: AgentKey | None = None) -> Download:
    contents = prepare()
    if key and not configuration.current().RAG_EXPERIENCE:
        contents = Contents(contents.library, [], 0)
    etag = contents.etag(ufo_version)
    # An outdated store may hold a suspended experience, so its owner gets what is ready without waiting.
    if contents.missing and held_etag in ("", etag):
        raise NotReady(
            f"UFO's vectors are still being made for {contents.missing:,} experiences. "
            "If this does not change, the worker is not running, or its log says why."
        )
    result = Download(etag, None if etag == held_etag else _zip(contents, ufo_version))
    if key:
        AgentKey.objects.filter(pk=key.pk).update(pulled_version=contents.library.served_version)
    return result


def embed_missing(progress: Progress | None = None) -> None:
    texts = set(_texts().values())
    missing = sorted(texts - vectors.known(texts, _embedder()), key=len)
    for start in range(0, len(missing), BATCH):
        try:
            vectors.for_texts(missing[start : start + BATCH], _embedder())
        except EmbeddingError as error:
            # The advice that follows the cause is for the search model, which can be swapped for another.
            _note_problem(str(error).partition(" Set the environment variable")[0])
            raise
        _note_problem("")
        if progress:
            progress(min(start + BATCH, len(missing)), len(missing))
    _note_problem("")


def prepare() -> Contents:
    """Have the worker make the vectors that are missing, and say how far it has got."""
    _mark_store_wanted()
    return _contents()


def _note_problem(problem: str) -> None:
    if Library.get().ufo_store_problem != problem:
        Library.objects.update(ufo_store_problem=problem)


def _embedder() -> Embedder:
    return embedder_named(store.EMBEDDING_MODEL)


def _mark_store_wanted() -> None:
    if not Library.get().ufo_store_wanted:
        Library.objects.update(ufo_store_wanted=True)


def _writing() -> FileLock:
    """Held from reading the database to writing, so that an older store never overwrites a newer one."""
    return FileLock(settings.HOME / "ufo-store.lock")


def _texts() -> dict[int, str]:
    rows = Revision.objects.servable().order_by("experience").values_list("pk", "request")
    return {pk: store.embedding_text(request) for pk, request in rows}


_complete: Contents | None = None


def _contents() -> Contents:
    global _complete
    library, last = Library.get(), _complete
    if last and (last.library.identity, last.library.served_version) == (
        library.identity,
        library.served_version,
    ):
        return last
    texts = _texts()
    known = vectors.known(texts.values(), _embedder())
    ready = [pk for pk, text in texts.items() if text in known]
    contents = Contents(library, ready, missing=len(texts) - len(ready))
    if not contents.missing:
        _complete = contents
    return contents


def _files(contents: Contents, ufo_version: int) -> dict[str, bytes]:
    by_id = Revision.objects.only("content", "request", "number", "experience").in_bulk(contents.revision_ids)
    revisions = [by_id[pk] for pk in contents.revision_ids]
    texts = [store.embedding_text(revision.request) for revision in revisions]
    found = vectors.stored(texts, _embedder())
    # A store cannot know its reader's ACTION_SEQUENCE, and this format works with it on or off.
    records = [
        to_record(
            r.lesson, ufo_version, action_sequence=True, source={"id": r.experience_id, "revision": r.number}
        )
        for r in revisions
    ]
    about = {
        "ufo_version": ufo_version,
        "library": str(contents.library.identity),
        "library_version": contents.library.served_version,
        "count": len(records),
        "etag": contents.etag(ufo_version),
    }
    matrix = np.array([found[text] for text in texts], np.float32).reshape(-1, DIMENSIONS)
    return store.store_files(records, matrix, about)


def _write(folder: Path, contents: Contents, ufo_version: int) -> None:
    try:
        store.write_store(folder, _files(contents, ufo_version))
    except store.ForeignStore as error:
        raise Refused(str(error)) from error


_zipping = threading.Lock()


def _zip(contents: Contents, ufo_version: int) -> BinaryIO:
    """Kept on disk, since every machine asks for the same one."""
    path = settings.HOME / "exports" / f"ufo-{ufo_version}-{contents.etag(ufo_version)}.zip"
    with _zipping:
        with suppress(FileNotFoundError):
            return path.open("rb")
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, data in _files(contents, ufo_version).items():
                archive.writestr(name, data)
        for older in path.parent.glob(f"ufo-{ufo_version}-*.zip"):
            with suppress(OSError):  # Windows keeps a file that is being sent.
                older.unlink()
        write_atomically(path, buffer.getvalue())
        buffer.seek(0)
        return buffer
