import numpy as np
import pytest

from experiences.models import Library, Vector
from experiences.search import Embedder, runtimes
from experiences.search.embedder import prefix_for
from experiences.services.retrieval import approved_index, vectors

E5 = "intfloat/e5-small-v2"


@pytest.mark.parametrize(
    ("name", "prefix"),
    [
        (E5, "query: "),
        ("intfloat/multilingual-e5-large", "query: "),
        ("/models/Multilingual-E5-base/", "query: "),
        ("/hub/models--intfloat--e5-base/snapshots/0123", "query: "),
        ("intfloat/multilingual-e5-large-instruct", ""),
        ("/models/e5-small/granite", ""),
        ("someone/gte5-base", ""),
    ],
)
def test_which_models_get_it(name, prefix):
    assert prefix_for(name) == prefix


def test_what_was_embedded_without_it_is_not_used(monkeypatch):
    embedded = []

    class Model:
        def embed(self, texts):
            embedded.extend(texts)
            return np.ones((len(texts), 1), np.float32)

    monkeypatch.setattr(runtimes, "load", lambda name: Model())
    embedder = Embedder(E5)
    monkeypatch.setattr(vectors, "search_embedder", lambda: embedder)
    Vector.objects.create(model=E5, text_digest=vectors._digest("Print"), data=bytes(4))

    for _ in range(2):
        assert vectors.for_texts(["Print"], embedder)["Print"] == 1
    embedder.embed_quickly("Save")
    assert embedded == ["query: Print", "query: Save"]
    assert E5 not in approved_index._made_from(Library.get())
