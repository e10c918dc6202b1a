"""Which of the routes that a task's runs took becomes its plan."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice, permutations

from experiences import blanks
from experiences.blanks.steps import uses_in
from experiences.lesson import Blank
from experiences.likeness.routes import is_within
from experiences.likeness.sketches import Way
from experiences.summarizing.answers import is_question

# A route needs this share of the successes behind it, so that one lucky run in many does not set the plan.
LEAST_SUPPORT = 0.2
MOST_WORDINGS_COMPARED = 8
_ASKS_TO_HOLD_BACK = re.compile(
    r"\b(?:draft|prepare|preview|fill (?:in|out)|without|not|don['’]t)\b|草稿|起草|预览|填写|不要",
    re.IGNORECASE,
)


def best_way(ways: Sequence[Way]) -> Way:
    """The shortest route that the successes support. If no run succeeded, the best explained failure."""
    good = [way for way in ways if way.sketch.shows_a_way]
    if not good:
        return max(ways, key=lambda way: (bool(way.sketch.reason), way.trust, -way.episode_id))
    good = _those_with_most(good, lambda way: way.trust > 0)
    # This comes before the risks, since a run that stops early also takes fewer of them.
    good = _those_that_finish(good)
    good = _with_the_usual_risks(good)
    candidates = _the_most_general(good)
    candidates = _those_with_most(candidates, lambda way: _runs_on(way, good) >= _failures_on(way, ways))
    least = LEAST_SUPPORT * sum(way.count for way in good)
    candidates = _those_with_most(candidates, lambda way: _support(way, good) >= least)
    # Counts come after these, so that the plan does not flip each time that one route overtakes another.
    return min(
        candidates,
        key=lambda way: (
            # A plan with an open blank is not complete, however short it is.
            any(blank.source for blank in way.sketch.lesson.blanks),
            len(way.steps),
            -way.trust,
            not way.sketch.is_pictured,
            way.episode_id,
        ),
    )


def _those_that_finish(ways: list[Way]) -> list[Way]:
    """Every longer run supports a route that is only its beginning, so support cannot tell."""
    ways = _those_with_most(ways, lambda way: not way.sketch.stops_short)

    def is_a_beginning(way: Way) -> bool:
        # One run that went on to send does not show that the others should have.
        return sum(other.count for other in ways if _completes(other, way)) >= _runs_on(way, ways)

    return _those_with_most(ways, lambda way: not is_a_beginning(way))


def _completes(longer: Way, way: Way) -> bool:
    """Whether `longer` took the same steps, and then confirmed what `way` left unconfirmed."""
    moves, rest = way.sketch.moves, longer.sketch.moves[len(way.steps) :]
    if not (moves and rest) or longer.steps[: len(way.steps)] != way.steps or moves[-1].confirms:
        return False
    request = way.sketch.lesson.request
    if is_question(request) or _ASKS_TO_HOLD_BACK.search(request):
        return False
    # "Fork", then "Fork project".
    name, last = (each.steps[-1].split("|")[1] for each in (way, longer))
    return rest[-1].confirms or (bool(name) and last.startswith(f"{name} "))


def _the_most_general(ways: list[Way]) -> list[Way]:
    """A plan that ignores a value of its request is short, but wrong for the next request."""
    ways = _those_with_most(ways, lambda way: any(blank.is_list for blank in _carried(way)))
    ways = _those_with_most(ways, lambda way: bool(_carried(way)))
    # Where most runs had to search for the value, one that found it on the first screen was lucky.
    searching = [way for way in ways if _types_a_value(way)]
    if 2 * sum(way.count for way in searching) > sum(way.count for way in ways):
        ways = searching
    lessons = {way.sketch.lesson.request: way.sketch.lesson for way in ways if _carried(way)}
    lessons = dict(islice(lessons.items(), MOST_WORDINGS_COMPARED))
    asked = {request: blanks.Request(blanks.example_wordings(each)[0]) for request, each in lessons.items()}

    def reads(ours: str, theirs: str) -> bool:
        return blanks.Fit(asked[theirs], lessons[ours]).found.is_aligned

    narrow = {a for a, b in permutations(lessons, 2) if reads(b, a) and not reads(a, b)}
    return _those_with_most(ways, lambda way: way.sketch.lesson.request not in narrow)


def _carried(way: Way) -> list[Blank]:
    """The request's blanks that its plan uses."""
    lesson = way.sketch.lesson
    used = blanks.names_in("\n".join(lesson.plan), lesson.blanks)
    return [blank for blank in lesson.blanks if blank.name in used and not blank.source]


def _types_a_value(way: Way) -> bool:
    typed = [use.text for use in uses_in(way.sketch.lesson.plan) if use.how != "clicked"]
    return any(blank.in_braces in text for blank in _carried(way) for text in typed)


def _those_with_most(ways: list[Way], score: Callable[[Way], int]) -> list[Way]:
    scores = list(map(score, ways))
    return [way for way, own in zip(ways, scores, strict=True) if own == max(scores)]


def _with_the_usual_risks(ways: list[Way]) -> list[Way]:
    """Those with the flagged actions that most runs took. In a tie, fewer such actions win."""
    runs: Counter[tuple[str, ...]] = Counter()
    for way in ways:
        runs[tuple(way.sketch.route.risks)] += way.count
    ways = _those_with_most(ways, lambda way: runs[tuple(way.sketch.route.risks)])
    return _those_with_most(ways, lambda way: -len(way.sketch.route.risks))


def _support(way: Way, successes: list[Way]) -> int:
    """A run supports a route if it took all of its steps in order, whatever else it did."""
    return sum(other.count for other in successes if is_within(way.steps, other.steps))


def _runs_on(way: Way, ways: Sequence[Way]) -> int:
    return sum(other.count for other in ways if other.steps == way.steps)


def _failures_on(way: Way, ways: Sequence[Way]) -> int:
    return _runs_on(way, [other for other in ways if other.sketch.has_failed])
