"""A long run that failed for no known reason teaches nothing until there is a success to compare it with."""

from experiences.likeness.sketches import Sketch
from experiences.models import Episode
from experiences.readers.records import EpisodeRecord
from experiences.summarizing.episodes import attempts_of, gave_up
from experiences.summarizing.moves import stems_of
from experiences.summarizing.run_tips import told_reason

# A pitfall's tip can quote a route up to this length whole, and so at least says what not to repeat.
MOST_STEPS_QUOTED = 6
LATEST_COMPARED = 500


def is_unexplained(record: EpisodeRecord, sketch: Sketch) -> bool:
    if not sketch.has_failed or len(sketch.lesson.plan) <= MOST_STEPS_QUOTED:
        return False
    return not (told_reason(record) or gave_up(record)) and attempts_of(record)[-1].worked


def compare_again(request: str) -> None:
    """Queue those that may be runs of a task which has just had a success. Any other is set aside again."""
    ours = stems_of(request)
    latest = Episode.objects.skipped().filter(skip_reason=Episode.SkipReason.UNEXPLAINED).order_by("-pk")
    alike = [
        episode.pk
        for episode in latest.only("subtask", "round_request")[:LATEST_COMPARED]
        for theirs in [stems_of(episode.request)]
        if 2 * len(ours & theirs) >= min(len(ours), len(theirs))
    ]
    Episode.objects.skipped().filter(pk__in=alike).enqueue()
