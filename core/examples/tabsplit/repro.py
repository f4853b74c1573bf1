from tabsplit import Ledger


def test_balances_sum_to_zero():
    ledger = Ledger()
    ledger.add("ana", "100.00", among=["ana", "bo", "cy"])
    assert sum(ledger.balances().values()) == 0
