import pytest
from tabsplit.money import format_amount, parse_amount


@pytest.mark.parametrize("text", ["0.05", "12.30", "-4.00"])
def test_an_amount_survives_parsing_and_formatting(text):
    assert format_amount(parse_amount(text)) == text


def test_a_fraction_of_a_cent_is_refused():
    with pytest.raises(ValueError):
        parse_amount("1.005")
