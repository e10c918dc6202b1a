"""Comparing what each run did with the plans that it was served, and acting on that.

An exposure with no `compared_at` waits for the worker. That covers a retrieval which comes after its
session, and the sessions of earlier releases.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Sum
from django.utils import timezone

from experiences import blanks
from experiences.lesson import Lesson
from experiences.likeness.following import Verdict, verdict_on
from experiences.likeness.lessons import could_be_a_wording
from experiences.likeness.requests import skeleton
from experiences.models import Episode, EpisodeSketch, Experience, Exposure, Library, Outcome, Revision
from experiences.services.desk import other_ways, wordings
from experiences.services.faults import passed_over
from experiences.services.feedback import alarms, failing_steps

EXPOSURES_AT_ONCE, RUNS_AT_ONCE = 500, 25
# A longer run is left to the worker, so that no upload holds the library's lock for long.
MOST_STEPS_AT_ONCE = 100
# The sessions that an upgrade finds would otherwise suggest wordings all over the library.
OLDEST_WORDING = timedelta(days=14)


def run_changed(run_id: int) -> None:
    """Call it when a run's sessions or outcomes have changed, in a transaction with the library's lock."""
    exposures = Exposure.objects.filter(run=run_id)
    episodes = Episode.objects.filter(session__run=run_id)
    steps = episodes.aggregate(steps=Sum("step_count"))["steps"]
    if steps is not None and exposures.update(compared_at=None) and steps <= MOST_STEPS_AT_ONCE:
        rows = list(exposures.select_related("revision"))
        _compare(rows, list(episodes))
        for row in rows:
            row.save(update_fields=["was_followed", "episode", "failed_step"])


def catch_up() -> None:
    while compare_next():
        pass


def compare_next() -> bool:
    """Deal with the newest exposures that wait. Returns whether there were any."""
    waiting = Exposure.objects.filter(compared_at=None).order_by("-pk")
    runs = dict(waiting.values_list("pk", "run")[:EXPOSURES_AT_ONCE])
    if not runs:
        return False
    with transaction.atomic():
        Library.lock()
        recorded = set(
            Episode.objects.filter(session__run__in=set(runs.values())).values_list("session__run", flat=True)
        )
        bare = [pk for pk, run in runs.items() if run not in recorded]
        Exposure.objects.filter(pk__in=bare).update(compared_at=timezone.now())
    erased = Exposure.objects.filter(pk__in=bare).exclude(was_followed=None)
    by_run = defaultdict(list)
    for pk, run in runs.items():
        if run in recorded:
            by_run[run].append(pk)
    touched = {row.experience_id for run in list(by_run)[:RUNS_AT_ONCE] for row in _settle(run, by_run[run])}
    touched |= set(erased.values_list("experience", flat=True))
    for experience in Experience.objects.approved().filter(pk__in=touched).select_related("head", "live"):
        for check in (other_ways.check, failing_steps.check, alarms.check):
            with passed_over(f"the runs of experience {experience.pk}"):
                check(experience)
    return True


def _settle(run_id: int, ids: list[int]) -> list[Exposure]:
    """A run that changes while it is being read keeps waiting."""
    episodes = Episode.objects.filter(session__run=run_id)
    state = episodes.values_list(
        "pk", "step_count", "outcome", "round_request", "subtask", "session__run__judged_at"
    )
    before = list(state.all())
    rows = list(Exposure.objects.filter(pk__in=ids).select_related("revision"))
    verdicts = _compare(rows, list(episodes.select_related("session__key"))) if before else []
    with transaction.atomic():
        Library.lock()
        if not before or list(state.all()) != before:
            return []
        for row, verdict in zip(rows, verdicts, strict=True):
            row.compared_at = timezone.now()
            row.save(update_fields=["was_followed", "episode", "failed_step", "compared_at"])
            if verdict.is_exact and row.episode and row.created_at > timezone.now() - OLDEST_WORDING:
                with passed_over(f"the wording of run {run_id}"), transaction.atomic():
                    _suggest_wording(row.revision, row.episode)
    return rows


def _compare(rows: Sequence[Exposure], episodes: Sequence[Episode]) -> list[Verdict]:
    """Sets what is found on each row, and saves none."""
    # One odd log must neither fail its upload nor hold up the runs behind it.
    verdicts = [Verdict()] * len(rows)
    with passed_over(f"the comparison of run {rows[0].run_id} with its plans"):
        records = [episode.to_record() for episode in episodes]
        verdicts = [verdict_on(row.revision.lesson, records, _source_of(row.revision)) for row in rows]
    for row, verdict in zip(rows, verdicts, strict=True):
        row.was_followed, row.failed_step = verdict.was_followed, verdict.failed_step
        row.episode = None if verdict.episode is None else episodes[verdict.episode]
    return verdicts


def _source_of(revision: Revision) -> Lesson | None:
    """The built-in text of the run behind its plan, if a model wrote that plan and nobody changed it."""
    if revision.episode_id is None or revision.origin == Revision.Origin.BUILTIN:
        return None
    earliest = Revision.objects.filter(experience=revision.experience_id, number__lte=revision.number)
    first = next(each for each in earliest.order_by("number") if each.lesson.plan == revision.lesson.plan)
    sketch = EpisodeSketch.objects.filter(episode=first.episode_id or 0).first()
    return sketch.value.lesson if sketch and first.origin == Revision.Origin.MODEL else None


def _suggest_wording(revision: Revision, episode: Episode) -> None:
    experience = Experience.objects.approved().filter(pk=revision.experience_id).first()
    if not experience or episode.outcome != Outcome.SUCCESS or episode.session.save_answer is False:
        return
    lesson, request = experience.current.lesson, episode.request
    suggested = experience.suggestions.order_by("-pk").values_list("text", flat=True)[:50]
    known = lesson.changed(wordings=[*lesson.wordings, *suggested])
    if lesson.plan == revision.lesson.plan and _is_new_wording(request, lesson, known):
        wordings.suggest(experience, [request], key=episode.session.key)


def _is_new_wording(request: str, lesson: Lesson, known: Lesson) -> bool:
    return (
        could_be_a_wording(request, lesson)
        and skeleton(blanks.as_wording(request, lesson)) not in map(skeleton, known.all_wordings)
        and not blanks.fit(request, known).found.is_aligned
    )
