"""Nearest-neighbour search with FAISS."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import IO, Any, TypedDict

import numpy as np
from numpy.typing import NDArray

from experiences.lesson import application_key
from experiences.search.runtimes import Vectors

Rows = NDArray[np.int64]
Ids = NDArray[np.int64]

# Up to this many vectors are compared exactly. A larger index is first narrowed to this many by sign bits.
SHORTLIST = 3000
ROWS_AT_ONCE = 10_000
_NO_ROWS: Rows = np.empty(0, np.int64)
NO_IDS: Ids = np.empty(0, np.int64)


class Layout(TypedDict):
    """The id of each row of vectors, and the rows of each application."""

    ids: list[int]
    rows: dict[str, list[int]]


def _faiss() -> Any:
    import faiss

    # One query gains nothing from threads, and two OpenMP pools (with torch's) crash on macOS.
    faiss.omp_set_num_threads(1)
    return faiss


class VectorIndex:
    """Unit vectors by id. Every filter applies before the nearest are chosen.

    Each vector also has a "sign" bit for each dimension, set if the value is above the mean. Signs compare
    about twenty times faster, and unlike a graph or clusters they need no training and allow removal.
    Not safe to share between threads without a lock.
    """

    def __init__(self) -> None:
        self._flat: Any = None
        self._ids = _NO_ROWS
        self._rows_of: dict[str, Rows] = {}
        self._signs: NDArray[np.uint8] = np.empty((0, 0), np.uint8)
        self._mean: Vectors = np.empty(0, np.float32)
        self._added_since_mean = 0

    def __len__(self) -> int:
        return len(self._ids)

    def ids(self) -> set[int]:
        return set(self._ids.tolist())

    def lacking(self, ids: Collection[int]) -> list[int]:
        """Those of `ids` that it does not hold."""
        asked = np.fromiter(ids, np.int64)
        return asked[~np.isin(asked, self._ids)].tolist()

    def is_empty(self, application: str = "") -> bool:
        rows = self._rows(application)
        return not len(self if rows is None else rows)

    def add(self, entries: Iterable[tuple[int, Vectors, Collection[str]]]) -> None:
        """Add (id, vector, applications) entries, each in place of any with its id."""
        by_id = {entry_id: (vector, applications) for entry_id, vector, applications in entries}
        rows_of = defaultdict(list)
        for row, (_, applications) in enumerate(by_id.values()):
            for key in {application_key(application) for application in applications}:
                rows_of[key].append(row)
        if by_id:
            self._append(list(by_id), np.stack([vector for vector, _ in by_id.values()]), rows_of)

    def absorb(self, other: "VectorIndex") -> None:
        if len(other):
            self._append(other._ids.tolist(), other._flat.reconstruct_n(), other._rows_of)

    def remove(self, ids: Collection[int]) -> None:
        kept = ~np.isin(self._ids, np.fromiter(ids, np.int64))
        if kept.all():
            return
        self._flat.remove_ids(np.flatnonzero(~kept))
        self._ids, self._signs = self._ids[kept], self._signs[kept]
        new_row = np.cumsum(kept) - 1
        self._rows_of = {key: new_row[rows[kept[rows]]] for key, rows in self._rows_of.items()}

    def nearest(self, vector: Vectors, count: int, application: str = "") -> list[tuple[int, float]]:
        """Up to `count` ids with their cosine similarity, best first."""
        return [(entry_id, cosine) for entry_id, cosine, _ in self.neighbours(vector, count, application)]

    def neighbours(
        self,
        vector: Vectors,
        count: int,
        application: str = "",
        *,
        without: Ids = NO_IDS,
        among: Ids | None = None,
    ) -> list[tuple[int, float, Vectors]]:
        """As `nearest`, with each one's vector. `without` leaves ids out, and `among` keeps only those."""
        rows = self._rows(application)
        if among is not None:
            rows = self._narrowed(rows, among, keep=True)
        if len(without):
            rows = self._narrowed(rows, without, keep=False)
        if not len(self if rows is None else rows):
            return []
        query = np.ascontiguousarray(vector, np.float32)
        rows = self._shortlist(query, rows, max(SHORTLIST, 4 * count))
        cosines, pointer = np.empty(len(rows), np.float32), _faiss().swig_ptr
        self._flat.compute_distance_subset(1, pointer(query), len(rows), pointer(cosines), pointer(rows))
        best = np.lexsort((-self._ids[rows], -cosines))[:count]
        vectors = self._flat.reconstruct_batch(rows[best])
        return list(zip(self._ids[rows[best]].tolist(), cosines[best].tolist(), vectors, strict=True))

    def _rows(self, application: str) -> Rows | None:
        """The application's rows, or None if there is no filter."""
        key = application_key(application)
        return self._rows_of.get(key, _NO_ROWS) if key else None

    def _narrowed(self, rows: Rows | None, ids: Ids, *, keep: bool) -> Rows:
        is_left = np.isin(self._ids if rows is None else self._ids[rows], ids, invert=not keep)
        return np.flatnonzero(is_left) if rows is None else rows[is_left]

    def _shortlist(self, query: Vectors, rows: Rows | None, size: int) -> Rows:
        if query.shape != self._mean.shape:
            raise ValueError(f"The index holds vectors of {len(self._mean)} numbers, not {query.shape}.")
        if len(self if rows is None else rows) <= size:
            return np.arange(len(self), dtype=np.int64) if rows is None else rows
        signs = self._signs if rows is None else self._signs.take(rows, axis=0)
        found = _faiss().knn_hamming(self._signs_of(query[np.newaxis]), signs, size, "mc")[1][0]
        return found if rows is None else rows[found]

    def _append(self, ids: Sequence[int], vectors: Vectors, rows_of: Mapping[str, Any]) -> None:
        self.remove(ids)
        if self._flat is None:
            self._flat = _faiss().IndexFlatIP(vectors.shape[1])
        self._flat.add(vectors)
        for key, rows in rows_of.items():
            self._rows_of[key] = np.append(self._rows_of.get(key, _NO_ROWS), np.add(rows, len(self)))
        self._ids = np.append(self._ids, ids)
        self._added_since_mean += len(ids)
        if self._added_since_mean * 2 > len(self):
            self._recompute_signs()
        else:
            self._signs = np.concatenate([self._signs, self._signs_of(vectors)])

    def _recompute_signs(self) -> None:
        sample = np.arange(0, len(self), len(self) // ROWS_AT_ONCE + 1)
        self._mean, self._added_since_mean = self._flat.reconstruct_batch(sample).mean(axis=0), 0
        spans = [(start, min(ROWS_AT_ONCE, len(self) - start)) for start in range(0, len(self), ROWS_AT_ONCE)]
        self._signs = np.concatenate([self._signs_of(self._flat.reconstruct_n(*span)) for span in spans])

    def _signs_of(self, vectors: Vectors) -> NDArray[np.uint8]:
        return np.packbits(vectors > self._mean, axis=1)

    def write(self, file: IO[bytes]) -> Layout:
        """Write the vectors as a FAISS index. Returns the rest, as JSON for `read`."""
        if len(self):
            # Through Python, because FAISS cannot open a path with Chinese in it on Windows.
            _faiss().write_index(self._flat, _faiss().PyCallbackIOWriter(file.write))
        return {
            "ids": self._ids.tolist(),
            "rows": {key: rows.tolist() for key, rows in self._rows_of.items()},
        }

    @classmethod
    def read(cls, file: IO[bytes], contents: Layout) -> "VectorIndex":
        index = cls()
        if contents["ids"]:
            index._flat = _faiss().read_index(_faiss().PyCallbackIOReader(file.read))
            index._ids = np.array(contents["ids"], np.int64)
            index._rows_of = {key: np.array(rows, np.int64) for key, rows in contents["rows"].items()}
            index._recompute_signs()
        return index
