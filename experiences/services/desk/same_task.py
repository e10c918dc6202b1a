"""Which experiences are for the same task as a new run, whatever its values, route and outcome."""

from collections.abc import Iterable

from experiences import blanks
from experiences.lesson import Lesson, application_key
from experiences.likeness import Route
from experiences.likeness.following import verdict_on
from experiences.likeness.lessons import agreement_with, could_be_a_wording, tasks_of, would_serve
from experiences.likeness.tasks import Task
from experiences.models import Episode, EpisodeSketch, Experience, Outcome, Revision
from experiences.readers.records import EpisodeRecord
from experiences.services.retrieval import review_index, vectors

# The first few runs of this many of the nearest groups are compared too, each with its own route.
GROUPS_OPENED, RUNS_COMPARED = 5, 5


def look_alikes(record: EpisodeRecord, route: Route, draft: Lesson | None = None) -> list[Experience]:
    """The experiences for the same task, best first. It runs the model: keep it out of transactions.

    `draft` is the run's built-in lesson, whose blanks show which words of the request are values.
    """
    vector = vectors.for_texts([record.request], vectors.search_embedder())[record.request]
    review_index.embed_missing()
    nearest = review_index.nearest(vector, next(iter(record.applications), ""))
    draft = draft or Lesson(request=record.request)
    task = tasks_of(draft, route.steps)[0]
    scored = [
        (_agreement(task, draft, experience, with_runs=place < GROUPS_OPENED), experience)
        for place, experience in enumerate(_in_same_applications(record, nearest))
    ]
    # Among equals the nearest in meaning stays first.
    return [experience for score, experience in sorted(scored, key=lambda pair: -pair[0]) if score]


def asking_the_same(record: EpisodeRecord) -> list[Experience]:
    """Stands in for `look_alikes` while the embedding model is being downloaded, or cannot be had."""
    found = Experience.objects.filter(
        head__in=Revision.objects.asking(record.request.strip()), folded_into=None
    )
    for name in record.applications:
        found = found.filter(applications__key=application_key(name))
    found = found.select_related("head", "live").order_by("pk")
    return _in_same_applications(record, found[: review_index.CANDIDATES])


def carried_out(episode: Episode, record: EpisodeRecord, draft: Lesson) -> list[Experience]:
    """The lessons that its run got, and succeeded by doing just what they say, whatever its words were.

    Its request is suggested as their wording. Once a person has dismissed that, it is another task.
    """
    if episode.outcome != Outcome.SUCCESS or episode.session.run_id is None:
        return []
    got = Experience.objects.approved().filter(exposures__run=episode.session.run_id)
    found = []
    for experience in _in_same_applications(record, dict.fromkeys(got.select_related("head", "live"))):
        lesson = (experience.live or experience.current).lesson
        dismissed = experience.suggestions.filter(dismissed=True)
        if (
            verdict_on(lesson, [episode.to_record()]).is_exact
            and could_be_a_wording(record.request, lesson)
            and would_serve(lesson, draft)
            and not dismissed.filter(text=blanks.as_wording(record.request, lesson)).exists()
        ):
            found.append(experience)
    return found


def _in_same_applications(record: EpisodeRecord, experiences: Iterable[Experience]) -> list[Experience]:
    """A reviewer may have named further applications, so those of the lesson's own run count as well."""
    ours = set(map(application_key, record.applications))
    return [
        experience
        for experience in experiences
        for head in [experience.current]
        if ours == set(map(application_key, head.lesson.applications))
        or (head.route and ours == set(head.route.applications))
    ]


def _agreement(task: Task, draft: Lesson, experience: Experience, *, with_runs: bool) -> float:
    """It is 0 if folding would leave the run's request with no plan."""
    group = _requests_of(experience, with_runs=with_runs)
    score = agreement_with(task, group)
    is_known = any(task.request == other.request for other in group)
    return score if score and (is_known or would_serve(experience.current.lesson, draft)) else 0.0


def _requests_of(experience: Experience, *, with_runs: bool) -> list[Task]:
    head = experience.current
    tasks = tasks_of(head.lesson, head.route.steps if head.route else [])
    if with_runs:
        links = experience.evidence.exclude(episode=head.episode_id).order_by("episode_id")
        earliest = list(links.values_list("episode_id", flat=True)[:RUNS_COMPARED])
        sketches = [row.value for row in EpisodeSketch.objects.filter(pk__in=earliest)]
        tasks += [tasks_of(sketch.lesson, sketch.route.steps)[0] for sketch in sketches]
    return tasks
