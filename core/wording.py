"""Numbers and lists as they read in a sentence."""

from collections.abc import Sequence
from datetime import timedelta


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def some(items: Sequence[object], most: int = 3) -> str:
    shown = ", ".join(map(str, items[:most]))
    return shown if len(items) <= most else f"{shown} and {len(items) - most:,} more"


def dollars(amount: float) -> str:
    return "under $0.0001" if 0 < amount < 0.00005 else f"${amount:.4f}" if 0 < amount < 0.01 else f"${amount:.2f}"


def ago(elapsed: timedelta) -> str:
    for unit, seconds in (("day", 86400), ("hour", 3600), ("minute", 60)):
        if elapsed.total_seconds() >= seconds:
            return f"{count(int(elapsed.total_seconds() // seconds), unit)} ago"
    return "just now"


def megabytes(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size < 1e7 else f"{size / 1e6:,.0f} MB"
