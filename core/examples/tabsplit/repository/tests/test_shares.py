import pytest
from tabsplit.shares import split, with_tip


def test_equal_weights_give_equal_shares():
    assert split(900, [1, 1, 1]) == [300, 300, 300]


def test_shares_follow_the_weights():
    assert split(1200, [2, 1, 1]) == [600, 300, 300]


def test_a_guest_pays_nothing():
    assert split(1001, [0, 1, 1])[0] == 0


def test_equal_shares_differ_by_a_cent_at_most():
    shares = split(1003, [1, 1, 1, 1])
    assert max(shares) - min(shares) <= 1


def test_somebody_has_to_pay():
    with pytest.raises(ValueError):
        split(100, [0, 0])


def test_a_tip_is_rounded_up():
    assert with_tip(1001, 10) == 1102
