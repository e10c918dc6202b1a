"""Recognises an erased session by its hashes when a machine sends it again, or a shorter or longer copy."""

import hashlib
from collections.abc import Iterator

from experiences.models import ErasedSession, Session


def remember(session: Session) -> None:
    marks = list(_prefix_hashes("", session.row_hashes))
    for origin in _origins(session.key_id, session.run.name, session.name):
        marks += list(_prefix_hashes(origin, session.row_hashes))[-1:]
    ErasedSession.objects.bulk_create([ErasedSession(mark) for mark in marks], ignore_conflicts=True)


def covers(rows: list[str], key_id: int | None, run_id: str, name: str) -> bool:
    """Whether these rows are a copy of an erased session.

    A longer copy must come from the same run or folder, because other attempts may start the same way.
    """
    marks = list(_prefix_hashes("", rows))[-1:]
    for origin in _origins(key_id, run_id, name):
        marks += _prefix_hashes(origin, rows)
    return ErasedSession.objects.filter(pk__in=marks).exists()


def _origins(key_id: int | None, run_id: str, name: str) -> list[str]:
    return [f"{key_id} {kind} {value}\n" for kind, value in (("run", run_id), ("name", name)) if value]


def _prefix_hashes(origin: str, rows: list[str]) -> Iterator[str]:
    """The hash of the first row, of the first two, and so on."""
    digest = hashlib.sha256(origin.encode())
    for row in rows:
        digest.update(row.encode())
        yield digest.hexdigest()
