"""Which revision each one was based on: the text that people saw as the experience's when it was written."""

from datetime import datetime

from django.db.models import Q

from experiences.models import Change, Decision, Event, Experience, Revision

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
    older = [pk for revision in shown if (pk := bases[revision.pk]) and pk not in known]
    known.update((revision.pk, revision) for revision in item.revisions.filter(pk__in=older))
    return [(revision, known.get(bases[revision.pk])) for revision in shown]


def _bases(item: Experience) -> dict[int, int | None]:
    """Replays its record, since rejecting or withdrawing a change puts the approved text back."""
    bases: dict[int, int | None] = {}
    recorded, taken_back = _written_by_actions(item)
    head = live = None
    # What was live before each revision's approval, for when that is undone.
    replaced: dict[int | None, int | None] = {}
    for _, what, revision in _record(item):
        if what == WRITTEN and revision:
            while head and head in taken_back:
                head = bases.get(head)
            bases[revision], head = recorded.get(revision, head), revision
        elif what == Verdict.APPROVED:
            replaced[revision], head, live = live, revision, revision
        elif what in (Verdict.REJECTED, WITHDRAWN):
            head = live or head
        elif what == Verdict.UNDONE:
            head, live = revision, replaced.pop(revision, live)
    return bases


def _written_by_actions(item: Experience) -> tuple[dict[int, int], set[int]]:
    """The basis of each revision that a person's action wrote, and those of them that were undone."""
    about = Q(action__experience=item) | Q(action__experience__in=item.members.values("pk"))
    rows = Change.objects.filter(about, table="experience", row=item.pk).order_by("pk")
    bases: dict[int, int] = {}
    is_undone = {}
    for before, after, undone in rows.values_list("before", "after", "action__is_undone"):
        if before and after and before["head_id"] < after["head_id"]:
            bases.setdefault(after["head_id"], before["head_id"])
            is_undone[after["head_id"]] = undone
    return bases, {revision for revision in bases if is_undone[revision]}


def _record(item: Experience) -> list[tuple[datetime, str, int | None]]:
    written = item.revisions.order_by("number").values_list("created_at", "pk")
    decided = Decision.objects.filter(revision__experience=item).order_by("pk")
    # Undoing one of these leaves the text as it is.
    decided = decided.exclude(undoes__verdict__in=[Verdict.SUSPENDED, Verdict.MERGED])
    withdrawn = item.events.filter(verb=Event.Verb.EDITED, detail__startswith="Withdrew")
    record: list[tuple[datetime, str, int | None]] = [
        *((when, WRITTEN, pk) for when, pk in written),
        *decided.values_list("created_at", "verdict", "revision"),
        *((when, WITHDRAWN, None) for when in withdrawn.values_list("created_at", flat=True)),
    ]
    return sorted(record, key=lambda entry: entry[0])
