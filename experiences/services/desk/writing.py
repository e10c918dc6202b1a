"""The text of a draft: the model's if there is one, and otherwise the built-in drafter's."""

from dataclasses import dataclass

from experiences.lesson import Lesson
from experiences.models import Audience, Episode, Experience, Revision
from experiences.services import configuration, model_access
from experiences.services.desk import origins, task_runs
from experiences.services.desk.changes import Authorship
from experiences.services.retrieval import review_index, vectors
from experiences.summarizing import TaskContext, draft_with_model
from experiences.summarizing.marking import Marked

# An approved lesson that is further than this, by the cosine of the requests, would only distract a model.
LEAST_MEANING = 0.5


@dataclass(frozen=True)
class Written:
    lesson: Lesson
    authorship: Authorship
    # One of `Episode.SkipReason`, if the model would write no lesson, and its own words for that.
    declined: str = ""
    why: str = ""
    # The ids of the episodes that the model was shown. Its text may hold the words of any of them.
    quoted: tuple[int, ...] = ()


def write(
    episode: Episode, marked: Marked, built_in: Lesson, *, must_draft: bool, task: Experience | None = None
) -> Written:
    """`task` is the experience that is being written again, whose other runs the model is shown."""
    config = configuration.current()
    client = model_access.client(config, episode)
    if client is None:
        return Written(built_in, Authorship(Revision.Origin.BUILTIN))
    adds_to = task.current.lesson if task and task.live_id and episode.is_improving else None
    ways = task_runs.ways_of(task) if task else []
    context = TaskContext(
        other_runs=task_runs.for_a_model(ways, episode),
        approved=adds_to or _nearest_approved(marked, origins.groups_of(episode), other_than=task),
        is_same_task=adds_to is not None,
        must_draft=must_draft,
    )
    templates = model_access.templates(config)
    draft = draft_with_model(marked.record, client, templates, episode.instruction, marked.blanks, context)
    authorship = Authorship(
        Revision.Origin.MODEL,
        model=draft.model[:200],
        repaired_reply=config.masker.text(draft.raw_reply) if draft.repaired else "",
    )
    # A model can read a secret off a screenshot.
    lesson = marked.with_blanks(config.masker.lesson(draft.lesson))
    quoted = (episode.pk, *(way.episode_id for way in ways))
    return Written(lesson, authorship, draft.declined, config.masker.text(draft.why), quoted)


def _nearest_approved(marked: Marked, groups: origins.Groups, other_than: Experience | None) -> Lesson | None:
    """A model may copy from it, so it is one that every reader of the new text already gets."""
    record, embedder = marked.as_asked, vectors.search_embedder()
    if not embedder.is_ready():
        return None
    vector = vectors.for_texts([record.request], embedder)[record.request]
    nearest = review_index.nearest_ids(vector, review_index.CANDIDATES, next(iter(record.applications), ""))
    near = [pk for pk, meaning in nearest.items() if meaning >= LEAST_MEANING]
    served = Revision.objects.servable(Audience(groups)).filter(experience__in=near)
    readers = [groups, origins.ids_of(other_than.reach)] if other_than else [groups]
    quotable = [
        each
        for each in served.exclude(experience=other_than).select_related("experience__reach")
        if not any(origins.goes_beyond(origins.ids_of(each.experience.reach), reach) for reach in readers)
    ]
    revision = max(quotable, key=lambda each: nearest[each.experience_id], default=None)
    return revision.lesson if revision else None
