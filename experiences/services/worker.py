"""The background work. Each job has a thread, so a slow model never delays the index."""

import logging
import math
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta

from django.db import close_old_connections
from django.utils import timezone

from experiences.models import Experience, Library
from experiences.search import EmbeddingError
from experiences.services import budget, configuration
from experiences.services.desk import drafting, queue
from experiences.services.errors import Refused
from experiences.services.feedback import alarms
from experiences.services.intake import retention
from experiences.services.operations import outages
from experiences.services.retrieval import approved_index, review_index, ufo_store, vectors
from experiences.summarizing import ModelError

logger = logging.getLogger(__name__)

IDLE_SECONDS = 0.5
SECONDS_AFTER_ERROR = 10
SECONDS_BETWEEN_SAME_ERRORS = 3600
SECONDS_BETWEEN_DEMAND_COUNTS = 60
SECONDS_BETWEEN_HEARTBEATS = 15
# Between questions to a model that is out. It doubles each time.
FIRST_PROBE_SECONDS, LONGEST_PROBE_SECONDS = 10.0, 600.0

# Does a piece of work, and says whether there was any.
Job = Callable[[], bool]


class Heartbeat:
    """Tells the pages that a worker runs, however long its other jobs take."""

    def __init__(self) -> None:
        self.due = -math.inf

    def __call__(self) -> bool:
        if time.monotonic() >= self.due:
            Library.objects.filter(pk=Library.get().pk).update(worker_seen_at=timezone.now())
            self.due = time.monotonic() + SECONDS_BETWEEN_HEARTBEATS
        return False


class ReviveFailed:
    def __init__(self) -> None:
        self.due, self.pause = -math.inf, FIRST_PROBE_SECONDS

    def __call__(self) -> bool:
        if time.monotonic() >= self.due:
            try:
                drafting.revive()
                self.pause = FIRST_PROBE_SECONDS
            except ModelError as error:
                logger.warning("Failed episodes wait for the model: %s", error)
                asked = min(error.retry_after or 0, drafting.LONGEST_BACKOFF.total_seconds())
                self.pause = max(asked, min(2 * self.pause, LONGEST_PROBE_SECONDS))
            self.due = time.monotonic() + self.pause
        return False


class KeepIndexLevel:
    def __init__(self) -> None:
        self.version = -1
        self.files: set[tuple[object, ...]] = set()

    def __call__(self) -> bool:
        version = Library.get().version
        is_intact = approved_index.uses_pgvector() or (self.files and self.files == self._files())
        if version == self.version and is_intact:
            return False
        approved_index.sync_index()
        self.version, self.files = version, self._files()
        return True

    @staticmethod
    def _files() -> set[tuple[object, ...]]:
        """Changes when one of them is deleted or written over."""
        found = {path: path.stat() for path in approved_index.index_file().parent.glob("*.zip")}
        return {(path, status.st_size, status.st_mtime_ns) for path, status in found.items()}


class KeepQueueOrdered:
    """Embeds new drafts, so that an approval finds its vector waiting, and notes what bears on them."""

    def __init__(self) -> None:
        self.version = 0
        self.demand_counted_at = -math.inf

    def __call__(self) -> bool:
        version = Library.get().version
        if version != self.version:
            changed = Experience.objects.filter(version__gt=self.version)
            vectors.for_lessons([draft.current.lesson for draft in changed.in_queue().select_related("head")])
            review_index.embed_missing()
            queue.mark_look_alikes(changed)
            self.version = version
        if time.monotonic() - self.demand_counted_at > SECONDS_BETWEEN_DEMAND_COUNTS:
            queue.count_demand()
            self.demand_counted_at = time.monotonic()
        return False


class KeepStoreLevel:
    """Runs apart from the embedding, so that a removal never waits for a model."""

    def __init__(self) -> None:
        self.version = -1

    def __call__(self) -> bool:
        version = Library.get().served_version
        if version != self.version and ufo_store.refresh_saved():
            self.version = version
        return False


class KeepStoreEmbedded:
    def __init__(self) -> None:
        self.version = -1

    def __call__(self) -> bool:
        library = Library.get()
        if library.ufo_store_wanted and library.served_version != self.version:
            ufo_store.embed_missing()
            self.version = library.served_version
        return False


class WatchOutcomes:
    def __init__(self) -> None:
        self.checked_to = timezone.now() - timedelta(days=7)
        self.due = 0.0

    def __call__(self) -> bool:
        if time.monotonic() >= self.due:
            started = timezone.now()
            alarms.check_since(self.checked_to)
            # An outcome is stamped a moment before it is committed.
            self.checked_to = started - timedelta(seconds=5)
            alarms.notify()
            self.due = time.monotonic() + 2
        return False


def drain(progress: Callable[[int], None] = lambda left: None) -> None:
    """Work until nothing waits that may be done now, sitting out any backoff."""
    while left := budget.allowed(configuration.current()).count():
        progress(left)
        vectors.search_embedder().is_ready(wait_for_download=True)  # Folding is better with it.
        if not drafting.summarise_next():
            time.sleep(IDLE_SECONDS)
    with suppress(EmbeddingError):
        while drafting.fold_next(wait_for_download=True):
            pass
        KeepQueueOrdered()()
    with suppress(Refused):
        WatchOutcomes()()
    approved_index.sync_index()
    ufo_store.refresh_saved()
    if Library.get().ufo_store_wanted:
        ufo_store.embed_missing()
        ufo_store.refresh_saved()


def run(stop: threading.Event) -> None:
    jobs: list[Job] = [
        Heartbeat(),
        drafting.summarise_next,
        drafting.fold_next,
        ReviveFailed(),
        KeepIndexLevel(),
        KeepQueueOrdered(),
        WatchOutcomes(),
        KeepStoreLevel(),
        KeepStoreEmbedded(),
        retention.Sweeper(),
    ]
    for job in jobs:
        # Stopping in the middle of a job loses nothing, so nobody waits for these threads.
        threading.Thread(target=_repeat, args=(job, stop), daemon=True).start()
    while not stop.wait(IDLE_SECONDS):  # An endless wait cannot be interrupted on Windows.
        pass


def _repeat(job: Job, stop: threading.Event) -> None:
    pause, logged, quiet_until = 0.0, "", -math.inf
    while not stop.wait(pause):
        try:
            close_old_connections()
            pause, logged = 0 if job() else IDLE_SECONDS, ""
        except Exception as error:
            if repr(error) != logged or time.monotonic() >= quiet_until:
                is_known = isinstance(error, EmbeddingError | Refused) or outages.behind(error)
                logger.error("The worker will try again: %s", error, exc_info=not is_known)
                logged, quiet_until = repr(error), time.monotonic() + SECONDS_BETWEEN_SAME_ERRORS
            pause = SECONDS_AFTER_ERROR
