"""Nearest-neighbour search with FAISS."""

import io
import json
import zipfile
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

import numpy as np

from experiences.lesson import application_key
from experiences.search.embedder import Vectors


def _faiss() -> Any:
    import faiss

    # One query gains nothing from threads, and two OpenMP pools (with torch's) crash on macOS.
    faiss.omp_set_num_threads(1)
    return faiss


class VectorIndex:
    """An exact index per application, so that the filter applies before the nearest are chosen.

    Not safe to share between threads without a lock.
    """

    def __init__(self) -> None:
        self._shards: dict[str, Any] = {}

    def ids(self) -> set[int]:
        return {i for shard in self._shards.values() for i in _faiss().vector_to_array(shard.id_map).tolist()}

    def is_empty(self, application: str = "") -> bool:
        return not any(shard.ntotal for shard in self._shards_for(application))

    def add(self, entries: Iterable[tuple[int, Vectors, Collection[str]]]) -> None:
        """Add (id, vector, applications) entries."""
        by_shard: dict[str, dict[int, Vectors]] = defaultdict(dict)
        for entry_id, vector, applications in entries:
            for application in applications or [""]:
                by_shard[application_key(application)][entry_id] = vector
        for key, by_id in by_shard.items():
            vectors = np.stack(list(by_id.values()))
            if key not in self._shards:
                self._shards[key] = _faiss().IndexIDMap(_faiss().IndexFlatIP(vectors.shape[1]))
            self._shards[key].add_with_ids(vectors, np.fromiter(by_id, np.int64))

    def remove(self, ids: Collection[int]) -> None:
        if ids:
            for shard in self._shards.values():
                shard.remove_ids(np.fromiter(ids, np.int64))

    def nearest(self, vector: Vectors, count: int, application: str = "") -> list[tuple[int, float]]:
        """Up to `count` ids with their cosine similarity, best first."""
        found: dict[int, float] = {}
        for shard in self._shards_for(application):
            scores, ids = shard.search(vector[np.newaxis], count)
            found.update(zip(ids[0].tolist(), scores[0].tolist(), strict=True))
        found.pop(-1, None)  # FAISS pads short results.
        return sorted(found.items(), key=lambda hit: (-hit[1], -hit[0]))[:count]

    def _shards_for(self, application: str) -> list[Any]:
        key = application_key(application)
        return [shard for name, shard in self._shards.items() if key in ("", name)]

    def to_bytes(self, label: dict[str, Any]) -> bytes:
        # Through bytes, because FAISS cannot open a path with Chinese in it on Windows.
        buffer = io.BytesIO()
        with zipfile.ZipFile(buffer, "w") as archive:
            archive.writestr("index.json", json.dumps({"label": label, "shards": list(self._shards)}))
            for number, shard in enumerate(self._shards.values()):
                archive.writestr(f"{number}.faiss", _faiss().serialize_index(shard).tobytes())
        return buffer.getvalue()

    @classmethod
    def from_bytes(cls, data: bytes) -> tuple["VectorIndex", dict[str, Any]]:
        """The index and its label. Raises ValueError if the bytes are damaged: the zip's checksums tell."""
        index = cls()
        try:
            with zipfile.ZipFile(io.BytesIO(data)) as archive:
                contents = json.loads(archive.read("index.json"))
                for number, key in enumerate(contents["shards"]):
                    shard = np.frombuffer(archive.read(f"{number}.faiss"), np.uint8)
                    index._shards[key] = _faiss().deserialize_index(shard)
            return index, contents["label"]
        except Exception as error:
            raise ValueError(f"the index is damaged ({error})") from error
