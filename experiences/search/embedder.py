"""Text to unit vectors."""

import functools
import logging
import os
import threading
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]

logger = logging.getLogger(__name__)


class EmbeddingError(Exception):
    pass


class Embedder:
    """A sentence-transformers model, by hub name or folder, loaded when first needed."""

    def __init__(self, name: str) -> None:
        self.name = name
        self._model: Any = None
        # A tokenizer cannot be shared between threads.
        self._lock = threading.Lock()

    @property
    def is_loaded(self) -> bool:
        return self._model is not None

    def embed(self, texts: Sequence[str]) -> Vectors:
        with self._lock:
            if self._model is None:
                self._model = self._load()
            vectors = self._model.encode(list(texts), normalize_embeddings=True, show_progress_bar=False)
        return np.asarray(vectors, dtype=np.float32)

    def _load(self) -> Any:
        os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
        import torch
        import transformers
        from sentence_transformers import SentenceTransformer

        transformers.logging.disable_progress_bar()
        # Some models ship as bfloat16, which is slow on a CPU.
        load = functools.partial(SentenceTransformer, self.name, model_kwargs={"dtype": torch.float32})
        try:
            try:
                return load(local_files_only=True)
            except (OSError, ValueError):
                logger.info("Downloading the embedding model %s. This happens once.", self.name)
                return load()
        except Exception as error:
            cause = (str(error).strip() or type(error).__name__).splitlines()[0]
            raise EmbeddingError(
                f"The embedding model {self.name} could not be loaded: {cause} "
                "Set HF_ENDPOINT to a mirror, or EXPERIENCE_EMBEDDING_MODEL to a folder that holds the model."
            ) from error


_embedders: dict[str, Embedder] = {}


def embedder_named(name: str) -> Embedder:
    """The process's one copy of that model."""
    return _embedders.setdefault(name, Embedder(name))


def blend(vectors: Vectors) -> Vectors:
    """One unit vector for several wordings of a request."""
    mean = vectors.mean(axis=0)
    return mean / np.linalg.norm(mean)
