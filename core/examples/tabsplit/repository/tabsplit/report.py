"""A ledger in words."""

from tabsplit.money import format_amount


def summary(ledger):
    lines = []
    for person, balance in sorted(ledger.balances().items()):
        verb = "owes" if balance < 0 else "gets back"
        lines.append(f"{person} {verb} {format_amount(abs(balance))}")
    return "\n".join(lines)
