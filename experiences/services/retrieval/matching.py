"""From a request to ranked candidates. Nothing here decides what may be served: `serving` does."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from django.db.models import Case, QuerySet, Value, When

from experiences import blanks, search
from experiences.blanks import Fit
from experiences.language import VALUE
from experiences.lesson import Lesson, application_key
from experiences.lib.caches import bounded
from experiences.models import EVERYONE, Audience, Revision
from experiences.search import Calibration, Candidate, Embedder, Scored, Vectors
from experiences.services import configuration
from experiences.services.retrieval import approved_index, restrictions, vectors

# How many of the nearest in meaning are scored in full, beyond those asked for.
RESCORED = 25
TERMS_LOOKED_FOR = 16
# `score` embeds this many texts that have no vector yet. With more, it goes by their words.
MOST_TO_EMBED = 50
# The request's values are looked for in at most this many lessons with blanks.
MOST_FILLED = 10
# A lesson under the floor may still be the task, with other values, if this much of its words is shared.
LEAST_WORDS = 0.08
# Cosines that differ by less than this are a tie.
ROUNDING = 1e-5


@dataclass(frozen=True)
class Question:
    request: str
    app: str
    count: int
    relevance: str
    audience: Audience = EVERYONE

    def in_trials(self, trials: frozenset[int]) -> "Question":
        return replace(self, audience=Audience(self.audience.groups, trials))


@dataclass(frozen=True)
class Verdict:
    """Revisions by id: those to serve, in order, and the others with the reason against each."""

    chosen: list[Scored]
    passed_over: list[tuple[Scored, str]]
    by_words_only: bool
    # For each that was passed over as another task: what differs.
    differences: dict[int, str] = field(default_factory=dict)
    # The trials that have a text which could answer the request, whichever side its run is drawn for.
    trials: frozenset[int] = frozenset()


class _Lessons(dict[int, Lesson]):
    """Each is read only when it is wanted, since most candidates are turned down by their score."""

    def __init__(self, contents: Mapping[int, Any]) -> None:
        self._contents = contents

    def __missing__(self, pk: int) -> Lesson:
        return self.setdefault(pk, Lesson.model_validate(self._contents[pk]))


def query_vector(text: str) -> Vectors | None:
    """None while the embedding model is being downloaded or cannot be had."""
    return _embedded(vectors.search_embedder(), text) if approved_index.model_is_ready() else None


def score(request: str, lessons: Mapping[int, Lesson]) -> list[Scored]:
    """Rank any lessons, approved or not, as retrieval would. Never call this inside a transaction."""
    vector = query_vector(request) if lessons else None
    wordings = {number: blanks.example_wordings(lesson) for number, lesson in lessons.items()}
    found: dict[str, Vectors] = {}
    if vector is not None:
        texts = {text for own in wordings.values() for text in own}
        found = vectors.stored(texts, vectors.search_embedder())
        if len(missing := texts - set(found)) <= MOST_TO_EMBED:
            found |= vectors.for_texts(list(missing), vectors.search_embedder())
    candidates = []
    for number, own in wordings.items():
        known = [found[text] for text in own if text in found]
        candidates.append(Candidate(number, search.blend(np.stack(known)) if known else None, own))
    relevance = configuration.current().EXPERIENCE_RELEVANCE
    return search.rank(request, vector, candidates, _calibration(vector), relevance)


def judged(request: str, lessons: Mapping[int, Lesson]) -> tuple[list[Scored], dict[int, str]]:
    """As `score`, with the judgement of the task that retrieval adds."""
    return _by_task(request, score(request, lessons), lessons, configuration.current().EXPERIENCE_RELEVANCE)


def decide(question: Question) -> Verdict:
    """Trials about other tasks are left out of the question, so that runs still share remembered verdicts."""
    usual = _decide(question.in_trials(frozenset()))
    drawn = question.audience.trials & usual.trials
    return replace(_decide(question.in_trials(drawn)), trials=usual.trials) if drawn else usual


def closest_wording(request: str, lesson: Lesson) -> str:
    """The closest by meaning and words together. It needs a vector for each wording."""
    alone = {i: Lesson(request=text) for i, text in enumerate(reversed(blanks.example_wordings(lesson)))}
    return score(request, alone)[0].wording


def is_for(applications: Sequence[str], app: str) -> bool:
    return not application_key(app) or application_key(app) in map(application_key, applications)


def _decide(question: Question) -> Verdict:
    if not approved_index.model_is_ready():
        return _by_words(question)
    if state := approved_index.catch_up():
        return _remembered(question, state)
    verdict = _by_meaning(question)
    return verdict if verdict.chosen else _by_words(question)


@bounded(2048, lambda embedder, text: len(text))
def _embedded(embedder: Embedder, text: str) -> Vectors:
    vector = embedder.embed_quickly(text)
    vector.flags.writeable = False
    return vector


@bounded(512, lambda question, state: len(question.request) + len(question.app))
def _remembered(question: Question, state: tuple[object, ...]) -> Verdict:
    """Cached, as UFO asks the same at every step. Any change to the library changes `state`."""
    return _by_meaning(question)


def _by_meaning(question: Question) -> Verdict:
    vector = _embedded(vectors.search_embedder(), question.request)
    nearest, on_trial = _nearest(question, vector, question.count + RESCORED)
    asked = blanks.Request(question.request)
    # A long quoted value drowns the task, so its neighbours are looked for without it as well.
    if sum(quote.end - quote.start for quote in asked.quotes) > len(asked.text) / 2:
        task = _embedded(vectors.search_embedder(), asked.without(asked.quotes).replace(VALUE, "…"))
        more, more_on_trial = _nearest(question, task, question.count + MOST_FILLED)
        nearest, on_trial = nearest | more, on_trial | more_on_trial
    return _judge(question, vector, nearest, on_trial)


def _nearest(
    question: Question, vector: Vectors, count: int
) -> tuple[dict[int, Vectors], dict[int, Vectors]]:
    """The nearest that the audience may get. Outside any trial, also the texts on trial that are as near."""
    known, audience = restrictions.current(), question.audience
    nearest = approved_index.neighbours(vector, count, question.app, without=known.hidden_from(audience))
    if audience.trials or not (new_texts := known.on_trial_for(audience)):
        return nearest, {}
    on_trial = approved_index.neighbours(vector, count, question.app, among=np.array(new_texts))
    least = next(reversed(nearest.values())) @ vector - ROUNDING if len(nearest) == count else -np.inf
    return nearest, {pk: found for pk, found in on_trial.items() if found @ vector >= least}


def _by_words(question: Question) -> Verdict:
    """Needs neither the model nor the index: the database finds the texts that hold most of the words."""
    new_texts = [] if question.audience.trials else restrictions.current().on_trial_for(question.audience)
    nearest = _sharing_words(question, Revision.objects.servable(question.audience))
    on_trial = _sharing_words(question, Revision.objects.filter(pk__in=new_texts))
    return _judge(question, None, nearest, on_trial)


def _sharing_words(question: Question, revisions: QuerySet[Revision]) -> dict[int, None]:
    terms = search.telling_terms(question.request, TERMS_LOOKED_FOR)
    hits = sum((Case(When(search_text__contains=term, then=1), default=0) for term in terms), Value(0))
    revisions = revisions.annotate(hits=hits).order_by("-hits", "-pk")
    rows = revisions.values_list("pk", "content__applications").iterator()
    ids = (pk for pk, applications in rows if is_for(applications or [], question.app))
    return dict.fromkeys(itertools.islice(ids, question.count + 8 * RESCORED))


def _judge(
    question: Question,
    vector: Vectors | None,
    nearest: Mapping[int, Vectors | None],
    on_trial: Mapping[int, Vectors | None],
) -> Verdict:
    """Only `nearest` are ranked. `on_trial` just show which trials the request is about."""
    found = {**nearest, **on_trial}
    rows = Revision.objects.filter(pk__in=found).values_list("pk", "request", "content")
    lessons = _Lessons({pk: content for pk, _, content in rows})
    candidates = {
        pk: Candidate(
            pk, found[pk], blanks.example_wordings(lessons[pk]) if content.get("wordings") else [request]
        )
        for pk, request, content in rows
    }
    calibration = _calibration(vector)
    allowed = [candidate for pk, candidate in candidates.items() if pk in nearest]
    ranked = search.rank(question.request, vector, allowed, calibration, question.relevance)
    ranked, differences = _by_task(question.request, ranked, lessons, question.relevance)
    chosen, reasons = search.choose(
        {scored.id: lessons[scored.id] for scored in ranked if scored.fits},
        question.count,
        lambda one, other: search.likeness(candidates[one], candidates[other], calibration),
    )
    reasons = dict.fromkeys(differences, "other_task") | reasons
    by_id = {scored.id: scored for scored in ranked}
    passed_over = [(scored, reasons.get(scored.id, "floor")) for scored in ranked if scored.id not in chosen]
    trials = frozenset() if question.audience.trials else _trials_about(question, vector, candidates, lessons)
    return Verdict([by_id[pk] for pk in chosen], passed_over, vector is None, differences, trials)


def _trials_about(
    question: Question,
    vector: Vectors | None,
    candidates: Mapping[int, Candidate],
    lessons: Mapping[int, Lesson],
) -> frozenset[int]:
    """Those with a text that would fit were it alone in the library. No other text can fit in company."""
    request, relevance, trial_of = question.request, question.relevance, restrictions.current().trial_of
    texts = [candidate for pk, candidate in candidates.items() if pk in trial_of]
    ranked = search.rank(request, vector, texts, _calibration(vector), relevance, each_alone=True)
    judged = (_by_task(request, [scored], lessons, relevance)[0][0] for scored in ranked)
    return frozenset(trial_of[scored.id] for scored in judged if scored.fits)


def _by_task(
    request: str, ranked: list[Scored], lessons: Mapping[int, Lesson], relevance: str
) -> tuple[list[Scored], dict[int, str]]:
    """Corrects the scores by the words that are not values, which show whether the task is the same."""
    asked, left_to_fill, has_exact = blanks.Request(request), MOST_FILLED, False
    judged, differences = [], {}
    for scored in ranked:
        if not scored.fits and (has_exact or scored.words < LEAST_WORDS):
            judged.append(scored)
            continue
        fit = Fit(asked, lessons[scored.id])
        if fit.lesson.blanks:
            if not (left_to_fill and (scored.fits or fit.is_worth_a_look)):
                judged.append(replace(scored, fits=relevance == "off"))
                continue
            scored, left_to_fill = _rescored(scored, fit), left_to_fill - 1
            # A short wording, such as "Open {file}", matches many requests exactly, so the search goes on.
            has_exact |= fit.found.is_aligned and fit.found.pattern.word_count > 3
        if scored.fits and fit.difference:
            differences[scored.id] = fit.difference
            scored = replace(scored, fits=relevance == "off")
        judged.append(scored)
    return sorted(judged, key=lambda scored: (scored.id in differences, -scored.score)), differences


def _rescored(scored: Scored, fit: Fit) -> Scored:
    """Other values lower a score, and the example's own raise it. Neither says anything about the task."""
    if not fit.is_sure:
        return replace(scored, score=min(scored.score, 0.8))
    if not fit.found.is_aligned:
        return replace(scored, fits=True, score=round(0.5 + 0.3 * fit.agreement + 0.1 * scored.score, 5))
    # Of two wordings that both have the request's very words, the one with more of them is the better.
    words, doubt = fit.found.pattern.word_count, min(fit.found.doubt, 2) + bool(fit.coverage.changed)
    exact = round(0.95 + 0.04 * words / (words + 4) - 0.02 * doubt, 5)
    return replace(scored, fits=True, score=scored.score if scored.score > 0.99 else exact)


def _calibration(vector: Vectors | None) -> Calibration | None:
    return None if vector is None else search.calibration_for(vectors.search_embedder())
