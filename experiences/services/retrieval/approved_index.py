"""The index of every revision that some agent may get, by revision id.

`sync_index` writes the files. A process loads them, then applies whatever changed since before it answers.
With pgvector, one shared table takes the place of both the files and each process's copy.
"""

import json
import logging
import threading
import time
from collections.abc import Callable, Collection, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from django.db import Error, connection
from django.db.models import Exists, OuterRef, QuerySet
from filelock import FileLock, Timeout

from experiences.lib.atomic import retry_while_locked
from experiences.models import EVERYONE, Audience, Library, Revision
from experiences.search import NO_IDS, EmbeddingError, Ids, SavedIndex, VectorIndex, Vectors, calibration_for
from experiences.services import configuration
from experiences.services.errors import Refused
from experiences.services.retrieval import pgvector, vectors
from experiences.services.retrieval.pgvector import PgVectorIndex

logger = logging.getLogger(__name__)

BATCH = 200
# A request indexes up to this many new approvals itself. More than that are left to a background thread.
MOST_IN_A_REQUEST = 50
SECONDS_AFTER_ERROR = 10
SECONDS_BETWEEN_CHECKS = 3
_THIS_ONE_IF_IN_SERVICE = Revision.objects.in_service().filter(pk=OuterRef("pk"))
Progress = Callable[[int, int], None]
Index = VectorIndex | PgVectorIndex


@dataclass(frozen=True)
class SyncReport:
    added: int
    removed: int
    total: int


def index_file() -> Path:
    return settings.HOME / "index" / "approved.zip"


def uses_pgvector() -> bool:
    return configuration.current().EXPERIENCE_VECTOR_INDEX == "pgvector"


def sync_index(*, rebuild: bool = False, progress: Progress | None = None) -> SyncReport:
    """Bring the index files up to date with the approved revisions."""
    with _writers_lock():
        retry_while_locked(lambda: _progress_file().unlink(missing_ok=True))
        library = Library.get()
        saved = _empty_index(library) if rebuild else _open(library)
        held = saved.ids()
        wanted = set(Revision.objects.in_service().values_list("pk", flat=True))
        saved.remove(held - wanted)
        missing = wanted - held
        try:
            for done in _add(saved.added if isinstance(saved, SavedIndex) else saved, missing):
                if len(missing) > MOST_IN_A_REQUEST:
                    _progress_file().write_text(json.dumps([done, len(missing)]), encoding="utf-8")
                if progress and done:
                    progress(done, len(missing))
            if isinstance(saved, SavedIndex) and (held != wanted or not saved.label):
                saved.save({"made_from": _made_from(library), "version": library.version})
        finally:
            with suppress(OSError):  # Windows refuses while a page reads it.
                _progress_file().unlink()
    return SyncReport(added=len(missing), removed=len(held - wanted), total=len(wanted))


def progress() -> tuple[int, int] | None:
    """How many revisions are done and how many there are, while any process indexes many at once."""
    try:
        done, total = json.loads(_progress_file().read_text(encoding="utf-8"))
    except (OSError, ValueError):
        return None
    try:
        with _writers_lock().acquire(blocking=False):
            return None  # Left by a process that was killed.
    except Timeout:
        return done, total


def indexed_count() -> int:
    """How many revisions the files hold."""
    return len(_open(Library.get()).ids())


def holds(revision_id: int) -> bool:
    saved = _open(Library.get())
    return revision_id in saved.ids() if isinstance(saved, SavedIndex) else not saved.lacking([revision_id])


def _writers_lock() -> FileLock:
    index_file().parent.mkdir(parents=True, exist_ok=True)
    return FileLock(index_file().with_suffix(".lock"))


def _progress_file() -> Path:
    return index_file().with_name("progress.json")


@dataclass(eq=False)
class Snapshot:
    """This process's index, as of one version of the library."""

    # The database and the embedding model that it was made from.
    made_from: list[str]
    version: int = 0
    index: Index = field(default_factory=VectorIndex)
    # Set while a thread builds the snapshot that will replace this one.
    is_behind: bool = False


_lock = threading.Lock()
_snapshot = Snapshot(made_from=[])
# A server leaves long work to threads. A command does it at once, since it exits afterwards.
_is_server = False


def model_is_ready() -> bool:
    """Waits for a model that is on this machine. Only a command also waits for a download."""
    return vectors.search_embedder().is_ready(wait_for_download=not _is_server)


def catch_up() -> tuple[object, ...] | None:
    """Apply every decision committed so far to this process's index.

    Returns a value that changes whenever the library does, or None while a thread is still indexing.
    """
    global _snapshot
    with _lock:
        library = Library.get()
        if not _is_from_this_library(_snapshot.made_from, _snapshot.version, library):
            _snapshot = _load(library)
        if _snapshot.version < library.version and not _snapshot.is_behind:
            _apply_changes(_snapshot, library)
        return None if _snapshot.is_behind else (*_snapshot.made_from, _snapshot.version)


def neighbours(
    vector: Vectors, count: int, application: str, *, without: Ids = NO_IDS, among: Ids | None = None
) -> dict[int, Vectors]:
    """The nearest revisions and their vectors, best first, as of the last `catch_up`."""
    with nullcontext() if uses_pgvector() else _lock:
        nearest = _snapshot.index.neighbours(vector, count, application, without=without, among=among)
    return {pk: found for pk, _, found in nearest}


def warm_up() -> None:
    """Make this process a server, and load the index and the model before a request needs them."""
    global _is_server
    _is_server = True
    try:
        if model_is_ready():
            catch_up()
        calibration_for(vectors.search_embedder())
        vectors.search_embedder().embed_quickly("Ready")
    except (EmbeddingError, Refused) as error:
        logger.error("%s", error)
    finally:
        connection.close()


def keep_up() -> None:
    """For a server's own thread, so that a backlog of approvals does not wait for the next request."""
    while True:
        time.sleep(SECONDS_BETWEEN_CHECKS)
        # Errors are ignored here, because the next request will meet the same one and report it.
        with suppress(Error, EmbeddingError, OSError, Refused):
            if vectors.search_embedder().is_loaded:
                catch_up()
        connection.close()


def servable_among(few: QuerySet[Revision], audience: Audience = EVERYONE) -> QuerySet[Revision]:
    """The same rows as `few.servable(audience)`, for which SQLite would scan every approved experience."""
    return few.filter(Exists(Revision.objects.servable(audience).filter(pk=OuterRef("pk"))))


def _apply_changes(snapshot: Snapshot, library: Library) -> None:
    changed = Revision.objects.filter(experience__version__gt=snapshot.version)
    wanted = set(changed.filter(Exists(_THIS_ONE_IF_IN_SERVICE)).values_list("pk", flat=True))
    snapshot.index.remove(set(changed.values_list("pk", flat=True)) - wanted)
    missing = snapshot.index.lacking(wanted)
    if _is_server and len(missing) > MOST_IN_A_REQUEST:
        snapshot.is_behind = True
        threading.Thread(target=_replace, args=(snapshot,), daemon=True).start()
        return
    for _ in _add(snapshot.index, missing):
        pass
    snapshot.version = library.version


def _replace(behind: Snapshot) -> None:
    global _snapshot
    try:
        sync_index()  # If the worker is already syncing, this waits and then finds nothing to do.
        fresh = _load(Library.get())
        with _lock:
            _snapshot = fresh
    except Exception as error:
        logger.error("The index could not be brought up to date: %s", error)
        time.sleep(SECONDS_AFTER_ERROR)
        behind.is_behind = False
    finally:
        connection.close()


def _made_from(library: Library) -> list[str]:
    made_from = [str(library.identity), vectors.search_embedder().identity]
    return [*made_from, pgvector.table_id()] if uses_pgvector() else made_from


def _is_from_this_library(made_from: list[str], version: int, library: Library) -> bool:
    return made_from == _made_from(library) and version <= library.version


def _empty_index(library: Library) -> SavedIndex | PgVectorIndex:
    if uses_pgvector():
        pgvector.empty()
        return _open(library)
    return SavedIndex(index_file())


def _open(library: Library) -> SavedIndex | PgVectorIndex:
    """The files' index, or an empty one where they are missing, damaged or made from something else."""
    if uses_pgvector():
        return PgVectorIndex(_made_from(library))
    saved = SavedIndex.open(index_file())
    fits = saved.label and _is_from_this_library(saved.label["made_from"], saved.label["version"], library)
    return saved if fits else SavedIndex(index_file())


def _load(library: Library) -> Snapshot:
    saved = _open(library)
    if isinstance(saved, PgVectorIndex):
        return Snapshot(saved.made_from, index=saved)
    try:
        return Snapshot(_made_from(library), saved.label.get("version", 0), saved.load())
    except (OSError, ValueError) as error:
        logger.warning("Making the index again from the database: %s", error)
        return Snapshot(_made_from(library))


def _add(index: Index, revision_ids: Collection[int]) -> Iterator[int]:
    """Add them a batch at a time, yielding how many are done."""
    ids = sorted(revision_ids)
    yield 0
    for start in range(0, len(ids), BATCH):
        revisions = list(Revision.objects.filter(pk__in=ids[start : start + BATCH]).only("content"))
        found = vectors.for_lessons([revision.lesson for revision in revisions])
        index.add((r.pk, vector, r.lesson.applications) for r, vector in zip(revisions, found, strict=True))
        yield start + len(revisions)
