"""This package runs tests on each group's patch, reads their reports, and ranks the groups by their verdicts.

To follow a verdict, read `steps.py`, `comparison.py`, `flakiness.py` and `verdict_rules.py`, in that order.
"""

from core.validate.settings import CheckSettings, Repro

__all__ = ["CheckSettings", "Repro"]
