"""The FAISS index of approved revisions, by revision id.

`sync_index` writes a file. A server loads it, then applies whatever changed since before it answers.
"""

import logging
import threading
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from django.conf import settings
from django.db import connection
from filelock import FileLock

from experiences.atomic import write_atomically
from experiences.models import Library, Revision
from experiences.search import EmbeddingError, VectorIndex
from experiences.services import vectors

logger = logging.getLogger(__name__)

BATCH = 500
Progress = Callable[[int, int], None]


@dataclass
class Snapshot:
    """The index as of one version of the library."""

    # The database and the embedding model that it was made from.
    made_from: list[str]
    version: int = 0
    index: VectorIndex = field(default_factory=VectorIndex)

    def fits(self, library: Library) -> bool:
        return self.made_from == _made_from(library) and self.version <= library.version


@dataclass(frozen=True)
class SyncReport:
    added: int
    removed: int
    total: int


def index_file() -> Path:
    return settings.HOME / "index" / "approved.zip"


def sync_index(*, rebuild: bool = False, progress: Progress | None = None) -> SyncReport:
    """Bring the file level with the approved revisions."""
    index_file().parent.mkdir(parents=True, exist_ok=True)
    with FileLock(index_file().with_suffix(".lock")):
        library = Library.get()
        snapshot = Snapshot(_made_from(library)) if rebuild else _load(library)
        held = snapshot.index.ids()
        wanted = set(Revision.objects.servable().values_list("pk", flat=True))
        snapshot.index.remove(held - wanted)
        _add(snapshot.index, wanted - held, progress)
        if held != wanted or snapshot.version == 0:
            label = {"made_from": snapshot.made_from, "version": library.version}
            write_atomically(index_file(), snapshot.index.to_bytes(label))
    return SyncReport(added=len(wanted - held), removed=len(held - wanted), total=len(wanted))


def indexed_count() -> int:
    """How many revisions the file holds."""
    return len(_load(Library.get()).index.ids())


_lock = threading.Lock()
_snapshot = Snapshot(made_from=[])


@contextmanager
def current_index() -> Iterator[VectorIndex]:
    """This process's index, level with every decision committed so far, and locked for the caller."""
    global _snapshot
    with _lock:
        library = Library.get()
        if not _snapshot.fits(library):
            _snapshot = _load(library)
        if _snapshot.version < library.version:
            changed = Revision.objects.filter(experience__version__gt=_snapshot.version)
            _snapshot.index.remove(list(changed.values_list("pk", flat=True)))
            _add(
                _snapshot.index, set(changed.servable().values_list("pk", flat=True)) - _snapshot.index.ids()
            )
            _snapshot.version = library.version
        yield _snapshot.index


def warm_up() -> None:
    """Load the model and the index before the first request needs them."""
    try:
        vectors.search_embedder().embed(["Ready"])
        with current_index():
            pass
    except EmbeddingError as error:
        logger.error("%s", error)
    finally:
        connection.close()


def _made_from(library: Library) -> list[str]:
    return [str(library.identity), vectors.search_embedder().name]


def _load(library: Library) -> Snapshot:
    """The file's index, or an empty one where the file is missing, damaged or made from something else."""
    try:
        index, label = VectorIndex.from_bytes(index_file().read_bytes())
        snapshot = Snapshot(label["made_from"], label["version"], index)
        if snapshot.fits(library):
            return snapshot
    except FileNotFoundError:
        pass
    except (OSError, ValueError) as error:
        logger.warning("Making the index again from the database: %s", error)
    return Snapshot(_made_from(library))


def _add(index: VectorIndex, revision_ids: Collection[int], progress: Progress | None = None) -> None:
    ids = sorted(revision_ids)
    for start in range(0, len(ids), BATCH):
        revisions = list(Revision.objects.filter(pk__in=ids[start : start + BATCH]).only("content"))
        found = vectors.for_lessons([revision.lesson for revision in revisions])
        index.add((r.pk, vector, r.lesson.applications) for r, vector in zip(revisions, found, strict=True))
        if progress:
            progress(start + len(revisions), len(ids))
