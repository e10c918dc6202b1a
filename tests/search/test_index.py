import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from experiences.search import SavedIndex, VectorIndex, index_files


def unit(rows):
    return (rows / np.linalg.norm(rows, axis=-1, keepdims=True)).astype(np.float32)


VECTORS = unit(np.random.default_rng(0).normal(size=(40, 12)))
APPLICATIONS = st.lists(st.sampled_from(["EXCEL.EXE", "excel", "微信"]), max_size=2)


@settings(derandomize=True, deadline=None, max_examples=60)
@given(st.lists(st.tuples(st.integers(0, 9), st.none() | APPLICATIONS), max_size=25))
def test_any_adding_and_removing_agrees_with_a_dictionary(changes):
    index, held = VectorIndex(), {}
    for step, (number, applications) in enumerate(changes):
        if applications is None:
            index.remove([number])
            held.pop(number, None)
        else:
            index.add([(number, VECTORS[step], applications)])
            held[number] = (VECTORS[step], " ".join(applications).lower())
    assert index.ids() == set(held)
    for application in ("", "excel", "微信", "word"):
        cosines = {n: vector @ VECTORS[-1] for n, (vector, names) in held.items() if application in names}
        found = index.nearest(VECTORS[-1], 3, application)
        assert [number for number, _ in found] == sorted(cosines, key=cosines.get, reverse=True)[:3]
        assert all(cosine == pytest.approx(cosines[number], abs=1e-5) for number, cosine in found)


@pytest.mark.parametrize("application", ["", "1"])
def test_a_large_index_finds_what_an_exact_search_finds(application):
    random = np.random.default_rng(1)
    # All lean one way, as a real model's vectors do.
    vectors = unit(random.normal(size=(20_000, 128)) + 3)
    index = VectorIndex()
    for start in range(0, len(vectors), 500):
        index.add((n, vectors[n], [str(n % 2)]) for n in range(start, start + 500))
    index.remove(range(100))
    allowed = np.arange(101, len(vectors), 2) if application else np.arange(100, len(vectors))
    for query in unit(vectors[allowed[::200]] + random.normal(size=128) * 0.02):
        assert index.nearest(query, 1, application)[0][0] == allowed[(vectors[allowed] @ query).argmax()]


def test_a_vector_of_another_model_is_refused():
    index = VectorIndex()
    index.add([(1, VECTORS[0], [])])
    with pytest.raises(ValueError, match="12 numbers"):
        index.nearest(VECTORS[0][:5], 1)


def change(path, add=(), remove=()):
    saved = SavedIndex.open(path)
    saved.remove(remove)
    saved.added.add((number, VECTORS[number], ["微信"]) for number in add)
    saved.save({"last": [*add]})


def test_small_changes_leave_the_large_file_alone_until_there_are_many(tmp_path, monkeypatch):
    monkeypatch.setattr(index_files, "MOST_CHANGES", 3)
    path = tmp_path / "索引.zip"
    change(path, add=range(10))
    first = path.read_bytes()
    change(path, add=[10], remove=[0, 1])
    change(path, add=[1], remove=[10])
    saved = SavedIndex.open(path)
    assert (path.read_bytes(), saved.label) == (first, {"last": [1]})
    assert saved.ids() == saved.load().ids() == set(range(1, 10))

    change(path, add=[11, 12], remove=[1])
    saved = SavedIndex.open(path)
    assert path.read_bytes() != first
    assert saved.ids() == {*range(2, 10), 11, 12}
    assert [saved.load().nearest(VECTORS[n], 1, "微信")[0][0] for n in (2, 12)] == [2, 12]


def test_damaged_changes_fall_back_to_the_large_file(tmp_path):
    path = tmp_path / "index.zip"
    change(path, add=[1])
    change(path, add=[2])
    (tmp_path / "index-changes.zip").write_bytes(b"PK")
    saved = SavedIndex.open(path)
    assert (saved.ids(), saved.label) == ({1}, {"last": [1]})
