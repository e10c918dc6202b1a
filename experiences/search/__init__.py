from experiences.search.embedder import Embedder, EmbeddingError, Vectors, blend, embedder_named
from experiences.search.index import VectorIndex

__all__ = ["Embedder", "EmbeddingError", "VectorIndex", "Vectors", "blend", "embedder_named"]
