"""False answers, time to a true one and the forecast, by seeded simulation: python -m benchmarks.trials

Every trial is looked at after every run, through the class that the page uses. The baseline is the obvious
rule: answer when the ordinary 95% interval of the difference leaves out zero.
"""

import argparse
import math
import random
import statistics
from collections.abc import Callable, Iterator
from itertools import islice

from experiences.lib.sequential import BETTER, TOO_EARLY, WORSE, Comparison
from experiences.lib.statistics import Difference, Rate

Rule = Callable[[Comparison], str]
LONGEST = 20_000


def ours(look: Comparison) -> str:
    return look.answer


def ordinary_test(look: Comparison) -> str:
    difference = Difference(look.new, look.old)
    if not difference.is_telling:
        return TOO_EARLY
    return BETTER if difference.low > 0 else WORSE if difference.high < 0 else TOO_EARLY


COLUMNS = [(ours, 0.1), (ours, 0.5), (ours, 0.9), (ordinary_test, 0.5)]


def looks(seed: int, old: float, new: float, split: float, drift: float = 0) -> Iterator[Comparison]:
    """What the page knows after each run. With `drift`, both sides fall by that much for 200 runs in 400."""
    chance = random.Random(f"{seed} {old} {new} {split}")
    sides = {True: Rate(), False: Rate()}
    for number in range(LONGEST):
        is_new = chance.random() < split
        succeeded = chance.random() < (new if is_new else old) - drift * (number // 200 % 2)
        sides[is_new] = Rate(sides[is_new].successes + succeeded, sides[is_new].runs + 1)
        yield Comparison(sides[True], sides[False], split)


def first_answer(rule: Rule, trial: Iterator[Comparison]) -> tuple[str, float]:
    """The answer, and after how many runs it came."""
    answers = ((rule(look), runs) for runs, look in enumerate(trial, start=1))
    return next((found for found in answers if found[0]), (TOO_EARLY, math.inf))


def ever_answered(rule: Rule, rate: float, split: float, trials: int, runs: int, drift: float = 0) -> float:
    """The share of harmless trials that are called better or worse at any look."""
    harmless = (islice(looks(seed, rate, rate, split, drift), runs) for seed in range(trials))
    return sum(first_answer(rule, trial)[0] != TOO_EARLY for trial in harmless) / trials


def median_runs(rule: Rule, old: float, new: float, split: float, trials: int) -> float:
    """A trial whose first answer is the wrong one counts as never answered."""
    answers = (first_answer(rule, looks(seed, old, new, split)) for seed in range(trials))
    right = BETTER if new > old else WORSE
    return statistics.median(runs if answer == right else math.inf for answer, runs in answers)


def forecast_ratios(old: float, new: float, split: float, at: int, trials: int) -> list[float]:
    """The runs that an answer took after run `at`, over those forecast from the gap seen by then."""
    ratios = []
    for seed in range(trials):
        trial = looks(seed, old, new, split)
        forecast = list(islice(trial, at))[-1].forecast
        if forecast and forecast.is_observed:
            ratios.append(first_answer(ours, trial)[1] / forecast.runs)
    return ratios


def ever_outside(old: float, new: float, split: float, trials: int) -> float:
    """The share of trials whose interval misses the true difference at one of 10 looks in 1,000 runs."""
    sampled = (islice(looks(seed, old, new, split), 99, 1000, 100) for seed in range(trials))
    return sum(any(not look.low <= new - old <= look.high for look in trial) for trial in sampled) / trials


def _print_false_answers(trials: int, runs: int) -> None:
    print(f"| Harmless trials ever answered in {runs:,} runs | Share 10% | 50% | 90% | Ordinary test, 50% |")
    print("|---|---|---|---|---|")
    cases = [(f"Success {rate:.0%}", rate, 0.0) for rate in (0.05, 0.25, 0.5, 0.75, 0.95)]
    for case, rate, drift in [*cases, ("Success swings between 80% and 40%", 0.8, 0.4)]:
        cells = (ever_answered(rule, rate, split, trials, runs, drift) for rule, split in COLUMNS)
        print(f"| {case} |", *(f"{share:.1%} |" for share in cells), flush=True)


def _print_times(trials: int) -> None:
    print("\n| Median runs to the right answer | Share 10% | 50% | 90% | Ordinary test, 50% |")
    print("|---|---|---|---|---|")
    for old, new in ((0.4, 0.7), (0.7, 0.4), (0.6, 0.1), (0.6, 0.8), (0.8, 0.9)):
        cells = (median_runs(rule, old, new, split, trials) for rule, split in COLUMNS)
        print(f"| {old:.0%} to {new:.0%} |", *(f"{runs:,.0f} |" for runs in cells), flush=True)


def _print_forecasts(trials: int) -> None:
    print("\n| Runs taken over runs forecast | Median | Middle half | Interval ever wrong |")
    print("|---|---|---|---|")
    for old, new, split, at in (
        (0.4, 0.7, 0.5, 40),
        (0.4, 0.7, 0.1, 150),
        (0.6, 0.8, 0.5, 100),
        (0.8, 0.9, 0.5, 100),
        (0.8, 0.9, 0.5, 300),
    ):
        first, median, third = statistics.quantiles(forecast_ratios(old, new, split, at, trials))
        case = f"{old:.0%} to {new:.0%}, share {split:.0%}, at run {at}"
        wrong = ever_outside(old, new, split, trials // 2)
        print(f"| {case} | {median:.1f} | {first:.1f} to {third:.1f} | {wrong:.1%} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--trials", type=int, default=400, help="harmless ones a cell; half as many elsewhere"
    )
    parser.add_argument("--runs", type=int, default=2000, help="in each harmless trial")
    options = parser.parse_args()
    _print_false_answers(options.trials, options.runs)
    _print_times(options.trials // 2)
    _print_forecasts(options.trials // 2)


if __name__ == "__main__":
    main()
