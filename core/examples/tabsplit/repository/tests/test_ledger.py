from tabsplit import Ledger, summary


def test_the_payer_gets_back_what_the_others_owe():
    ledger = Ledger()
    ledger.add("ana", "30.00", among=["ana", "bo", "cy"])
    assert ledger.balances() == {"ana": 2000, "bo": -1000, "cy": -1000}


def test_the_summary_names_everyone():
    ledger = Ledger()
    ledger.add("ana", "10.00", among=["ana", "bo"])
    assert summary(ledger) == "ana gets back 5.00\nbo owes 5.00"
