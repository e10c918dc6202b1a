"""Tells whether two logs that differ, or have different names, are copies of one run.

Two attempts at one request may well begin alike, so a shared beginning alone proves nothing.
"""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

from experiences.models import OriginalLog, Session, SessionMark
from experiences.readers.ids import is_unique, requests_agree
from experiences.readers.records import SessionRecord
from experiences.services.intake import files

# These programs give a conversation a new id when it is resumed or forked.
_RENAMING_FORMATS = ("anthropic", "codex")
# So many random call ids in common outweigh requests that two loggers word differently.
ENOUGH_CALLS = 4


def mark(*parts: object) -> str:
    return hashlib.sha256("\n".join(map(str, parts)).encode()).hexdigest()


def digest_of(rows: list[str]) -> str:
    return hashlib.sha256("".join(rows).encode()).hexdigest()


def can_have_copies(format: str) -> bool:
    """UFO's and plain sessions have no ids or times, so only their place says that two are one."""
    return format != "plain" and not format.startswith("ufo")


@dataclass(frozen=True)
class Copy:
    """What tells one log of a run from another."""

    rows: list[str]
    name: str
    format: str
    request: str
    source_id: str
    call_ids: list[str]
    outcome: str
    outcome_source: str

    @classmethod
    def of(cls, log: Session | SessionRecord) -> "Copy":
        rows = [row_hash[:16] for row_hash in log.row_hashes]
        request = (isinstance(log, Session) and log.logged_request) or log.request
        ids = (log.source_id[:255], log.call_ids)
        return cls(rows, log.name[:255], log.format, request, *ids, log.outcome, log.outcome_source)

    @cached_property
    def digest(self) -> str:
        return digest_of(self.rows)

    @cached_property
    def unique_calls(self) -> list[str]:
        return list(dict.fromkeys(filter(is_unique, self.call_ids)))

    @property
    def lasting_id(self) -> str:
        """The conversation's id, if every copy would have the same."""
        return "" if self.format.startswith(_RENAMING_FORMATS) else self.source_id

    @property
    def has_ended(self) -> bool:
        return self.outcome != "unknown"

    def beginnings(self) -> Iterator[str]:
        """The digest of the first row, of the first two, and so on."""
        digest = hashlib.sha256()
        for row in self.rows:
            digest.update(row.encode())
            yield digest.hexdigest()

    def marks(self) -> set[str]:
        """What a stored session is found by. Of its beginnings, only every doubling of length is kept."""
        starts = [digest_of(self.rows[: 2**power]) for power in range(len(self.rows).bit_length())]
        return {*starts, *self._id_marks()}

    def marks_to_look_for(self) -> list[str]:
        longest_start = digest_of(self.rows[: 2 ** len(self.rows).bit_length() // 2])
        return [longest_start, *self._id_marks()]

    def _id_marks(self) -> list[str]:
        source = [mark("source", self.source_id)] if self.source_id else []
        return [*source, *(mark("call", call_id) for call_id in self.unique_calls)]


def remember(session: Session, copy: Copy) -> None:
    """Every copy leaves its marks, so that the session is found by it after a fuller one has come."""
    marks = [SessionMark(session=session, digest=digest) for digest in copy.marks()]
    marks.append(SessionMark(session=session, digest=copy.digest, is_whole=True))
    SessionMark.objects.bulk_create(marks, ignore_conflicts=True)


def was_sent(session: Session, copy: Copy) -> bool:
    return session.marks.filter(digest=copy.digest, is_whole=True).exists()


def are_one_run(stored: Copy, sent: Copy) -> bool:
    if is_beginning(stored, sent) or is_beginning(sent, stored):
        return True
    if stored.outcome_source == sent.outcome_source == "checker" and (
        stored.format == sent.format or stored.outcome != sent.outcome
    ):
        return False  # Each trial is scored once, and a cached reply brings its call ids to several.
    agree = requests_agree(stored.request, sent.request)
    fewer, more = sorted((set(stored.unique_calls), set(sent.unique_calls)), key=len)
    # Forks that have both gone on stay apart, since either would lose the other's steps.
    if fewer and fewer <= more and (agree or len(fewer) >= ENOUGH_CALLS):
        return True
    if not sent.source_id or stored.source_id != sent.source_id:
        return False
    if stored.format != sent.format:
        return agree and is_unique(sent.source_id) and len(stored.call_ids) == len(sent.call_ids)
    if fewer & more:
        return True
    if sent.format == "atif":
        return False  # Its writers give one session_id to many runs.
    has_ids = bool(stored.call_ids or sent.call_ids)
    overlap = set(stored.call_ids) & set(sent.call_ids) if has_ids else set(stored.rows[1:]) & set(sent.rows)
    # A subagent's log has its parent's id, but another name and none of its calls.
    evidence = [is_unique(sent.source_id), stored.name == sent.name, agree, bool(overlap)]
    return sum(evidence) >= 3 and (agree or bool(overlap))


def is_beginning(shorter: Copy, longer: Copy) -> bool:
    """Whether one is all of the other so far, as when a log is saved after every call."""
    if longer.rows[: len(shorter.rows)] != shorter.rows or shorter.has_ended:
        return False
    return shorter.lasting_id == longer.lasting_id


def is_fuller(sent: Copy, originals: list[OriginalLog], session: Session) -> bool:
    """Whether a copy that is neither a beginning nor a continuation of the session should replace it."""
    stored = Copy.of(session)
    calls, stored_calls = set(sent.call_ids), set(stored.call_ids)
    is_same_log = (sent.format, sent.source_id) == (stored.format, stored.source_id) and bool(sent.source_id)
    is_nested = calls < stored_calls or stored_calls < calls
    if is_same_log and (sent.name == stored.name or not is_nested):
        # A conversation that was rewound may have fewer steps, but its log only ever grows.
        return _size(originals) > _size(list(session.originals.all()))
    return len(sent.call_ids) > len(stored.call_ids)


def _size(originals: list[OriginalLog]) -> int:
    return sum(len(b"".join(files.read_original(original).split())) for original in originals)


def as_released(copy: Copy, rows: list[str], name: str, request: str) -> Copy:
    """That release kept no ids."""
    return replace(copy, rows=rows, name=name[:255], request=request, source_id="", call_ids=[])
