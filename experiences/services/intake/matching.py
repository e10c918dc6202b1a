"""Finds the stored session that a log repeats, continues or is another copy of."""

from dataclasses import dataclass
from enum import Enum, auto

from django.db.models import Q, QuerySet

from experiences.models import (
    AgentKey,
    ErasedSession,
    OriginalLog,
    OutcomeSource,
    Run,
    Session,
    SessionMark,
    Step,
    User,
)
from experiences.readers.jsontext import row_hash
from experiences.readers.records import ReleasedRun, SessionRecord
from experiences.services.intake import copies
from experiences.services.intake.copies import Copy

rank = OutcomeSource.values.index


class Relation(Enum):
    # Its hashes are the session's, perhaps with more after them.
    CONTINUES = auto()
    # It is the better copy, though its hashes do not go on from the session's.
    REPLACES = auto()
    ADDS_NOTHING = auto()


@dataclass(frozen=True)
class Sender:
    key: AgentKey | None
    user: User | None
    run: Run | None

    def sessions(self) -> QuerySet[Session]:
        """Two run ids are two runs, whatever their logs hold."""
        sessions = Session.objects.order_by("pk")
        return sessions.filter(Q(run=self.run) | Q(run__name="", key=self.key)) if self.run else sessions

    def own(self, sessions: QuerySet[Session]) -> QuerySet[Session]:
        return sessions.filter(key=self.key, uploaded_by=self.user)


@dataclass(frozen=True)
class Match:
    session: Session
    relation: Relation


def released_copies(record: SessionRecord, given_request: str) -> list[Copy]:
    """The log as release 0.1.0 knew it. It is not read again unless something here is from then."""
    if not copies.can_have_copies(record.format) or not (
        Session.objects.filter(has_released_hashes=True).exists()
        or ErasedSession.objects.filter(has_released_hashes=True).exists()
    ):
        return []
    copy = Copy.of(record)
    return [each for run in record.released_runs() for each in _with_requests(run, copy, given_request)]


def _with_requests(run: ReleasedRun, copy: Copy, given: str) -> list[Copy]:
    rows = [each[:16] for each in run.row_hashes]
    if run.request:
        return [copies.as_released(copy, rows, run.name, run.request)]
    requests = {given, copy.request} - {""}
    if copy.request != given:
        # Today's reader finds a request that a person had to give then, perhaps in other words.
        named = Session.objects.filter(has_released_hashes=True, name=run.name[:255])
        for logged, request, stored in named.values_list(
            "logged_request", "request", "row_hashes"
        ).iterator():
            if all(one == other for one, other in zip(stored[1:], rows, strict=False)):
                requests.add(logged or request)
    return [
        copies.as_released(copy, [row_hash({"request": request})[:16], *rows], run.name, request)
        for request in sorted(requests)
    ]


def find(
    record: SessionRecord, released: list[Copy], originals: list[OriginalLog], sender: Sender
) -> Match | None:
    sent = Copy.of(record)
    current = sender.sessions().filter(has_released_hashes=False)
    if session := _same_log(sent, current, sender):
        is_older = len(sent.rows) < len(session.row_hashes)
        match: Match | None = Match(session, Relation.ADDS_NOTHING if is_older else Relation.CONTINUES)
    elif copies.can_have_copies(record.format):
        match = _from_release(record, released, originals, sender, begun_elsewhere=False)
        match = match or _other_copy(sent, originals, sender.own(current))
        match = match or _from_release(record, released, originals, sender, begun_elsewhere=True)
    else:
        match = None
    if match and sender.key and match.session.key_id not in (None, sender.key.pk):
        return Match(match.session, Relation.ADDS_NOTHING)
    return match


def _same_log(sent: Copy, sessions: QuerySet[Session], sender: Sender) -> Session | None:
    """The session with these very rows, or with a shorter or longer copy of them from the same place."""
    run = sender.run
    for same in sessions.filter(digest=sent.digest):
        # Without a run id or a folder name, the same steps with the opposite outcome are a new attempt.
        if (run and same.run == run) or sent.name or {same.outcome, sent.outcome} != {"success", "failure"}:
            return same
    same_place = sender.own(sessions).filter(name=sent.name)
    if not sent.name:
        same_place = sessions.none()  # Two attempts at one request may well begin alike.
    if run:
        same_place |= sessions.filter(run=run)
    for session in _asking(same_place, sent.request).reverse().iterator():
        shared = min(len(sent.rows), len(session.row_hashes))
        if sent.rows[:shared] == session.row_hashes[:shared]:
            return session
    return None


def _asking(sessions: QuerySet[Session], request: str) -> QuerySet[Session]:
    return sessions.filter(Q(request=request) | Q(logged_request=request))


def _other_copy(sent: Copy, originals: list[OriginalLog], sessions: QuerySet[Session]) -> Match | None:
    marks = SessionMark.objects.filter(digest__in=[sent.digest, *sent.marks_to_look_for()])
    shorter = Session.objects.filter(digest__in=list(sent.beginnings()))
    ids = {*marks.values_list("session", flat=True), *shorter.values_list("pk", flat=True)}
    for session in sessions.filter(pk__in=ids).order_by("-step_count", "pk").iterator():
        stored = Copy.of(session)
        if not copies.can_have_copies(stored.format):
            continue
        is_one_run = copies.are_one_run(stored, sent)
        if is_one_run and sent.rows[: len(stored.rows)] == stored.rows:
            return Match(session, Relation.CONTINUES)
        is_known = copies.was_sent(session, sent)
        if is_one_run or is_known:
            is_older = is_known or stored.rows[: len(sent.rows)] == sent.rows
            is_better = not is_older and copies.is_fuller(sent, originals, session)
            is_scored = len(sent.call_ids) == len(stored.call_ids) and _has_better_verdict(sent, session)
            return Match(session, Relation.REPLACES if is_better or is_scored else Relation.ADDS_NOTHING)
    return None


def _has_better_verdict(sent: Copy | SessionRecord, session: Session) -> bool:
    return rank(sent.outcome_source) > max(rank(session.outcome_source), rank(OutcomeSource.AGENT))


def _from_release(
    record: SessionRecord,
    released: list[Copy],
    originals: list[OriginalLog],
    sender: Sender,
    *,
    begun_elsewhere: bool,
) -> Match | None:
    """A better reading alone changes no session. The log must have gained something since."""
    sessions = sender.sessions().filter(has_released_hashes=True)
    found, missing = [], False
    for copy in released:
        if begun_elsewhere:
            session = _same_beginning(copy, sender.own(sessions))
        else:
            session = _same_log(copy, sessions, sender)
        missing |= session is None
        found += [(session, copy)] if session else []
    if not found:
        return None
    found.sort(key=lambda pair: -pair[0].step_count)
    for session, copy in found:
        if len(copy.rows) > len(session.row_hashes):
            return Match(session, Relation.REPLACES)
    session, copy = found[0]
    steps = sum(len(episode.steps) for episode in record.episodes)
    # A new step of a trial is in a file of its own, so no stored part has grown.
    has_new_part = (
        missing
        and len({each.rows[-1] if each.rows else "" for each in released}) > 1
        and steps > sum(each.step_count for each in {each for each, _ in found})
    )
    is_alike = len(found) == 1 and (copy.rows, record.name[:255]) == (session.row_hashes, session.name)
    gains = has_new_part or (is_alike and _brings_late_files(record, originals, session))
    return Match(session, Relation.REPLACES if gains else Relation.ADDS_NOTHING)


def _same_beginning(copy: Copy, sessions: QuerySet[Session]) -> Session | None:
    if copy.has_ended:
        # Only a shorter session can match, and an index finds those.
        sessions = sessions.filter(digest__in=list(copy.beginnings()))
    asking = _asking(sessions, copy.request).order_by("-step_count", "pk")
    for session in asking.iterator():
        stored = Copy.of(session)
        if copies.is_beginning(stored, copy) or copies.is_beginning(copy, stored):
            return session
    return None


def _brings_late_files(record: SessionRecord, originals: list[OriginalLog], session: Session) -> bool:
    """Whether a verdict or screenshots have come that the session was stored without."""
    kept = set(session.originals.values_list("digest", flat=True))
    if _has_better_verdict(record, session) and any(each.digest not in kept for each in originals):
        return True
    if not any(warning.startswith("Screenshots that are not among") for warning in session.warnings):
        return False
    steps = Step.objects.filter(episode__session=session)
    had = sum(bool(step.screenshot_id) or step.screenshot_expired for step in steps)
    return sum(bool(step.screenshot) for episode in record.episodes for step in episode.steps) > had
