"""Lessons that were the subtasks of one run, and so answer its request only together."""

from django.db.models import QuerySet

from experiences import blanks
from experiences.blanks import Fit
from experiences.models import EVERYONE, Audience, Episode, Experience, Outcome, Revision
from experiences.services.retrieval import approved_index, matching
from experiences.summarizing.outlines import Source

RUNS_READ = 10


def team_of(
    revision: Revision, fit: Fit, app: str, audience: Audience = EVERYONE
) -> tuple[tuple[Source, Revision] | None, ...]:
    """Each subtask's approved lesson, or None, in order. Empty unless the request is that of such a run."""
    pattern = fit.found.pattern
    if pattern.wording == revision.lesson.request:
        return ()
    for episode in _behind(revision):
        if blanks.fit(episode.round_request, revision.lesson).found.pattern.wording == pattern.wording:
            round_ = Episode.objects.filter(session=episode.session_id, round_request=episode.round_request)
            team = [_member(each, fit, app, audience) for each in round_.exclude(outcome=Outcome.FAILURE)]
            # A subtask that was tried twice has one lesson.
            once = {member[0].id if member else -place: member for place, member in enumerate(team, 1)}
            if len(once) > 1 and revision.experience_id in once:
                return tuple(once.values())
    return ()


def trials_beside(revision: Revision, fit: Fit) -> set[int]:
    """The trials of the lessons that could be in its team, whichever side a run is drawn for."""
    if fit.found.pattern.wording == revision.lesson.request:
        return set()
    sessions = list(_behind(revision).values_list("session", flat=True))
    beside = Experience.objects.filter(evidence__episode__session__in=sessions)
    return set(filter(None, beside.values_list("trial", flat=True)))


def _behind(revision: Revision) -> QuerySet[Episode]:
    episodes = Episode.objects.filter(evidence__experience=revision.experience_id).exclude(subtask="")
    return episodes.order_by("-pk")[:RUNS_READ]


def _member(episode: Episode, fit: Fit, app: str, audience: Audience) -> tuple[Source, Revision] | None:
    taught = Revision.objects.filter(experience__evidence__episode=episode, kind="procedure")
    for revision in approved_index.servable_among(taught, audience).order_by("pk"):
        own = Fit(fit.asked, revision.lesson)
        if revision.lesson.plan and matching.is_for(revision.lesson.applications, app) and not own.difference:
            return Source(revision.experience_id, own), revision
    return None
