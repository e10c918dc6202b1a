"""Scores candidates by meaning and words, and sets the least score that fits. See docs/search.md."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from experiences.search import background
from experiences.search.embedder import Embedder
from experiences.search.runtimes import Vectors
from experiences.search.words import Words, words_of

WORDS_SHARE = 0.33
# Texts in different scripts share few words, so they may score by meaning alone, times this.
ACROSS_SCRIPTS = 0.85
# If such texts share at least this much of their concepts, concepts count as much as meaning.
SAME_CONCEPTS = 0.85
# Without vectors, the score for words is scaled down by this, so that a match needs more shared words.
WORDS_ALONE = 0.6

# A rival is an unrelated request. The mean score of this many best rivals is the baseline.
RIVALS = 10
# Only the background requests nearest in meaning are scored, since the others are seldom the best rivals.
BACKGROUND_SCORED = 30
# A candidate fits if it beats the baseline by the first number, or if its score reaches the second.
MARGIN_AND_PLAINLY_RIGHT = {"loose": (0.08, 0.5), "normal": (0.15, 0.6), "strict": (0.24, 0.7)}
# A candidate this close to the best one is about the same task, and so is no rival.
LOOK_ALIKE = 0.6

_BACKGROUND_WORDS = [words_of(text) for text in background.RIVALS]


class Calibration:
    """Removes the part of a vector that all requests share, so that unrelated requests score about 0."""

    def __init__(self, embedder: Embedder) -> None:
        vectors = embedder.embed(background.RIVALS)
        languages = (
            vectors[: len(background.TEXTS)].reshape(len(background.PAIRS), -1, vectors.shape[1]).mean(axis=0)
        )
        self._shared = np.linalg.qr(languages.T)[0]
        self.background = self.apply(vectors)

    def apply(self, vectors: Vectors) -> Vectors:
        rest = vectors - (vectors @ self._shared) @ self._shared.T
        return rest / np.maximum(np.linalg.norm(rest, axis=-1, keepdims=True), 1e-9)


@functools.cache
def calibration_for(embedder: Embedder) -> Calibration:
    return Calibration(embedder)


@dataclass(frozen=True)
class Candidate:
    id: int
    # The blend of its wordings' vectors. Without one it is matched by words alone.
    vector: Vectors | None
    wordings: Sequence[str]

    @property
    def words(self) -> list[Words]:
        return [words_of(wording) for wording in self.wordings]


@dataclass(frozen=True)
class Scored:
    id: int
    score: float
    fits: bool
    # From 0 to 1, as is the score. `meaning` is 0 where there was no vector.
    meaning: float
    words: float
    # The wording that shares most with the request.
    wording: str


def rank(
    request: str,
    vector: Vectors | None,
    candidates: Sequence[Candidate],
    calibration: Calibration | None,
    relevance: str = "normal",
    *,
    each_alone: bool = False,
) -> list[Scored]:
    """Every candidate, best first; of two that tie, the higher id. With no `vector`, by words alone.

    With `each_alone`, none is another's rival. The floor is then the lowest that any library could give.
    """
    if not candidates:
        return []
    asked = words_of(request)
    meanings: list[float | None] = [None] * len(candidates)
    unrelated: list[tuple[Words, float | None]] = [(words, None) for words in _BACKGROUND_WORDS]
    vectors = None
    if vector is not None and calibration is not None:
        query, blank = calibration.apply(vector), np.zeros_like(vector)
        vectors = calibration.apply(np.stack([blank if c.vector is None else c.vector for c in candidates]))
        cosines = zip(candidates, (vectors @ query).clip(0, 1).tolist(), strict=True)
        meanings = [None if candidate.vector is None else cosine for candidate, cosine in cosines]
        nearness = calibration.background @ query
        nearest = np.argsort(-nearness, kind="stable")[:BACKGROUND_SCORED].tolist()
        unrelated = [(_BACKGROUND_WORDS[i], float(nearness[i])) for i in nearest]

    parts = [_score(asked, c.words, meaning) for c, meaning in zip(candidates, meanings, strict=True)]
    order = sorted(range(len(candidates)), key=lambda i: (-parts[i][0], -candidates[i].id))
    best = order[0]
    if vectors is None or meanings[best] is None:
        closeness = [candidates[best].words[0].likeness(candidate.words[0]) for candidate in candidates]
    else:
        closeness = (vectors @ vectors[best]).tolist()
    rivals = [] if each_alone else [parts[i][0] for i in order[1:] if closeness[i] < LOOK_ALIKE]
    rivals += [_score(asked, [words], meaning)[0] for words, meaning in unrelated]
    floor = _floor(rivals, relevance)

    ranked = []
    for i in order:
        candidate, (score, words, closest) = candidates[i], parts[i]
        ranked.append(
            Scored(
                candidate.id, score, score >= floor, meanings[i] or 0.0, words, candidate.wordings[closest]
            )
        )
    return ranked


def likeness(one: Candidate, other: Candidate, calibration: Calibration | None) -> float:
    """How alike two candidates are, on the scale of a score."""
    if calibration is None or one.vector is None or other.vector is None:
        return max(one.words[0].likeness(words) for words in other.words)
    meaning = float(calibration.apply(one.vector) @ calibration.apply(other.vector))
    return _score(one.words[0], other.words, meaning)[0]


def _score(asked: Words, wordings: Sequence[Words], meaning: float | None) -> tuple[float, float, int]:
    """The score, the likeness in words, and which wording gave that."""
    likenesses = [asked.kinship(wording) for wording in wordings]
    words = max(likenesses)
    if meaning is None:
        score = WORDS_ALONE * words
    else:
        score = (1 - WORDS_SHARE) * meaning + WORDS_SHARE * words
        if asked.script not in [wording.script for wording in wordings]:
            is_translation = words >= SAME_CONCEPTS and len(asked.concepts) > 1
            score = max(score, ACROSS_SCRIPTS * meaning, (meaning + words) / 2 if is_translation else 0.0)
    # Rounded, so that noise in a vector's last digits does not decide a tie.
    return round(score, 5), words, likenesses.index(words)


def _floor(rivals: list[float], relevance: str) -> float:
    if relevance == "off":
        return 0.0
    margin, always_enough = MARGIN_AND_PLAINLY_RIGHT[relevance]
    return min(sum(sorted(rivals)[-RIVALS:]) / RIVALS + margin, always_enough)
