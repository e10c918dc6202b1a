"""The two files of a LangChain FAISS index. Python opens them: on Windows, FAISS opens only ASCII paths."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from experiences.lib.atomic import retry_while_locked, write_atomically
from experiences.readers.records import Limits, ReadError
from experiences.search.embedder import Vectors
from experiences.ufo.pickles import Document, dump_documents, load_documents

DIMENSIONS = 768
VECTORS, DOCUMENTS = "index.faiss", "index.pkl"


def index_files(documents: Sequence[Document], vectors: Vectors) -> dict[str, bytes]:
    rows = np.asarray(vectors, "<f4")
    if rows.shape != (len(documents), DIMENSIONS) and (documents or rows.size):
        raise ValueError(f"{len(documents)} records need as many vectors of {DIMENSIONS}, not {rows.shape}.")
    return {VECTORS: _flat_index(rows.reshape(-1, DIMENSIONS)), DOCUMENTS: dump_documents(documents)}


def read_index(folder: Path) -> tuple[list[Document], Vectors]:
    """Raises ReadError."""
    try:
        index, found = (folder / VECTORS).read_bytes(), (folder / DOCUMENTS).read_bytes()
    except OSError as error:
        raise ReadError(f"{error.filename} cannot be read: {error.strerror}.") from error
    documents = []
    for row, document in enumerate(load_documents(found, Limits())):
        if isinstance(document, ReadError):
            raise ReadError(f"{DOCUMENTS}, document {row + 1}: {document}")
        documents.append(document)
    vectors = _vectors(index, len(documents))
    if len(documents) != len(vectors):
        raise ReadError(f"{VECTORS} has {len(vectors)} rows but {DOCUMENTS} has {len(documents)}.")
    return documents, vectors


def _flat_index(rows: Vectors) -> bytes:
    import faiss  # It is slow to load, and most commands never need it.

    index = faiss.IndexFlatL2(rows.shape[1])
    index.add(rows)
    return bytes(faiss.serialize_index(index))


def _vectors(data: bytes, documents: int) -> Vectors:
    """Take the numbers after the header, if FAISS would write this very file for them.

    FAISS's own reader allocates whatever size a file claims, and its limit applies to the whole process.
    """
    empty = _flat_index(np.empty((0, DIMENSIONS), np.float32))
    if data[:4] != empty[:4]:
        raise ReadError(f"{VECTORS} is not a flat FAISS index, the kind that UFO writes.")
    body = data[len(empty) :]
    numbers = np.frombuffer(body, "<f4", len(body) // 4)

    def has_dimensions(count: int) -> bool:
        return count > 0 and len(numbers) % count == 0 and _flat_index(numbers.reshape(-1, count)) == data

    if has_dimensions(DIMENSIONS):
        return numbers.reshape(-1, DIMENSIONS)
    if documents and has_dimensions(found := len(numbers) // documents):
        raise ReadError(f"{VECTORS} has {found} dimensions, but UFO's embedding model has {DIMENSIONS}.")
    raise ReadError(f"{VECTORS} is damaged or cut short.")


def staged(path: Path) -> Path:
    """Where a file waits until everything that belongs with it is on disk too."""
    return path.with_name(f".{path.name}.new")


def stage(path: Path, data: bytes) -> None:
    write_atomically(staged(path), data)


def put_in_place(path: Path) -> None:
    if staged(path).exists():
        retry_while_locked(lambda: staged(path).replace(path))


def swap_index(folder: Path) -> None:
    """Puts a staged pair in place, or finishes doing so. The vectors are the last to be staged.

    For an instant there is no index, which UFO survives. Old vectors never lie beside new documents.
    """
    if staged(folder / VECTORS).exists():
        retry_while_locked(lambda: (folder / VECTORS).unlink(missing_ok=True))
        put_in_place(folder / DOCUMENTS)
        put_in_place(folder / VECTORS)
