"""Which revision each one was based on: the text that people saw as the experience's when it was written."""

from datetime import datetime

from django.db.models import Prefetch, Q

from experiences.models import Change, Decision, Event, Experience, Revision

Verdict = Decision.Verdict
WRITTEN, WITHDRAWN, RESUMED = "written", "withdrawn", "resumed"


def latest(item: Experience, count: int) -> list[tuple[Revision, Revision | None]]:
    """Its newest revisions, each with its basis."""
    decisions = (
        Decision.objects.select_related("by", "reach").prefetch_related("reach__groups").order_by("pk")
    )
    revisions = item.revisions.select_related("author").prefetch_related(Prefetch("decisions", decisions))
    shown = list(revisions.order_by("-number")[:count])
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
    previous = dict(item.trials.values_list("revision", "previous"))
    for _, what, revision in _record(item):
        if what == WRITTEN and revision:
            while head and head in taken_back:
                head = bases.get(head)
            bases[revision], head = recorded.get(revision, head), revision
        elif what == Verdict.APPROVED:
            replaced[revision], head, live = live, revision, revision
        elif what in (Verdict.REJECTED, WITHDRAWN):
            head = live or head
        elif what == Verdict.ENDED:
            live = previous.get(revision or 0)
            head = (live or head) if head == revision else head
        elif what == RESUMED:
            head, live = revision if head == live else head, revision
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
    of_no_text = [Verdict.SUSPENDED, Verdict.MERGED, Verdict.ENDORSED, Verdict.REACH, Verdict.PROMOTED]
    decided = decided.exclude(undoes__verdict__in=of_no_text)
    verdicts = decided.values_list("created_at", "verdict", "revision", "undoes__verdict")
    withdrawn = item.events.filter(verb=Event.Verb.EDITED, detail__startswith="Withdrew")
    record: list[tuple[datetime, str, int | None]] = [
        *((when, WRITTEN, pk) for when, pk in written),
        *((when, RESUMED if undid == Verdict.ENDED else what, pk) for when, what, pk, undid in verdicts),
        *((when, WITHDRAWN, None) for when in withdrawn.values_list("created_at", flat=True)),
    ]
    return sorted(record, key=lambda entry: entry[0])
