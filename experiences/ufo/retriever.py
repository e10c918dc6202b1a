"""UFO's ExperienceRetriever, over a store that is read without running its pickle."""

import copy
import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from experiences.readers.records import ReadError
from experiences.search import Vectors, embedder_named
from experiences.ufo.index_files import VECTORS, read_index
from experiences.ufo.pickles import Document
from experiences.ufo.store import EMBEDDING_MODEL, INDEX, embedding_text

# A test of a record, or the values that its keys must have; a list stands for any of its items.
Filter = Callable[[dict[str, Any]], object] | Mapping[str, Any] | None


def embed(requests: list[str]) -> Vectors:
    return embedder_named(EMBEDDING_MODEL).embed([embedding_text(request) for request in requests])


@dataclass(frozen=True, eq=False)
class Indexer:
    documents: list[Document]
    vectors: Vectors

    def similarity_search(self, query: str, k: int = 4, filter: Filter = None) -> list[Document]:
        rows = [row for row, document in enumerate(self.documents) if _passes(document.metadata, filter)]
        if not rows or k <= 0:
            return []
        distances = np.square(self.vectors[rows] - embed([query])[0]).sum(axis=1)
        # Copies, because UFO changes the examples that it is given.
        return [copy.deepcopy(self.documents[rows[i]]) for i in np.argsort(distances, kind="stable")[:k]]


def _passes(record: dict[str, Any], filter: Filter) -> bool:
    if callable(filter):
        return bool(filter(record))
    return all(
        record.get(key) == wanted or (isinstance(wanted, list) and record.get(key) in wanted)
        for key, wanted in (filter or {}).items()
    )


class ExperienceRetriever:
    def __init__(self, db_path: str | Path) -> None:
        self.indexer = self.get_indexer(db_path)

    def get_indexer(self, db_path: str | Path) -> Indexer | None:
        """`db_path` is the experience_db folder, or the store that holds it."""
        folder = Path(db_path)
        if not (folder / VECTORS).exists() and (folder / INDEX).is_dir():
            folder /= INDEX
        try:
            return Indexer(*read_index(folder))
        except ReadError as error:
            warnings.warn(f"No experiences were loaded from {db_path}. {error}", stacklevel=2)
            return None

    def retrieve(self, query: str, top_k: int, filter: Filter = None) -> list[Document]:
        """The nearest of the records that pass the filter."""
        return self.indexer.similarity_search(query, top_k, filter) if self.indexer else []
