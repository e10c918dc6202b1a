"""Imports experiences into the review queue, and exports the approved ones."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NotRequired, TypedDict

from django.db import transaction

from experiences import exchange
from experiences.lesson import Lesson
from experiences.lib.textfiles import storable
from experiences.models import Experience, Library, Revision, User
from experiences.readers.records import Unreadable
from experiences.services import activity, configuration
from experiences.services.desk import changes, review, secrets
from experiences.services.errors import Refused
from experiences.ufo import read_store

EXPORT_BATCH = 500
_MARKDOWN_REFUSAL = (
    "This is a Markdown export, which is only for reading. Export as JSON lines, and import that file."
)


class ExperienceSummary(TypedDict):
    id: int
    request: str
    state: str
    # Why its approval was refused, if it was.
    not_approved: NotRequired[str]
    # What was masked in it, if anything was, such as "a password".
    masked: NotRequired[str]


@dataclass
class Report:
    imported: list[ExperienceSummary] = field(default_factory=list)
    unchanged: list[ExperienceSummary] = field(default_factory=list)
    failed: list[Unreadable] = field(default_factory=list)

    @property
    def not_approved(self) -> list[ExperienceSummary]:
        """Those that stay drafts because their approval was refused. Each has the reason."""
        return [row for row in [*self.imported, *self.unchanged] if "not_approved" in row]

    def __str__(self) -> str:
        counts = ", ".join(f"{len(items)} {name}" for name, items in vars(self).items())
        if masked := sum("masked" in row for row in self.imported):
            counts += f"; secrets were masked in {masked}"
        return f"{counts}; {len(self.not_approved)} could not be approved" if self.not_approved else counts


def import_experiences(
    files: Iterable[tuple[Path, str | None]],
    *,
    approve_as: User | None = None,
    encoding: str = "",
    by: User | None = None,
) -> Report:
    """`files` are paths, each with the name it was uploaded under, if it was.

    Secrets are masked. They arrive as drafts unless a reviewer vouches for them.
    """
    report = Report()
    if by:
        activity.record(by, activity.Verb.ADMINISTERED, detail="Imported experiences from a file.")
    for path, name in files:
        if exchange.is_markdown(path):
            report.failed.append(Unreadable(storable(name or str(path)), _MARKDOWN_REFUSAL))
            continue
        read = exchange.read_jsonl if exchange.is_jsonl(path) else read_store
        for item in read(path, configuration.current().limits, name=name, encoding=encoding):
            if isinstance(item, Unreadable):
                report.failed.append(item)
                continue
            masked, found = secrets.examined(item)
            # A text that is here already, secret and all, must not come back as a second one.
            is_stored = bool(found) and Revision.objects.filter(digest=item.digest).exists()
            note = storable(f"From {name or path.name}")
            try:
                experience, is_new, refusal = (
                    _import(item, note, approve_as, objection=secrets.caution_of(item))
                    if is_stored
                    else _import(masked, note, approve_as)
                )
            except changes.TooLong as error:
                report.failed.append(Unreadable(f"{name or path.name}: {masked.request[:60]}", str(error)))
                continue
            summary: ExperienceSummary = {
                "id": experience.pk,
                "request": masked.request,
                "state": experience.state,
            }
            if found and not is_stored:
                summary["masked"] = secrets.in_words(secrets.kinds_of(found))
            if refusal:
                summary["not_approved"] = refusal
            (report.imported if is_new else report.unchanged).append(summary)
    return report


def export_experiences(format: str) -> Iterator[str]:
    """The approved texts, piece by piece, in one of `exchange.FORMATS`."""
    return exchange.FORMATS[format].write(_approved())


def _approved() -> Iterator[exchange.Entry]:
    """A query for each batch, so that a slow download holds no cursor open."""
    servable = Revision.objects.servable().order_by("experience_id").only("experience", "number", "content")
    last = 0
    while batch := list(servable.filter(experience_id__gt=last)[:EXPORT_BATCH]):
        yield from (exchange.Entry(row.experience_id, row.number, row.lesson) for row in batch)
        last = batch[-1].experience_id


@transaction.atomic
def _import(
    lesson: Lesson, note: str, approve_as: User | None, objection: str = ""
) -> tuple[Experience, bool, str]:
    """The experience, whether it is new, and why its approval was refused, if it was."""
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
        and not _was_turned_down(lesson)
    ):
        if objection:
            return experience, known is None, objection
        try:
            experience = review.approve(experience, by=approve_as, seen=experience.version)
        except Refused as refusal:
            if not approve_as.can_review:
                raise
            return experience, known is None, str(refusal)
    return experience, known is None, ""


def _was_turned_down(lesson: Lesson) -> bool:
    alike = Revision.objects.asking(lesson.request) | Revision.objects.filter(
        advice_digest=lesson.advice_digest
    )
    recalled = Revision.objects.recalled().filter(advice_digest=lesson.advice_digest)
    return (
        recalled.exists()
        or Experience.objects.turned_down().filter(pk__in=alike.values("experience")).exists()
    )
