"""Reading a stored session again from its kept logs, as today's readers would."""

import re
from collections.abc import Iterable, Iterator

from django.db import transaction

from experiences.models import Library, Session, User
from experiences.readers.records import SessionRecord
from experiences.services import activity
from experiences.services.errors import Conflict, Refused
from experiences.services.intake import kept_logs, rereading, warnings
from experiences.services.intake.rereading import Changes

# These are about what was skipped as the log was sent, which the kept files may no longer show.
_OF_THE_SENT_FILES = re.compile(
    r"Lines that are cut off |No score was read|The task file was skipped|No verdict was read"
)


def read_again(session: Session, *, by: User | None = None, dry_run: bool = False) -> Changes:
    """Raises Refused if its logs cannot be read. The session is then as it was."""
    state = _state(session.pk)
    record = kept_logs.read(session)
    with transaction.atomic():
        Library.lock()
        if not state or _state(session.pk) != state:
            raise Conflict("It was sent again or erased while it was being read.")
        session = Session.objects.get(pk=session.pk)
        changes = rereading.replace_reading(session, record, {}, is_whole=True)
        _update_warnings(session, record, changes)
        if changes:
            activity.record(by, activity.Verb.REREAD, session, str(changes))
        transaction.set_rollback(dry_run)
    return changes


def read_each(ids: Iterable[int], *, dry_run: bool = False) -> Iterator[tuple[int, Changes | Refused]]:
    """One that cannot be read does not stop the rest."""
    for pk in ids:
        if session := Session.objects.filter(pk=pk).first():
            try:
                yield pk, read_again(session, dry_run=dry_run)
            except Refused as refusal:
                yield pk, refusal


def _state(pk: int) -> list[tuple[str, str | None]]:
    return list(
        Session.objects.filter(pk=pk).order_by("originals").values_list("digest", "originals__digest")
    )


def _update_warnings(session: Session, record: SessionRecord, changes: Changes) -> None:
    now = warnings.still_true(session, record.warnings, lacking=0, took_logs=True, is_fuller=False)
    now = list(dict.fromkeys([*filter(_OF_THE_SENT_FILES.match, session.warnings), *now]))
    if set(now) != set(session.warnings):
        gained, lost = set(now) - set(session.warnings), set(session.warnings) - set(now)
        changes.sentences.append(f"Warnings: {len(gained)} new, {len(lost)} gone.")
        session.warnings = now
        session.save(update_fields=["warnings"])
