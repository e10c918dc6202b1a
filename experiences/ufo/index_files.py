"""The two files of a LangChain FAISS index, without FAISS, which on Windows opens only ASCII paths."""

import struct
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from experiences.lib.atomic import patiently, write_atomically
from experiences.readers.records import Limits, ReadError
from experiences.search.embedder import Vectors
from experiences.ufo.pickles import Document, dump_documents, load_documents

DIMENSIONS = 768
VECTORS, DOCUMENTS = "index.faiss", "index.pkl"
# Kind, dimensions, rows, two unused numbers, trained, metric, number of floats.
_HEADER = struct.Struct("<4siqqq?iQ")
_FLAT_L2 = b"IxF2"


def index_files(documents: Sequence[Document], vectors: Vectors) -> dict[str, bytes]:
    rows = np.asarray(vectors, "<f4")
    if rows.shape != (len(documents), DIMENSIONS) and (documents or rows.size):
        raise ValueError(f"{len(documents)} records need as many vectors of {DIMENSIONS}, not {rows.shape}.")
    header = _HEADER.pack(_FLAT_L2, DIMENSIONS, len(documents), 1 << 20, 1 << 20, True, 1, rows.size)
    return {VECTORS: header + rows.tobytes(), DOCUMENTS: dump_documents(documents)}


def read_index(folder: Path) -> tuple[list[Document], Vectors]:
    """Raises ReadError."""
    try:
        vectors, found = _vectors((folder / VECTORS).read_bytes()), (folder / DOCUMENTS).read_bytes()
    except OSError as error:
        raise ReadError(f"{error.filename} cannot be read: {error.strerror}.") from error
    documents = []
    for row, document in enumerate(load_documents(found, Limits())):
        if isinstance(document, ReadError):
            raise ReadError(f"{DOCUMENTS}, document {row + 1}: {document}")
        documents.append(document)
    if len(documents) != len(vectors):
        raise ReadError(f"{VECTORS} has {len(vectors)} rows but {DOCUMENTS} has {len(documents)}.")
    return documents, vectors


def _vectors(data: bytes) -> Vectors:
    if len(data) < _HEADER.size or not data.startswith(_FLAT_L2):
        raise ReadError(f"{VECTORS} is not a flat FAISS index, the kind that UFO writes.")
    _, dimensions, rows, *_ = _HEADER.unpack_from(data)
    if dimensions != DIMENSIONS:
        raise ReadError(f"{VECTORS} has {dimensions} dimensions, but UFO's embedding model has {DIMENSIONS}.")
    if len(data) != _HEADER.size + rows * dimensions * 4:
        raise ReadError(f"{VECTORS} is damaged or cut short.")
    return np.frombuffer(data, "<f4", offset=_HEADER.size).reshape(rows, dimensions)


def staged(path: Path) -> Path:
    """Where a file waits until everything that belongs with it is on disk too."""
    return path.with_name(f".{path.name}.new")


def stage(path: Path, data: bytes) -> None:
    write_atomically(staged(path), data)


def put_in_place(path: Path) -> None:
    if staged(path).exists():
        patiently(lambda: staged(path).replace(path))


def swap_index(folder: Path) -> None:
    """Puts a staged pair in place, or finishes doing so. The vectors are the last to be staged.

    For an instant there is no index, which UFO survives. Old vectors never lie beside new documents.
    """
    if staged(folder / VECTORS).exists():
        patiently(lambda: (folder / VECTORS).unlink(missing_ok=True))
        put_in_place(folder / DOCUMENTS)
        put_in_place(folder / VECTORS)
