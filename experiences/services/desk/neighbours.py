"""The approved experiences that may be for the same task as a text. Nothing here runs a model."""

from collections import Counter, defaultdict
from itertools import chain

from experiences.lesson import application_key
from experiences.likeness.requests import skeleton
from experiences.models import Experience, Revision
from experiences.services.retrieval import review_index, vectors

State = Experience.State

MOST_COMPARED = 8
# Requests that are further apart in meaning than this are not compared. See docs/needs-a-look.md.
LEAST_MEANING = 0.6
# Without vectors, only this many of an application's latest lessons are read.
MOST_READ = 5000
LEAST_SHARED_WORDS = 0.5


class Neighbours:
    """It remembers what it has read, so make one for each piece of work.

    With `by_words` it leaves the index alone, which a short-lived process would have to build first.
    """

    def __init__(self, *, by_words: bool = False) -> None:
        self._by_words = by_words
        self._words: dict[str, _Words] = {}

    def of(self, text: Revision, *, with_drafts: bool = False) -> list[Experience]:
        """The likeliest first."""
        states = [State.APPROVED, State.PENDING] if with_drafts else [State.APPROVED]
        same = Revision.objects.asking(text.request).filter(experience__folded_into=None).order_by("-pk")
        ids = [
            pk for pk, state in same.values_list("experience", "experience__state")[:200] if state in states
        ]
        ids = ids[: 4 * MOST_COMPARED]
        ids = [pk for pk in dict.fromkeys([*self._near(text), *ids]) if pk != text.experience_id]
        if not ids:
            return []
        # The state is checked here, because SQLite would choose its index over that of the ids.
        found = Experience.objects.filter(pk__in=ids).values_list("pk", "state")
        standing = {pk for pk, state in found if state in states}
        ids = [pk for pk in ids if pk in standing][: 2 * MOST_COMPARED]
        loaded = Experience.objects.select_related("live", "reach").in_bulk(ids)
        return [loaded[pk] for pk in ids if pk in loaded]

    def _near(self, text: Revision) -> list[int]:
        applications = text.lesson.applications or [""]
        stored = {} if self._by_words else vectors.stored([text.request], vectors.search_embedder())
        if text.request not in stored:
            return [pk for name in applications for pk in self._words_of(name).nearest(text.request)]
        meanings: dict[int, float] = {}
        for name in applications:
            meanings |= review_index.nearest_ids(stored[text.request], review_index.CANDIDATES, name)
        return sorted((pk for pk in meanings if meanings[pk] >= LEAST_MEANING), key=lambda pk: -meanings[pk])

    def _words_of(self, application: str) -> "_Words":
        key = application_key(application)
        if key not in self._words:
            self._words[key] = _Words(key, MOST_READ if self._by_words else MOST_READ // 10)
        return self._words[key]


class _Words:
    """The requests of one application's latest approved lessons, by their words."""

    def __init__(self, key: str, count: int) -> None:
        lessons = Experience.objects.approved()
        lessons = lessons.filter(applications__key=key) if key else lessons
        self._sizes: dict[int, int] = {}
        self._having: defaultdict[str, list[int]] = defaultdict(list)
        latest = list(lessons.order_by("-pk").values_list("live", flat=True)[:count])
        for pk, request in Revision.objects.filter(pk__in=latest).values_list("experience", "request"):
            words = set(skeleton(request))
            self._sizes[pk] = len(words)
            for word in words:
                self._having[word].append(pk)

    def nearest(self, request: str) -> list[int]:
        words = set(skeleton(request))
        shared = Counter(chain.from_iterable(self._having.get(word, []) for word in words))
        shares = Counter({pk: 2 * count / (len(words) + self._sizes[pk]) for pk, count in shared.items()})
        return [pk for pk, share in shares.most_common(MOST_COMPARED + 1) if share >= LEAST_SHARED_WORDS]
