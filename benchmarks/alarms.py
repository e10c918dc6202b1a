"""False alarms and time to a true one, by seeded simulation: python -m benchmarks.alarms

The baseline is the obvious rule: alarm when the 95% interval lies under the application's rate.
"""

import random
import statistics
from collections import deque
from collections.abc import Callable, Iterable

from experiences.lib.statistics import BASELINE_RUNS, RECENT_RUNS, Rate, looks_harmful

EXPERIENCES = 500
RUNS_IN_A_MONTH = 600 * 30
USUAL_RATE = 0.6
Rule = Callable[[Iterable[bool], Rate], bool]


def interval_is_under(outcomes: Iterable[bool], baseline: Rate) -> bool:
    runs = list(outcomes)
    return Rate(sum(runs), len(runs)).high < baseline.share


def false_alarms(rule: Rule, seed: int, spread: float = 0.0, runs: int = RUNS_IN_A_MONTH) -> int:
    """Among harmless experiences whose tasks are up to `spread` easier or harder than usual."""
    chance = random.Random(seed)
    rates = [USUAL_RATE + chance.uniform(-spread, spread) for _ in range(EXPERIENCES)]
    records: list[deque[bool]] = [deque(maxlen=RECENT_RUNS) for _ in rates]
    everything: deque[tuple[int, bool]] = deque(maxlen=BASELINE_RUNS)
    alarmed = set()
    for experience in chance.choices(range(EXPERIENCES), k=runs):
        succeeded = chance.random() < rates[experience]
        records[experience].append(succeeded)
        everything.append((experience, succeeded))
        if not succeeded and experience not in alarmed:
            others = [outcome for other, outcome in everything if other != experience]
            if rule(records[experience], Rate(sum(others), len(others))):
                alarmed.add(experience)
    return len(alarmed)


def runs_to_alarm(rule: Rule, seed: int, baseline_runs: int, good_runs: int = 0) -> int:
    """An experience whose runs succeed one time in ten, after `good_runs` at the usual rate."""
    chance = random.Random(seed)
    baseline = Rate(sum(chance.random() < USUAL_RATE for _ in range(baseline_runs)), baseline_runs)
    record = deque((chance.random() < USUAL_RATE for _ in range(good_runs)), maxlen=RECENT_RUNS)
    for count in range(1, 1000):
        record.append(chance.random() < 0.1)
        if rule(record, baseline):
            return count
    return 1000


def main() -> None:
    rules: list[Rule] = [looks_harmful, interval_is_under]
    print("| Case | Ours | The obvious rule |\n|---|---|---|")
    for case, spread, runs in (
        ("all at 60%", 0.0, RUNS_IN_A_MONTH),
        ("all at 60%, five times the runs", 0.0, 5 * RUNS_IN_A_MONTH),
        ("tasks from 45% to 75%", 0.15, RUNS_IN_A_MONTH),
    ):
        counts = [[false_alarms(rule, seed, spread, runs) for seed in range(5)] for rule in rules]
        print(f"| False alarms among 500, {case} |", *(f"{min(c)} to {max(c)} |" for c in counts), flush=True)
    for case, baseline_runs, good_runs in (
        ("a new experience", BASELINE_RUNS, 0),
        ("after 150 good runs", BASELINE_RUNS, 150),
        ("with a baseline of only 50 runs", 50, 0),
    ):
        times = [
            [runs_to_alarm(rule, seed, baseline_runs, good_runs) for seed in range(500)] for rule in rules
        ]
        print(f"| Median runs to the alarm, {case} |", *(f"{statistics.median(t):.0f} |" for t in times))


if __name__ == "__main__":
    main()
