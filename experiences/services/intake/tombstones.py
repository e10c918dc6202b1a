"""Recognises an erased session by its hashes when it is sent again, whole or as a shorter or longer copy.

Other runs may begin with the same steps, or have no others. So each hash also holds where the session came
from, and matches only what an import would have taken for that session.
"""

import hashlib
from collections.abc import Iterator

from experiences.models import ErasedSession, Session

# Release 0.1.0 stored every beginning of a session under this origin, which names no sender.
_UNKNOWN = ""
_ANY_FILE = "whole, as a file\n"


def remember(session: Session) -> None:
    rows, key, run_id, name = session.row_hashes, session.key_id, session.run.name, session.name
    places = _origins(key, run=run_id, name=name, name_without_run="" if run_id else name)
    wholes = [*places, _ANY_FILE, _whole_from(key)]
    marks = [mark for origin in wholes for mark in _whole_hash(origin, rows)]
    marks += [mark for place in places for mark in _prefix_hashes(_start_at(place), rows)]
    ErasedSession.objects.bulk_create([ErasedSession(mark) for mark in marks], ignore_conflicts=True)


def covers(rows: list[str], key_id: int | None, run_id: str, name: str) -> bool:
    """Whether these rows are a copy of an erased session."""
    if run_id:
        places = _origins(key_id, run=run_id, name_without_run=name)
        # A person may have imported the machine's folder before the machine sent it.
        wholes = _origins(None, run=run_id, name_without_run=name)
    else:
        places = _origins(key_id, name=name)
        wholes = [_UNKNOWN, _whole_from(key_id), *([_ANY_FILE] if name else [])]
    if key_id is None:
        wholes.append(_ANY_FILE)
    marks = [mark for origin in [*wholes, *map(_start_at, places)] for mark in _whole_hash(origin, rows)]
    marks += [mark for place in places for mark in _prefix_hashes(place, rows)]
    return ErasedSession.objects.filter(pk__in=marks).exists()


def _origins(key_id: int | None, **places: str) -> list[str]:
    return [f"{key_id} {kind} {value}\n" for kind, value in places.items() if value]


def _whole_from(key_id: int | None) -> str:
    return f"whole, from {key_id}\n"


def _start_at(place: str) -> str:
    return f"start, at {place}"


def _whole_hash(origin: str, rows: list[str]) -> list[str]:
    return list(_prefix_hashes(origin, rows))[-1:]


def _prefix_hashes(origin: str, rows: list[str]) -> Iterator[str]:
    """The hash of the first row, of the first two, and so on."""
    digest = hashlib.sha256(origin.encode())
    for row in rows:
        digest.update(row.encode())
        yield digest.hexdigest()
