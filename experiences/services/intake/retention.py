"""Deletes old retrievals and screenshots in batches, so that other writers are not blocked for long."""

import time
from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from experiences.models import Episode, Library, Retrieval, Screenshot, SentForm, SpareScreenshot, Step
from experiences.services import configuration
from experiences.services.intake import files, kept_screenshots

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
        due = kept_screenshots.candidates(now - timedelta(days=config.EXPERIENCE_SCREENSHOT_DAYS))
    else:
        due = files.unused_screenshots().filter(sent_at__lt=now - UNUSED_FOR)
    last, keeper = "", kept_screenshots.Keeper()
    while digests := list(
        due.filter(pk__gt=last).order_by("pk").values_list("pk", flat=True)[:SCREENSHOTS_AT_ONCE]
    ):
        last = digests[-1]
        digests = sorted(set(digests) - keeper.kept_among(digests))
        _unlink(due.filter(pk__in=digests))
        files.discard_screenshots(digests)
        yield len(digests)


@transaction.atomic
def _unlink(screenshots: QuerySet[Screenshot]) -> None:
    Library.lock()  # An import or an approval may have started using one since they were chosen.
    digests = list(screenshots.values_list("pk", flat=True))
    for step in Step.objects.filter(screenshot__in=digests).order_by():
        step.content["screenshot"], step.screenshot = Step.EXPIRED, None
        step.save(update_fields=["content", "screenshot"])
    Episode.objects.filter(final_screenshot__in=digests).update(final_screenshot=None)
    SpareScreenshot.objects.filter(screenshot__in=digests).delete()
