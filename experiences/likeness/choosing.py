"""Which of the routes that a task's runs took becomes its plan."""

from collections import Counter
from collections.abc import Callable, Sequence

from experiences.likeness.routes import is_within
from experiences.likeness.sketches import Way

# A route needs this share of the successes behind it, so that one lucky run in many does not set the plan.
LEAST_SUPPORT = 0.2


def best_way(ways: Sequence[Way]) -> Way:
    """The shortest route that the successes support. If no run succeeded, the best explained failure."""
    good = [way for way in ways if way.sketch.shows_a_way]
    if not good:
        return max(ways, key=lambda way: (bool(way.sketch.reason), way.trust, -way.episode_id))
    good = _those_with_most(good, lambda way: way.trust > 0)
    good = _with_the_usual_risks(good)
    candidates = _those_with_most(good, values_carried)
    candidates = _those_with_most(candidates, lambda way: _runs_on(way, good) >= _failures_on(way, ways))
    least = LEAST_SUPPORT * sum(way.count for way in good)
    candidates = _those_with_most(candidates, lambda way: _support(way, good) >= least)
    # Counts come after these, so that the plan does not flip each time that one route overtakes another.
    return min(
        candidates,
        key=lambda way: (
            len(way.steps),
            sum(bool(blank.source) for blank in way.sketch.lesson.blanks),
            -way.trust,
            not way.sketch.is_pictured,
            way.episode_id,
        ),
    )


def values_carried(way: Way) -> int:
    """How much of the request its plan uses. A plan that skips a value is short, but wrong."""
    return sum(1 + blank.is_list for blank in way.sketch.lesson.blanks if not blank.source)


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
