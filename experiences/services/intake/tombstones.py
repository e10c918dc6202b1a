"""Recognises an erased session by its hashes when it is sent again, whole or as a shorter or longer copy.

Other runs may begin with the same steps, or have no others. So each hash also holds where the session came
from, and matches only what an import would have taken for that session.
"""

import hashlib
from collections.abc import Iterator

from experiences.models import ErasedSession, Session
from experiences.readers.ids import is_unique
from experiences.services.intake.copies import ENOUGH_CALLS, Copy, can_have_copies, mark

# Release 0.1.0 stored every beginning of a session under this origin, which names no sender.
_UNKNOWN = ""
_ANY_FILE = "whole, as a file\n"


def remember(session: Session) -> None:
    rows, key, run_id, name = session.row_hashes, session.key_id, session.run.name, session.name
    places = _origins(key, run=run_id, name=name, name_without_run="" if run_id else name)
    wholes = [*places, _ANY_FILE, _whole_from(key)]
    marks = [mark for origin in wholes for mark in _whole_hash(origin, rows)]
    marks += [mark for place in places for mark in _prefix_hashes(_start_at(place), rows)]
    if can_have_copies(session.format):
        marks += _marks_of_copies(session)
    rows_to_add = [ErasedSession(mark, session.has_released_hashes) for mark in marks]
    ErasedSession.objects.bulk_create(rows_to_add, ignore_conflicts=True)


def keeps_out(sent: Copy, released: list[Copy], key_id: int | None, run_id: str) -> bool:
    """Whether a log is any copy of an erased run, by today's hashes or by those of release 0.1.0."""
    if any(covers(copy.rows, key_id, run_id, copy.name) for copy in [sent, *released]):
        return True
    if not can_have_copies(sent.format):
        return False
    # A fork that is a session of its own was not erased with the run that it began as.
    stored = Session.objects.filter(key=key_id, digest__in=list(sent.beginnings()))
    marks = [] if stored.exists() else _call_marks(sent)
    for origin in {f"{key_id} run {run_id}", f"{key_id} run "} if run_id else {f"{key_id} any run"}:
        marks += _source_marks(sent, origin)
        for copy in [sent, *released]:
            marks.append(mark(origin, "whole", copy.digest))
            marks += [mark(origin, "unfinished", copy.lasting_id, start) for start in copy.beginnings()]
            if not copy.has_ended:
                marks.append(mark(origin, "start", copy.lasting_id, copy.digest))
    return ErasedSession.objects.filter(pk__in=marks).exists()


def _marks_of_copies(session: Session) -> list[str]:
    """These follow `copies.are_one_run`, as far as hashes can."""
    copy = Copy.of(session)
    wholes = list(session.marks.filter(is_whole=True).values_list("digest", flat=True))
    marks = _call_marks(copy)
    for origin in (f"{session.key_id} run {session.run.name}", f"{session.key_id} any run"):
        marks += _source_marks(copy, origin)
        marks += [mark(origin, "whole", digest) for digest in wholes]
        marks += [mark(origin, "start", copy.lasting_id, start) for start in copy.beginnings()]
        if not copy.has_ended:
            marks.append(mark(origin, "unfinished", copy.lasting_id, copy.digest))
    return marks


def _call_marks(copy: Copy) -> list[str]:
    """A log with the same random call ids holds the erased text, whoever sends it."""
    ids, request = copy.unique_calls, mark(*copy.request.split())
    in_a_row = (ids[start : start + ENOUGH_CALLS] for start in range(len(ids) - ENOUGH_CALLS + 1))
    marks = [mark("calls", *each) for each in in_a_row]
    return marks + [mark("call", each, request) for each in ids] + [mark("all calls", *ids)] * bool(ids)


def _source_marks(copy: Copy, origin: str) -> list[str]:
    if not copy.source_id:
        return []
    source, request = mark(origin, "source", copy.source_id), mark(*copy.request.split())
    marks = [mark(source, each) for each in copy.unique_calls]
    if copy.format == "atif":
        return marks
    if is_unique(copy.source_id):
        return [*marks, mark(source, request), mark(source, copy.name)]
    return [*marks, mark(source, request, copy.name)]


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
