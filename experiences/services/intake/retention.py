"""Deletes old retrievals and screenshots in batches, so that other writers are not blocked for long."""

import time
from collections.abc import Iterator
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from experiences.models import (
    Episode,
    Evidence,
    Experience,
    Library,
    Retrieval,
    Revision,
    Screenshot,
    SentForm,
    Step,
)
from experiences.services import configuration
from experiences.services.intake import files

SECONDS_BETWEEN_SWEEPS = 3600
RETRIEVALS_AT_ONCE = 500
SCREENSHOTS_AT_ONCE = 100
FORMS_REMEMBERED = timedelta(days=14)
# An import stores screenshots before its rows use them, so unused ones are kept this long.
UNUSED_FOR = timedelta(days=1)


class Sweeper:
    """The worker's job: start a sweep every hour, and delete one batch on each call."""

    def __init__(self) -> None:
        self.due = 0.0
        self.batches: Iterator[int] = iter(())

    def __call__(self) -> bool:
        if next(self.batches, None) is None and time.monotonic() >= self.due:
            self.batches, self.due = sweep(), time.monotonic() + SECONDS_BETWEEN_SWEEPS
        return False  # This makes the worker pause between batches.


def sweep() -> Iterator[int]:
    """Yields the size of each batch that it has deleted."""
    config, now = configuration.current(), timezone.now()
    SentForm.objects.filter(created_at__lt=now - FORMS_REMEMBERED).delete()
    old = Retrieval.objects.filter(created_at__lt=now - timedelta(days=config.EXPERIENCE_RETRIEVAL_DAYS))
    while ids := list(old.values_list("pk", flat=True)[:RETRIEVALS_AT_ONCE]):
        Retrieval.objects.filter(pk__in=ids).delete()
        yield len(ids)

    if config.EXPERIENCE_SCREENSHOT_DAYS:
        due = _expired(now - timedelta(days=config.EXPERIENCE_SCREENSHOT_DAYS))
    else:
        due = Screenshot.objects.unused().filter(sent_at__lt=now - UNUSED_FOR)
    last = ""
    while digests := list(
        due.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:SCREENSHOTS_AT_ONCE]
    ):
        _unlink(due.filter(pk__in=digests))
        files.discard_screenshots(digests)
        last = digests[-1]
        yield len(digests)


def _expired(before: datetime) -> QuerySet[Screenshot]:
    in_use = Q(experience__state__in=[Experience.State.APPROVED, Experience.State.PENDING]) | Q(
        experience__waiting_since__isnull=False
    )

    def needed(episode: str, state: str) -> Q:
        evidence = Evidence.objects.filter(in_use, episode=OuterRef(episode)).exclude(
            how=Evidence.How.DECLINED
        )
        texts = Revision.objects.filter(in_use, episode=OuterRef(episode))
        return Q(**{state: Episode.State.WAITING}) | Q(Exists(evidence)) | Q(Exists(texts))

    return Screenshot.objects.filter(
        ~Exists(Step.objects.filter(needed("episode", "episode__state"), screenshot=OuterRef("pk"))),
        ~Exists(Episode.objects.filter(needed("pk", "state"), final_screenshot=OuterRef("pk"))),
        sent_at__lt=before,
    )


@transaction.atomic
def _unlink(screenshots: QuerySet[Screenshot]) -> None:
    Library.lock()  # An import or an approval may have started using one since they were chosen.
    digests = list(screenshots.values_list("pk", flat=True))
    for step in Step.objects.filter(screenshot__in=digests).order_by():
        step.content["screenshot"], step.screenshot = Step.EXPIRED, None
        step.save(update_fields=["content", "screenshot"])
    Episode.objects.filter(final_screenshot__in=digests).update(final_screenshot=None)
