from tabsplit.ledger import Ledger
from tabsplit.report import summary

__all__ = ["Ledger", "summary"]
