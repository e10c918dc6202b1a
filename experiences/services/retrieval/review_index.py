"""Review's own index: the request of every experience, whatever its state. Agents never see it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import islice

from django.db import connection

from experiences.blanks import Request
from experiences.likeness import is_for_task
from experiences.models import Experience, Library
from experiences.search import VectorIndex, Vectors
from experiences.services.retrieval import vectors

CANDIDATES = 30
BATCH = 2000
LONGEST_COMPARED = 2000


@dataclass(frozen=True)
class Neighbour:
    experience: Experience
    meaning: float
    is_same_task: bool


@dataclass
class _Snapshot:
    made_from: tuple[object, ...] = ()
    version: int = 0
    index: VectorIndex = field(default_factory=VectorIndex)
    # For each experience in the index, a hash of the request and applications that it is there with.
    held: dict[int, int] = field(default_factory=dict)
    # Experiences that have no vector yet. A page never waits for the model, so they are tried again later.
    lacking: set[int] = field(default_factory=set)


_lock, _embedding = threading.Lock(), threading.Lock()
_snapshot = _Snapshot()


def near(request: str, vector: Vectors, application: str = "", count: int = CANDIDATES) -> list[Neighbour]:
    """Nearest first. Of a group of drafts, only the main draft is returned."""
    asked = Request(request[:LONGEST_COMPARED])
    return [
        Neighbour(experience, meaning, is_for_task(asked, experience.current.lesson, meaning))
        for experience, meaning in nearest(vector, application, count).items()
    ]


def nearest(vector: Vectors, application: str = "", count: int = CANDIDATES) -> dict[Experience, float]:
    """As `near`, with only each one's cosine."""
    meanings = nearest_ids(vector, count, application)
    found = Experience.objects.filter(folded_into=None).select_related("head", "live").in_bulk(list(meanings))
    return {found[pk]: meaning for pk, meaning in meanings.items() if pk in found}


def of(experience: Experience) -> list[Neighbour]:
    """Its neighbours in its application, or none while its vector has not been made."""
    head = experience.current
    vector = vectors.stored([head.request], vectors.search_embedder()).get(head.request)
    if vector is None:
        return []
    found = near(head.request, vector, next(iter(head.lesson.applications), ""))
    return [neighbour for neighbour in found if neighbour.experience.pk != experience.pk]


def nearest_ids(vector: Vectors, count: int, application: str = "") -> dict[int, float]:
    with _current() as index:
        return dict(index.nearest(vector, count, application))


def embed_missing() -> None:
    """Make the vectors that the index lacks. Nothing else in this module runs the model."""
    # Jobs take turns, or each would embed the same texts.
    with _embedding:
        with _current():
            lacking = sorted(_snapshot.lacking)
        for start in range(0, len(lacking), BATCH):
            ids = lacking[start : start + BATCH]
            requests = Experience.objects.filter(pk__in=ids).values_list("head__request", flat=True)
            vectors.for_texts(list(requests), vectors.search_embedder())
            with _current():
                _refresh(ids)


@contextmanager
def _current() -> Iterator[VectorIndex]:
    global _snapshot
    with _lock:
        library = Library.get()
        made_from = (library.identity, vectors.search_embedder().identity)
        if _snapshot.made_from != made_from or _snapshot.version > library.version:
            _snapshot = _Snapshot(made_from)
        changed = set(islice(_snapshot.lacking, BATCH))
        if _snapshot.version < library.version:
            changed.update(
                Experience.objects.filter(version__gt=_snapshot.version).values_list("pk", flat=True)
            )
        ids = sorted(changed)
        for start in range(0, len(ids), BATCH):
            _refresh(ids[start : start + BATCH])
        _snapshot.version = library.version
        yield _snapshot.index


def _refresh(ids: list[int]) -> None:
    main_drafts = Experience.objects.filter(pk__in=ids, folded_into=None)
    rows = list(main_drafts.values_list("pk", "head__request", "head__content__applications"))
    held = _snapshot.held
    hashes = {pk: hash((request, *apps)) for pk, request, apps in rows}
    # Taking a vector out moves all the later ones, so one that stays the same is left in place.
    outdated = [pk for pk in ids if pk in held and held[pk] != hashes.get(pk)]
    if outdated:
        _snapshot.index.remove(outdated)
    for pk in outdated:
        del held[pk]
    rows = [row for row in rows if row[0] not in held]
    found = vectors.stored([request for _, request, _ in rows], vectors.search_embedder())
    _snapshot.index.add((pk, found[request], apps) for pk, request, apps in rows if request in found)
    held.update((pk, hashes[pk]) for pk, request, _ in rows if request in found)
    _snapshot.lacking.difference_update(ids)
    _snapshot.lacking.update(pk for pk, request, _ in rows if request not in found)


def warm_up() -> None:
    """Build the index before the first reviewer needs it."""
    try:
        with _current():
            pass
    finally:
        connection.close()
