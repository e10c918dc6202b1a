import statistics

import pytest

from benchmarks import trials
from experiences.lib.sequential import Comparison
from experiences.lib.statistics import Mean, MeanDifference, Rate


@pytest.mark.parametrize(("rate", "split"), [(0.5, 0.5), (0.9, 0.1)])
def test_looking_after_every_run_rarely_gives_a_harmless_trial_an_answer(rate, split):
    ours, ordinary = (
        trials.ever_answered(rule, rate, split, trials=100, runs=400)
        for rule in (trials.ours, trials.ordinary_test)
    )
    assert ours <= 0.05 < ordinary


@pytest.mark.parametrize(("old", "new"), [(0.4, 0.7), (0.7, 0.4)])
def test_thirty_points_are_found_within_200_runs(old, new):
    assert trials.median_runs(trials.ours, old, new, 0.5, trials=31) <= 200


def test_the_forecast_is_about_what_an_answer_then_takes():
    assert 0.5 < statistics.median(trials.forecast_ratios(0.4, 0.7, 0.5, at=40, trials=40)) < 2


def test_sides_that_look_alike_get_a_bound_that_shrinks():
    few, many = (Comparison(Rate(6 * n, 10 * n), Rate(6 * n, 10 * n), 0.5) for n in (5, 500))
    assert few.looks_alike and not few.answer and not few.forecast.is_observed
    assert many.largest_likely < 0.05 < 0.2 < few.largest_likely
    assert many.forecast.difference < many.largest_likely


@pytest.mark.parametrize("split", [0.01, 0.5, 0.99])
def test_sides_of_other_sizes_than_were_drawn_are_no_evidence(split):
    assert Comparison(Rate(600, 1000), Rate(60, 100), split).answer == ""
    assert Comparison(Rate(700, 1000), Rate(40, 100), split).answer == "better"


@pytest.mark.parametrize("new", [Rate(), Rate(0, 1), Rate(0, 50), Rate(50, 50), Rate(9, 100_000)])
@pytest.mark.parametrize("old", [Rate(), Rate(1, 1), Rate(0, 50), Rate(50, 50)])
def test_the_answer_the_interval_and_the_forecast_agree_at_the_edges(new, old):
    look = Comparison(new, old, 0.1)
    assert -1 <= look.low <= look.difference <= look.high <= 1
    assert look.answer == ("better" if look.low > 0 else "worse" if look.high < 0 else "")
    assert (look.forecast is None) == bool(look.answer)


def test_an_answer_outlasts_a_run_or_two_but_not_the_loss_of_its_evidence():
    assert Comparison(Rate(34, 50), Rate(20, 50), 0.5).answer == ""
    kept = Comparison(Rate(34, 50), Rate(20, 50), 0.5, standing="better")
    assert (kept.answer, kept.low) == ("better", 0)
    assert Comparison(Rate(20, 50), Rate(34, 50), 0.5, standing="better").answer == ""
    assert Comparison(Rate(28, 50), Rate(20, 50), 0.5, standing="better").answer == ""


def test_a_mean_has_students_interval():
    mean = Mean.of(dict.fromkeys(range(1, 11), 1))
    assert (mean.value, mean.margin) == pytest.approx((5.5, 2.262 * 3.0277 / 10**0.5), rel=0.002)
    difference = MeanDifference(Mean.of({4: 10}), mean)
    assert (difference.value, difference.high) == pytest.approx((-1.5, mean.margin - 1.5))
