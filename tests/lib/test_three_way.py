import pytest
from hypothesis import given
from hypothesis import strategies as st

from experiences.lib.three_way import Clash, combined

LISTS = st.lists(st.sampled_from("abcdefg"), max_size=8)


@pytest.mark.parametrize(
    ("mine", "theirs", "result"),
    [
        ("Abc", "abC", "AbC"),
        ("abcx", "bc", "bcx"),
        ("abcx", "abcy", "abcyx"),
        ("abcx", "abcx", "abcx"),
        ("aBcx", "ab", "aBx"),
        ("cab", "aBc", "caB"),
        ("cab", "ab", "ab"),
        ("aBc", "cab", "caB"),
    ],
)
def test_edits_in_different_places_are_both_kept(mine, theirs, result):
    found = combined("abc", mine, theirs, mine_wins=True)
    assert ("".join(found.items), found.clashes) == (result, [])


@pytest.mark.parametrize(("mine_wins", "result"), [(True, "aXc"), (False, "aYc")])
def test_a_clash_is_named(mine_wins, result):
    found = combined("abc", "aXc", "aYc", mine_wins=mine_wins)
    assert ("".join(found.items), found.clashes) == (result, [Clash("b", "X")])


def test_a_reworded_step_is_known_by_its_words_and_not_its_place():
    base = ["Open the File menu", "Click Print", "Click OK"]
    mine, theirs = ["Click Print twice", "Click OK"], ["Open the File tab", *base[1:]]
    found = combined(base, mine, theirs, mine_wins=False)
    assert found.items == ["Open the File tab", "Click Print twice", "Click OK"]
    assert found.clashes == [Clash("Open the File menu", None)]


@given(LISTS, LISTS, st.booleans())
def test_one_side_alone_or_both_alike_gives_that_side(base, edited, mine_wins):
    for mine, theirs in ((edited, base), (base, edited), (edited, edited)):
        assert combined(base, mine, theirs, mine_wins=mine_wins).items == edited


@given(LISTS, LISTS, LISTS)
def test_nothing_new_of_either_side_is_lost(base, mine, theirs):
    found = combined(base, mine, theirs, mine_wins=False)
    assert set(theirs) - set(base) <= set(found.items)
    assert set(mine) - set(base) <= {*found.items, *(clash.mine for clash in found.clashes)}
