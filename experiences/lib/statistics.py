"""Rates and means with their uncertainty, and the test for harm. docs/outcomes.md explains the choices."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

Z = 1.96
FEWEST_RUNS = 10
FEWEST_BASELINE_RUNS = 20
# How many runs the test looks at: those that got the experience, and those of its application.
RECENT_RUNS = 200
BASELINE_RUNS = 500
# An experience may serve harder tasks than average, so this share of the baseline still counts as harmless.
HARMLESS_SHARE = 0.85
HARMFUL_SHARE = 0.15
ALARM_LEVEL = 7.5


@dataclass(frozen=True)
class Rate:
    successes: int = 0
    runs: int = 0

    @property
    def share(self) -> float:
        return self.successes / self.runs if self.runs else 0.0

    @property
    def is_telling(self) -> bool:
        return self.runs >= FEWEST_RUNS

    @property
    def low(self) -> float:
        return self._wilson(-1)

    @property
    def high(self) -> float:
        return self._wilson(+1)

    def _wilson(self, side: int) -> float:
        spread = Z * math.sqrt(self.successes * (1 - self.share) + Z**2 / 4)
        return min(max((self.successes + Z**2 / 2 + side * spread) / (self.runs + Z**2), 0), 1)


@dataclass(frozen=True)
class Difference:
    """The first rate minus the second, with Newcombe's 95% interval."""

    first: Rate
    second: Rate

    @property
    def is_telling(self) -> bool:
        return self.first.is_telling and self.second.is_telling

    @property
    def share(self) -> float:
        return self.first.share - self.second.share

    @property
    def low(self) -> float:
        return self.share - math.hypot(
            self.first.share - self.first.low, self.second.high - self.second.share
        )

    @property
    def high(self) -> float:
        return self.share + math.hypot(
            self.first.high - self.first.share, self.second.share - self.second.low
        )


@dataclass(frozen=True)
class Mean:
    """The mean of a count, such as a run's steps, with Student's 95% interval."""

    runs: int = 0
    value: float = 0.0
    # Half the width of the interval.
    margin: float = 0.0

    @classmethod
    def of(cls, runs_by_count: Mapping[int, int]) -> "Mean":
        runs = sum(runs_by_count.values())
        value = sum(count * times for count, times in runs_by_count.items()) / max(runs, 1)
        if runs < 2:
            return cls(runs, value)
        variance = sum((count - value) ** 2 * times for count, times in runs_by_count.items()) / (runs - 1)
        return cls(runs, value, _student(runs - 1) * math.sqrt(variance / runs))

    @property
    def is_telling(self) -> bool:
        return self.runs >= FEWEST_RUNS

    @property
    def low(self) -> float:
        return max(self.value - self.margin, 0)

    @property
    def high(self) -> float:
        return self.value + self.margin


@dataclass(frozen=True)
class MeanDifference:
    """The first mean minus the second. Its 95% interval joins theirs, as Newcombe's does for rates."""

    first: Mean
    second: Mean

    @property
    def is_telling(self) -> bool:
        return self.first.is_telling and self.second.is_telling

    @property
    def value(self) -> float:
        return self.first.value - self.second.value

    @property
    def low(self) -> float:
        return self.value - math.hypot(self.first.margin, self.second.margin)

    @property
    def high(self) -> float:
        return self.value + math.hypot(self.first.margin, self.second.margin)


def _student(freedom: int) -> float:
    """Student's counterpart of `Z`, by a series that is within 0.2% of it from ten runs on."""
    return Z + (Z**3 + Z) / (4 * freedom) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * freedom**2)


def looks_harmful(outcomes: Iterable[bool], baseline: Rate) -> bool:
    """A CUSUM test on the runs in order, which may be repeated after every run.

    It sums the evidence for "far below the baseline" over "near it", and never lets the sum fall under zero,
    so a long good record does not hide a turn for the worse.
    """
    return _evidence_of_harm(outcomes, baseline)[0] >= ALARM_LEVEL


def still_looks_harmful(outcomes: Iterable[bool], baseline: Rate) -> bool:
    """The sum reached the alarm's level and has not been back to zero, so one success ends no alarm."""
    return _evidence_of_harm(outcomes, baseline)[1] >= ALARM_LEVEL


def _evidence_of_harm(outcomes: Iterable[bool], baseline: Rate) -> tuple[float, float]:
    """The sum after the last run, and its highest value since it was last zero."""
    if baseline.runs < FEWEST_BASELINE_RUNS or not baseline.successes:
        return 0.0, 0.0
    harmless, harmful = HARMLESS_SHARE * baseline.low, HARMFUL_SHARE * baseline.low
    weights = {True: math.log(harmful / harmless), False: math.log((1 - harmful) / (1 - harmless))}
    evidence = peak = 0.0
    for succeeded in outcomes:
        evidence = max(0.0, evidence + weights[succeeded])
        peak = max(peak, evidence) if evidence else 0.0
    return evidence, peak
