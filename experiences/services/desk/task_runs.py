"""The runs behind an experience, as ways that can be compared."""

from collections.abc import Sequence

from django.db.models import Count, Min, QuerySet

from experiences import blanks
from experiences.likeness.sketches import Sketch, Way
from experiences.models import Episode, EpisodeSketch, Evidence, Experience, OutcomeSource, Revision
from experiences.services import configuration
from experiences.services.desk import run_values
from experiences.summarizing import OtherRun

# However many runs a task has, only its most travelled ways are read.
MOST_WAYS = 40
MOST_SKETCHED_AT_ONCE = 20


def keep(episode: Episode, sketch: Sketch) -> None:
    columns = {"way": sketch.way_hash, "risks": sketch.risks_hash, "has_failed": sketch.has_failed}
    EpisodeSketch.objects.update_or_create(
        episode=episode, defaults={"content": sketch.model_dump(), **columns}
    )


def sketch_of(episode: Episode) -> Sketch:
    if stored := EpisodeSketch.objects.filter(episode=episode).first():
        return stored.value
    sketch = Sketch.of(run_values.for_drafting(episode.to_record(), configuration.current().masker))
    keep(episode, sketch)
    return sketch


def episodes_behind(experience: Experience) -> QuerySet[Episode]:
    return Episode.objects.filter(pk__in=Evidence.objects.filter(experience=experience).values("episode"))


def sketch_missing(experience: Experience) -> None:
    """Runs that were filed by release 0.1.0 have no sketch. This is slow, so call it outside transactions."""
    for episode in episodes_behind(experience).filter(sketch=None).order_by("pk")[:MOST_SKETCHED_AT_ONCE]:
        sketch_of(episode)


def ways_of(experience: Experience) -> list[Way]:
    """The earliest first."""
    groups = list(
        EpisodeSketch.objects.filter(episode__evidence__experience=experience)
        .values("way", "episode__outcome", "episode__outcome_source")
        .annotate(count=Count("pk"), first=Min("episode_id"))
        .order_by("-count", "-first")[:MOST_WAYS]
    )
    sketches = EpisodeSketch.objects.in_bulk([group["first"] for group in groups])
    ways = []
    for group in groups:
        is_judged = group["episode__outcome"] != "unknown"
        trust = 1 + OutcomeSource.values.index(group["episode__outcome_source"]) if is_judged else 0
        ways.append(Way(sketches[group["first"]].value, group["first"], group["count"], trust))
    return sorted(ways, key=lambda way: way.episode_id)


def way_in_use(head: Revision, ways: Sequence[Way]) -> Way | None:
    """The way that the text's plan was written from or, if no run wrote it, one that follows it."""
    own = EpisodeSketch.objects.filter(episode=head.episode_id or 0).first()
    if own and own.value.lesson.kind == head.kind:
        return Way(own.value, own.pk)
    ways = [way for way in ways if way.sketch.lesson.kind == head.kind]
    if head.route:
        return next((way for way in ways if way.steps == head.route.steps), None)
    return next((way for way in ways if way.sketch.route.is_told_by(head.lesson)), None)


def for_a_model(ways: Sequence[Way], beside: Episode) -> list[OtherRun]:
    """The task's other runs, the most travelled first."""
    runs = []
    for way in sorted(ways, key=lambda way: -way.count):
        sketch, count = way.sketch, way.count - (way.episode_id == beside.pk)
        if count:
            example = blanks.as_example(sketch.lesson)
            runs.append(OtherRun(example.request, sketch.route.outcome, sketch.reason, example.plan, count))
    return runs
