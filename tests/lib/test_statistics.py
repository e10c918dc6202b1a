import statistics

import pytest

from benchmarks import alarms
from experiences.lib.statistics import Difference, Rate, looks_harmful


def test_intervals_match_newcombes_published_examples():
    assert (Rate(81, 263).low, Rate(81, 263).high) == pytest.approx((0.2553, 0.3662), abs=1e-4)
    difference = Difference(Rate(56, 70), Rate(48, 80))
    assert (difference.low, difference.high) == pytest.approx((0.0524, 0.3339), abs=1e-4)


def test_few_false_alarms_in_a_month():
    assert (
        alarms.false_alarms(looks_harmful, seed=0)
        <= 5
        < alarms.false_alarms(alarms.interval_is_under, seed=0)
    )


@pytest.mark.parametrize("good_runs", [0, 150])
def test_a_drop_from_sixty_to_ten_percent_is_flagged_within_25_runs(good_runs):
    assert statistics.median(alarms.runs_to_alarm(looks_harmful, s, 500, good_runs) for s in range(200)) <= 25


def test_no_alarm_without_a_baseline():
    assert not looks_harmful([False] * 100, Rate(5, 5))
