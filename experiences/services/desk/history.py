"""Which revision each one was based on: the text that people saw as the experience's when it was written."""

from datetime import datetime

from experiences.models import Decision, Event, Experience, Revision

Verdict = Decision.Verdict
WRITTEN, WITHDRAWN = "written", "withdrawn"


def latest(item: Experience, count: int) -> list[tuple[Revision, Revision | None]]:
    """Its newest revisions, each with its basis."""
    revisions = item.revisions.select_related("author").prefetch_related("decisions__by").order_by("-number")
    shown = list(revisions[:count])
    if len(shown) < min(3, count):
        # Only a third revision can be based on any but the one before it.
        return list(zip(shown, [*shown[1:], None], strict=False))
    bases = _bases(item)
    known: dict[int | None, Revision] = {revision.pk: revision for revision in shown}
    older = {bases[revision.pk] for revision in shown} - {None, *known}
    known.update((revision.pk, revision) for revision in item.revisions.filter(pk__in=older))
    return [(revision, known.get(bases[revision.pk])) for revision in shown]


def _bases(item: Experience) -> dict[int, int | None]:
    """Replays its record, since rejecting or withdrawing a change puts the approved text back."""
    bases: dict[int, int | None] = {}
    head = live = None
    # What was live before each revision's approval, for when that is undone.
    replaced: dict[int | None, int | None] = {}
    for _, what, revision in _record(item):
        if what == WRITTEN and revision:
            bases[revision], head = head, revision
        elif what == Verdict.APPROVED:
            replaced[revision], head, live = live, revision, revision
        elif what in (Verdict.REJECTED, WITHDRAWN):
            head = live or head
        elif what == Verdict.UNDONE:
            head, live = revision, replaced.pop(revision, live)
    return bases


def _record(item: Experience) -> list[tuple[datetime, str, int | None]]:
    written = item.revisions.order_by("number").values_list("created_at", "pk")
    decided = Decision.objects.filter(revision__experience=item).order_by("pk")
    withdrawn = item.events.filter(verb=Event.Verb.EDITED, detail__startswith="Withdrew")
    record: list[tuple[datetime, str, int | None]] = [
        *((when, WRITTEN, pk) for when, pk in written),
        *decided.values_list("created_at", "verdict", "revision"),
        *((when, WITHDRAWN, None) for when in withdrawn.values_list("created_at", flat=True)),
    ]
    return sorted(record, key=lambda entry: entry[0])
