"""An index on disk: one large file that is seldom written, and a small one of the changes since."""

import functools
import io
import json
import logging
import uuid
import zipfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict

from experiences.lib.atomic import write_atomically
from experiences.search.index import Layout, VectorIndex

logger = logging.getLogger(__name__)

# More changes than this are folded into the large file.
MOST_CHANGES = 1000
CONTENTS, VECTORS = "index.json", "index.faiss"


class Label(TypedDict, total=False):
    """What an index was made from, and the library's version at the time. It is empty until saved."""

    made_from: list[str]
    version: int


class _About(TypedDict):
    generation: str
    label: Label
    # Only the file of changes has this.
    removed: NotRequired[list[int]]


class _Contents(Layout, _About):
    pass


@dataclass
class SavedIndex:
    """What the files hold. The large file's vectors are read only by `load`."""

    path: Path
    label: Label = field(default_factory=lambda: Label())
    # Ties the changes to the large file that they were written for. Empty while there is none.
    _generation: str = ""
    _base: frozenset[int] = frozenset()
    _removed: set[int] = field(default_factory=set)
    added: VectorIndex = field(default_factory=VectorIndex)

    @classmethod
    def open(cls, path: Path) -> "SavedIndex":
        """A file that is missing or damaged counts as empty."""
        saved = cls(path)
        try:
            status = path.stat()
            saved._generation, saved.label, saved._base = _summary(path, status.st_mtime_ns, status.st_size)
            added, changes = _read(saved._changes_path)
            if changes["generation"] == saved._generation:
                saved.added, saved._removed, saved.label = added, set(changes["removed"]), changes["label"]
        except FileNotFoundError:
            pass
        except ValueError as error:
            logger.warning("%s What it held will be made again from the database.", error)
        return saved

    @property
    def _changes_path(self) -> Path:
        return self.path.with_stem(f"{self.path.stem}-changes")

    def ids(self) -> set[int]:
        return self.added.ids() | (self._base - self._removed)

    def remove(self, ids: Collection[int]) -> None:
        self.added.remove(ids)
        self._removed |= self._base.intersection(ids)

    def load(self) -> VectorIndex:
        """The whole index. Raises ValueError or FileNotFoundError if the file changed since `open`."""
        if not self._generation:
            return self.added
        try:
            index, contents = _read(self.path)
        except ValueError:
            _summary.cache_clear()  # Damage need not change a file's size or time.
            raise
        if contents["generation"] != self._generation:
            raise ValueError(f"{self.path} was replaced while it was being read.")
        index.remove(self._removed)
        index.absorb(self.added)
        return index

    def save(self, label: Label) -> None:
        """Only one process may save at a time. Call `open` again afterwards, since this object is stale."""
        for leftover in self.path.parent.glob(".*.tmp"):
            leftover.unlink(missing_ok=True)
        if self._generation and len(self.added) + len(self._removed) <= MOST_CHANGES:
            about = _About(generation=self._generation, label=label, removed=sorted(self._removed))
            _write(self._changes_path, self.added, about)
        else:
            _write(self.path, self.load(), {"generation": uuid.uuid4().hex, "label": label})
            _summary.cache_clear()
            with suppress(OSError):  # Windows refuses while it is open, but an old generation is ignored.
                self._changes_path.unlink()


def _write(path: Path, index: VectorIndex, about: _About) -> None:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        with archive.open(VECTORS, "w", force_zip64=True) as file:
            contents = index.write(file)
        archive.writestr(CONTENTS, json.dumps({**contents, **about}))
    write_atomically(path, buffer.getvalue())


def _read(path: Path, *, with_vectors: bool = True) -> tuple[VectorIndex, _Contents]:
    try:
        with zipfile.ZipFile(path) as archive:
            if member := archive.testzip():
                raise ValueError(f"the checksum of {member} is wrong")
            contents = json.loads(archive.read(CONTENTS))
            with archive.open(VECTORS) as file:
                return VectorIndex.read(file, contents) if with_vectors else VectorIndex(), contents
    except FileNotFoundError:
        raise
    except Exception as error:
        raise ValueError(f"{path} cannot be read ({error}).") from error


@functools.lru_cache(maxsize=1)
def _summary(path: Path, modified: int, size: int) -> tuple[str, Label, frozenset[int]]:
    """Kept while the file stays the same, so that a small change does not read the large file."""
    contents = _read(path, with_vectors=False)[1]
    return contents["generation"], contents["label"], frozenset(contents["ids"])
