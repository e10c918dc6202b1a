"""A comparison of two success rates that may be looked at after every run. docs/trials.md explains it.

For any pair of rates, the likelihood of the outcomes under a fixed mixture of other pairs, divided by their
likelihood under that pair, is a martingale with mean 1 if that pair is the true one. By Ville's inequality,
its chance of ever reaching 20 is then at most 5%. A difference is ruled out once every pair with that
difference has reached 20. Only the counts matter, so outcomes may come late and in any order.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from statistics import NormalDist
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from experiences.lib.statistics import Rate

BETTER, WORSE, TOO_EARLY = "better", "worse", ""
# The evidence that gives an answer, and the less that keeps one, so that a single run does not take it back.
DECISIVE, STILL_STANDS = 20, 4
# The mixture. Most of it moves the two rates apart by these amounts, and the rest is even over all pairs.
# Any choice keeps the guarantee. This one finds changes of 10 to 40 points soonest.
SHIFTS = np.array([NormalDist(0, 0.25).inv_cdf((place + 0.5) / 40) for place in range(40)])
EVEN_WEIGHT = 0.1
# The differences that a forecast may suppose while the runs show none of their own.
ROUND_DIFFERENCES = (0.3, 0.2, 0.1, 0.05, 0.02, 0.01)
MOST_RUNS = 10_000_000
_EDGE = 1e-9
_GRID = np.linspace(0, 1, 21)

Numbers = NDArray[np.float64]


class _Counts(NamedTuple):
    """They are fractions in a forecast."""

    successes: float
    failures: float

    def log_likelihood(self, rates: Numbers) -> Numbers:
        rates = rates.clip(_EDGE, 1 - _EDGE)
        return self.successes * np.log(rates) + self.failures * np.log1p(-rates)

    def mean_log_likelihood(self) -> float:
        """The log of the likelihood's mean over all rates."""
        return math.lgamma(self.successes + 1) + math.lgamma(self.failures + 1) - math.lgamma(sum(self) + 2)

    def plus(self, runs: float, rate: float) -> "_Counts":
        return _Counts(self.successes + runs * rate, self.failures + runs * (1 - rate))


@dataclass(frozen=True)
class Forecast:
    """About how many more judged runs an answer takes, if the sides differ by `difference`."""

    runs: int
    difference: float
    # False if the runs so far show no difference to go by, so that a round one was supposed.
    is_observed: bool


@dataclass(frozen=True)
class Comparison:
    new: Rate
    old: Rate
    # The share of runs that are drawn for the new side. A wrong one costs time, but not the guarantee.
    split: float
    # The answer at the last look.
    standing: str = TOO_EARLY

    @property
    def difference(self) -> float:
        return self.new.share - self.old.share

    @cached_property
    def answer(self) -> str:
        leaning = BETTER if self.difference > 0 else WORSE
        level = STILL_STANDS if leaning == self.standing else DECISIVE
        # No mixture fits better than the observed rates do, so most looks end here.
        if not (self.new.runs and self.old.runs) or self._best_fit() < math.log(level):
            return TOO_EARLY
        return leaning if _rules_out(0, *self._counts, self.split, level) else TOO_EARLY

    @cached_property
    def low(self) -> float:
        """With `high`, a 95% interval for the difference that holds at every look at once."""
        return max(self._bound(-1), 0) if self.answer == BETTER else self._bound(-1)

    @cached_property
    def high(self) -> float:
        return min(self._bound(1), 0) if self.answer == WORSE else self._bound(1)

    @property
    def largest_likely(self) -> float:
        return max(-self.low, self.high)

    @property
    def is_telling(self) -> bool:
        return self.new.is_telling and self.old.is_telling

    @property
    def looks_alike(self) -> bool:
        """The gap is under 1.5 standard errors, which is too little to forecast from."""
        return self.is_telling and math.sqrt(max(2 * self._best_fit(), 0)) < 1.5

    @cached_property
    def forecast(self) -> Forecast | None:
        """None once there is an answer."""
        if self.answer:
            return None
        if self.is_telling and not self.looks_alike:
            runs = self._runs_to_answer(self.new.share, self.old.share)
            return Forecast(_rounded_up(runs), abs(self.difference), is_observed=True)
        limit = self.largest_likely / 2 if self.is_telling else 1
        supposed = next((each for each in ROUND_DIFFERENCES if each <= limit), ROUND_DIFFERENCES[-1])
        usual = (self.new.successes + self.old.successes + 1) / (self.new.runs + self.old.runs + 2)
        lower = min(max(usual - supposed / 2, 0), 1 - supposed)
        rates = (lower + supposed, lower) if self.difference >= 0 else (lower, lower + supposed)
        runs = self._runs_to_answer(*rates)
        return Forecast(_rounded_up(runs), supposed, is_observed=False)

    @property
    def _counts(self) -> tuple[_Counts, _Counts]:
        new, old = (_Counts(side.successes, side.runs - side.successes) for side in (self.new, self.old))
        return new, old

    def _best_fit(self) -> float:
        """The log of how much likelier the outcomes are with a rate for each side than with one for both."""
        new, old = self.new, self.old
        together = _peak(new.successes + old.successes, new.runs + old.runs)
        return _peak(new.successes, new.runs) + _peak(old.successes, old.runs) - together

    def _bound(self, outside: float) -> float:
        inside = self.difference
        for _ in range(11):
            middle = (inside + outside) / 2
            if _rules_out(middle, *self._counts, self.split):
                outside = middle
            else:
                inside = middle
        return outside

    def _runs_to_answer(self, new_rate: float, old_rate: float) -> float:
        """If the runs to come succeed at exactly these rates."""
        new, old = self._counts
        few, many = 1.0, float(MOST_RUNS)
        while many > 1.05 * few:
            runs = math.sqrt(few * many)
            later = new.plus(runs * self.split, new_rate), old.plus(runs * (1 - self.split), old_rate)
            few, many = (few, runs) if _rules_out(0, *later, self.split) else (runs, many)
        return many


def _rules_out(difference: float, new: _Counts, old: _Counts, split: float, level: float = DECISIVE) -> bool:
    """Looks for a pair of rates with this difference whose evidence is under `level`, on ever finer grids."""
    even = math.log(EVEN_WEIGHT) + new.mean_log_likelihood() + old.mean_log_likelihood()
    first, last = max(0, -difference), min(1, 1 - difference)
    for _ in range(4):
        old_rates = first + (last - first) * _GRID
        new_rates = old_rates + difference
        # Each shift leaves the success of both sides together as it is, so no evidence is spent on that.
        shifted = new.log_likelihood(new_rates[:, None] + (1 - split) * SHIFTS)
        shifted += old.log_likelihood(old_rates[:, None] - split * SHIFTS)
        apart = np.logaddexp.reduce(shifted, axis=1) + math.log((1 - EVEN_WEIGHT) / len(SHIFTS))
        evidence = np.logaddexp(apart, even) - new.log_likelihood(new_rates) - old.log_likelihood(old_rates)
        least = int(evidence.argmin())
        if evidence[least] < math.log(level):
            return False
        first, last = old_rates[max(least - 1, 0)], old_rates[min(least + 1, len(_GRID) - 1)]
    return True


def _peak(successes: int, runs: int) -> float:
    """The log-likelihood at the observed rate."""
    return sum(count * math.log(count / runs) for count in (successes, runs - successes) if count)


def _rounded_up(runs: float) -> int:
    """To tens, or to two digits, as more would claim a precision that no forecast has."""
    unit = 10 ** max(1, math.floor(math.log10(runs)) - 1)
    return int(math.ceil(runs / unit) * unit)
