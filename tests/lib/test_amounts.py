import pytest

from experiences.lib.amounts import dollars, percent


@pytest.mark.parametrize(
    ("amount", "shown"),
    [(0, "$0.00"), (0.004, "$0.004"), (0.000012, "$0.000012"), (0.05, "$0.05"), (1234.5, "$1,234.50")],
)
def test_a_small_amount_is_not_rounded_to_nothing(amount, shown):
    assert dollars(amount) == shown


@pytest.mark.parametrize(
    ("share", "shown"), [(0, "0%"), (0.004, "0.4%"), (0.7, "70%"), (0.99999, "99.9%"), (1, "100%")]
)
def test_only_all_is_100_percent_and_only_none_is_0(share, shown):
    assert percent(share) == shown
