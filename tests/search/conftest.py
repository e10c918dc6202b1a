import os

import pytest

from experiences.config import Config
from experiences.search import EmbeddingError, embedder_named


@pytest.fixture(scope="session")
def embedder(missing):
    model = embedder_named(
        os.environ.get("EXPERIENCE_EMBEDDING_MODEL") or Config().EXPERIENCE_EMBEDDING_MODEL
    )
    try:
        model.embed(["Ready"])
    except EmbeddingError as error:
        missing(str(error))
    return model
