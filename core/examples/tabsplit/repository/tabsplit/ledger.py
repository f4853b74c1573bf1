"""The expenses of a group, and the balances that follow from them."""

from collections import Counter
from dataclasses import dataclass

from tabsplit.money import parse_amount
from tabsplit.shares import split, with_tip


@dataclass
class Expense:
    payer: str
    total: int
    owed: dict


class Ledger:
    def __init__(self):
        self.expenses = []

    def add(self, payer, amount, among, weights=None, tip=0):
        """Record that `payer` paid `amount` for the people in `among`."""
        total = with_tip(parse_amount(amount), tip)
        shares = split(total, weights or [1] * len(among))
        self.expenses.append(Expense(payer, total, dict(zip(among, shares, strict=True))))

    def balances(self):
        """What each person gets back, in cents. A debt is negative."""
        balances = Counter()
        for expense in self.expenses:
            balances[expense.payer] += expense.total
            balances.subtract(expense.owed)
        return dict(balances)
