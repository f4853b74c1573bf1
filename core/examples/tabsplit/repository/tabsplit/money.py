"""Amounts are integers of cents, so that no arithmetic is ever inexact."""

from decimal import Decimal, InvalidOperation

CENTS = 100


def parse_amount(text):
    try:
        cents = Decimal(text) * CENTS
    except InvalidOperation:
        raise ValueError(f"not an amount: {text}") from None
    if cents != int(cents):
        raise ValueError(f"finer than a cent: {text}")
    return int(cents)


def format_amount(cents):
    sign = "-" if cents < 0 else ""
    return f"{sign}{abs(cents) // CENTS}.{abs(cents) % CENTS:02}"
