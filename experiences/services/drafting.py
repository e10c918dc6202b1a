"""Episodes into drafts. The worker claims an episode with a lease, so a killed worker loses nothing."""

import logging
import threading
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, connection, transaction
from django.db.models import F
from django.utils import timezone

from experiences.lesson import Lesson
from experiences.models import Episode, Evidence, Experience, Library, Revision
from experiences.models.sessions import EpisodeQuerySet
from experiences.services import configuration, model_access, review
from experiences.summarizing import ModelError, TemplateError, draft_builtin, draft_with_model

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=30)
MOST_ATTEMPTS = 5
FIRST_BACKOFF = timedelta(seconds=5)
LONGEST_BACKOFF = timedelta(hours=24)


def summarise_next() -> bool:
    """Summarise one waiting episode. False when none can be claimed now."""
    episode = claim()
    if episode is None:
        return False
    if episode.attempts > MOST_ATTEMPTS:
        _fail(episode, "The worker stopped every time it tried to summarise this episode.")
        return True
    try:
        with _lease_renewed(episode):
            lesson, authorship = _write(episode)
        finish(episode, lesson, authorship)
    except ModelError as error:
        if error.transient and episode.attempts < MOST_ATTEMPTS:
            _postpone(episode, error)
        else:
            _fail(episode, str(error))
    except TemplateError as error:
        _fail(episode, str(error))
    except DatabaseError:
        raise  # Not the episode's fault: it is claimed again when the lease runs out.
    except Exception as error:
        logger.exception("Episode %s could not be summarised", episode.pk)
        _fail(episode, f"{type(error).__name__}: {error}")
    return True


def claim() -> Episode | None:
    lease = uuid.uuid4().hex
    for pk in Episode.objects.claimable().order_by("run_after", "pk").values_list("pk", flat=True)[:10]:
        # Counting the attempt now means that an episode which kills its worker ends up failed.
        candidate = Episode.objects.claimable().filter(pk=pk)
        if candidate.update(lease=lease, run_after=timezone.now() + LEASE, attempts=F("attempts") + 1):
            return Episode.objects.filter(pk=pk, lease=lease).first()
    return None


@transaction.atomic
def finish(episode: Episode, lesson: Lesson, authorship: review.Authorship) -> None:
    Library.lock()
    if not _held(episode).update(state=Episode.State.SUMMARISED, lease="", error=""):
        return
    earlier = Experience.objects.filter(revisions__episode=episode).order_by("pk").last()
    last_summary = episode.revisions.exclude(origin=Revision.Origin.PERSON).order_by("pk").last()
    if last_summary and last_summary.digest == lesson.digest:
        return
    if earlier and _takes_proposals(earlier):
        review.propose(earlier, lesson, authorship, seen=earlier.version)
    else:
        Evidence.objects.create(experience=review.create(lesson, authorship), episode=episode)


def retry(episodes: EpisodeQuerySet) -> int:
    return episodes.failed().enqueue()


def _takes_proposals(experience: Experience) -> bool:
    """A new summary never buries a person's unreviewed edit, or reopens what they turned down."""
    edited = experience.waiting_since and experience.current.origin == Revision.Origin.PERSON
    return experience.state in (Experience.State.PENDING, Experience.State.APPROVED) and not edited


def _write(episode: Episode) -> tuple[Lesson, review.Authorship]:
    config = configuration.current()
    client = model_access.client(config, episode)
    if client is None:
        return draft_builtin(episode.to_record()), review.Authorship(Revision.Origin.BUILTIN, episode=episode)
    draft = draft_with_model(episode.to_record(), client, model_access.templates(config))
    return draft.lesson, review.Authorship(
        Revision.Origin.MODEL,
        model=draft.model[:200],
        repaired_reply=draft.raw_reply if draft.repaired else "",
        episode=episode,
    )


def _held(episode: Episode) -> EpisodeQuerySet:
    return Episode.objects.awaiting_summary().filter(pk=episode.pk, lease=episode.lease)


@contextmanager
def _lease_renewed(episode: Episode) -> Iterator[None]:
    """A short lease, renewed, outlasts a slow model and still frees a dead worker's episode soon."""
    done = threading.Event()

    def renew() -> None:
        while not done.wait(LEASE.total_seconds() / 3):
            with suppress(DatabaseError):
                _held(episode).update(run_after=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def _postpone(episode: Episode, error: ModelError) -> None:
    asked = timedelta(seconds=min(error.retry_after or 0, LONGEST_BACKOFF.total_seconds()))
    until = timezone.now() + max(asked, FIRST_BACKOFF * 3 ** (episode.attempts - 1))
    _held(episode).update(run_after=until, lease="", error=str(error))
    if asked:
        # Retry-After speaks for the whole endpoint, so the rest of the queue waits too.
        free_at = timezone.now() + asked
        Episode.objects.awaiting_summary().filter(lease="", run_after__lt=free_at).update(run_after=free_at)
    logger.warning("Episode %s will be tried again: %s", episode.pk, error)


def _fail(episode: Episode, cause: str) -> None:
    _held(episode).update(state=Episode.State.FAILED, lease="", error=cause)
    logger.warning("Episode %s was not summarised: %s", episode.pk, cause)
