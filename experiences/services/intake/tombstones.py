"""Knowing an erased session again by hashes, when a machine sends it, an older copy or a longer one."""

import hashlib
from collections.abc import Iterator

from experiences.models import ErasedSession, Session


def remember(session: Session) -> None:
    marks = list(_beginnings("", session.row_hashes))
    for place in _places(session.key_id, session.run.name, session.name):
        marks += list(_beginnings(place, session.row_hashes))[-1:]
    ErasedSession.objects.bulk_create([ErasedSession(mark) for mark in marks], ignore_conflicts=True)


def covers(rows: list[str], key_id: int | None, run_id: str, name: str) -> bool:
    """A longer copy counts only from the same run or folder: other attempts may begin alike."""
    marks = list(_beginnings("", rows))[-1:]
    for place in _places(key_id, run_id, name):
        marks += _beginnings(place, rows)
    return ErasedSession.objects.filter(pk__in=marks).exists()


def _places(key_id: int | None, run_id: str, name: str) -> list[str]:
    return [f"{key_id} {kind} {value}\n" for kind, value in (("run", run_id), ("name", name)) if value]


def _beginnings(place: str, rows: list[str]) -> Iterator[str]:
    """The hash of the first row, of the first two, and so on."""
    digest = hashlib.sha256(place.encode())
    for row in rows:
        digest.update(row.encode())
        yield digest.hexdigest()
