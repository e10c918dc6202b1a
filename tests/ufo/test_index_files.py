import faiss
import numpy as np
import pytest

from experiences.readers import ReadError
from experiences.ufo.index_files import DOCUMENTS, VECTORS, index_files, read_index
from experiences.ufo.pickles import Document

ROWS = np.arange(2 * 768, dtype=np.float32).reshape(2, 768)
FILES = index_files([Document("a", {}), Document("b", {})], ROWS)
GOOD = FILES[VECTORS]


def written_by_faiss(index, rows):
    index.add(rows)
    return bytes(faiss.serialize_index(index))


def read(folder, vectors):
    (folder / DOCUMENTS).write_bytes(FILES[DOCUMENTS])
    (folder / VECTORS).write_bytes(vectors)
    return read_index(folder)


def test_an_index_from_faiss_gives_its_vectors(tmp_path):
    assert np.array_equal(read(tmp_path, written_by_faiss(faiss.IndexFlatL2(768), ROWS))[1], ROWS)


@pytest.mark.parametrize(
    ("vectors", "said"),
    [
        (b"", "not a flat FAISS index"),
        (written_by_faiss(faiss.IndexFlatIP(768), ROWS), "not a flat FAISS index"),
        (written_by_faiss(faiss.IndexFlatL2(384), ROWS[:, :384]), "has 384 dimensions"),
        (written_by_faiss(faiss.IndexFlatL2(768), ROWS[:1]), "has 1 rows but index.pkl has 2"),
        (GOOD[:20], "damaged"),
        (GOOD[:-1], "damaged"),
        (GOOD[: -768 * 4], "damaged"),
        (GOOD.replace(ROWS.size.to_bytes(8, "little"), (2**36).to_bytes(8, "little"), 1), "damaged"),
    ],
    ids=["empty", "metric", "dimensions", "rows", "cut header", "cut number", "cut row", "claims 256 GB"],
)
def test_other_files_are_refused(tmp_path, vectors, said):
    with pytest.raises(ReadError, match=said):
        read(tmp_path, vectors)
