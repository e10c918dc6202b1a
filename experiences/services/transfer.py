"""Experiences written elsewhere, into the review queue."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction

from experiences.lesson import Lesson
from experiences.models import Experience, Library, Revision, User
from experiences.readers.records import Unreadable
from experiences.services import changes, review
from experiences.textfiles import storable
from experiences.ufo import read_store


@dataclass
class Report:
    imported: list[dict[str, Any]] = field(default_factory=list)
    unchanged: list[dict[str, Any]] = field(default_factory=list)
    failed: list[Unreadable] = field(default_factory=list)

    def __str__(self) -> str:
        return ", ".join(f"{len(items)} {name}" for name, items in vars(self).items())


def import_experiences(files: Iterable[tuple[Path, str | None]], *, approve_as: User | None = None) -> Report:
    """`files` are paths, each with the name it was uploaded under, if it was.

    They arrive as drafts unless a reviewer vouches for them.
    """
    report = Report()
    for path, name in files:
        for item in read_store(path, settings.CONFIG.limits, name=name):
            if isinstance(item, Unreadable):
                report.failed.append(item)
                continue
            experience, is_new = _import(item, storable(f"From {name or path.name}"), approve_as)
            summary = {"id": experience.pk, "request": item.request, "state": experience.state}
            (report.imported if is_new else report.unchanged).append(summary)
    return report


@transaction.atomic
def _import(lesson: Lesson, note: str, approve_as: User | None) -> tuple[Experience, bool]:
    Library.lock()
    known = Experience.objects.filter(revisions__digest=lesson.digest).order_by("pk").first()
    experience = known or changes.create(lesson, changes.Authorship(Revision.Origin.IMPORT, note=note))
    # Vouching for a file never overrules a rejection or a recall, or approves words that are not in it.
    if (
        approve_as
        and experience.state == Experience.State.PENDING
        and experience.current.digest == lesson.digest
        and experience.waiting_since
        and experience.endorsed_by != approve_as
    ):
        experience = review.approve(experience, by=approve_as, seen=experience.version)
    return experience, known is None
