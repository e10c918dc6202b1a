"""The counts that the status command and the Overview page show."""

from typing import TypedDict

from django.db.models import Count

from experiences.models import Episode, Experience, Session
from experiences.services.operations import needs_a_look


class Counts(TypedDict):
    sessions: int
    awaiting_answer: int
    awaiting_summary: int
    failed_summaries: int
    nothing_to_learn: int
    queue: int
    # These are about what is served already, so they are not in the queue.
    needs_a_look: int
    needs_a_look_by_kind: dict[str, int]
    # The number of experiences in each state.
    experiences: dict[str, int]


def counts() -> Counts:
    by_state = dict(Experience.objects.values_list("state").annotate(Count("pk")))
    to_look_at = needs_a_look.counts()
    return {
        "sessions": Session.objects.count(),
        "awaiting_answer": Session.objects.awaiting_answer().count(),
        "awaiting_summary": Episode.objects.awaiting_summary().count(),
        "failed_summaries": Episode.objects.failed().count(),
        "nothing_to_learn": Episode.objects.skipped().count(),
        "queue": Experience.objects.in_queue().count(),
        "needs_a_look": sum(to_look_at.values()),
        "needs_a_look_by_kind": to_look_at,
        "experiences": {state: by_state.get(state, 0) for state in Experience.State.values},
    }
