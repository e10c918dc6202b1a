from experiences.search.choosing import choose
from experiences.search.embedder import Embedder, EmbeddingError, blend, embedder_named
from experiences.search.index import NO_IDS, Ids, VectorIndex
from experiences.search.index_files import SavedIndex
from experiences.search.ranking import Calibration, Candidate, Scored, calibration_for, likeness, rank
from experiences.search.runtimes import Vectors
from experiences.search.words import shared_words, telling_terms

__all__ = [
    "NO_IDS",
    "Calibration",
    "Candidate",
    "Embedder",
    "EmbeddingError",
    "Ids",
    "SavedIndex",
    "Scored",
    "VectorIndex",
    "Vectors",
    "blend",
    "calibration_for",
    "choose",
    "embedder_named",
    "likeness",
    "rank",
    "shared_words",
    "telling_terms",
]
