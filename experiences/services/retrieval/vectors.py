"""Embeddings, kept in the database so that a rebuild embeds nothing again."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from experiences.blanks import example_wordings
from experiences.lesson import Lesson
from experiences.models import Vector
from experiences.search import Embedder, Vectors, blend, embedder_named
from experiences.services import configuration

# Small enough that a request waiting for the same model is not kept long.
EMBED_AT_ONCE = 16
LOOK_UP_AT_ONCE = 500


def search_embedder() -> Embedder:
    return embedder_named(configuration.current().EXPERIENCE_EMBEDDING_MODEL)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _look_up(texts: Iterable[str], embedder: Embedder, column: str) -> Iterator[tuple[str, Any]]:
    by_digest = {_digest(text): text for text in texts}
    digests = list(by_digest)
    for start in range(0, len(digests), LOOK_UP_AT_ONCE):
        rows = Vector.objects.filter(
            model=embedder.identity, text_digest__in=digests[start : start + LOOK_UP_AT_ONCE]
        )
        yield from ((by_digest[digest], value) for digest, value in rows.values_list("text_digest", column))


def known(texts: Iterable[str], embedder: Embedder) -> set[str]:
    return {text for text, _ in _look_up(texts, embedder, "pk")}


def stored(texts: Iterable[str], embedder: Embedder) -> dict[str, Vectors]:
    return {text: np.frombuffer(data, "<f4") for text, data in _look_up(texts, embedder, "data")}


def for_texts(texts: Sequence[str], embedder: Embedder) -> dict[str, Vectors]:
    """Never call this inside a transaction: it may run the model."""
    found = stored(texts, embedder)
    # Every process uses the same order, so that two which store the same vectors cannot deadlock.
    missing = sorted(set(texts) - set(found), key=lambda text: (len(text), text))
    for start in range(0, len(missing), EMBED_AT_ONCE):
        batch = missing[start : start + EMBED_AT_ONCE]
        found.update(zip(batch, embedder.embed(batch), strict=True))
        rows = [
            Vector(model=embedder.identity, text_digest=_digest(t), data=found[t].tobytes()) for t in batch
        ]
        Vector.objects.bulk_create(rows, ignore_conflicts=True)
    return found


def forget(texts: Iterable[str]) -> None:
    Vector.objects.filter(text_digest__in=[_digest(text) for text in texts]).delete()


def for_lessons(lessons: Sequence[Lesson]) -> list[Vectors]:
    wordings = [example_wordings(lesson) for lesson in lessons]
    found = for_texts([text for own in wordings for text in own], search_embedder())
    return [blend(np.stack([found[text] for text in own])) for own in wordings]
