"""Validation: running tests on each group's patch, reading their reports, and ranking by the verdicts."""

from core.validate.settings import CheckSettings, Repro

__all__ = ["CheckSettings", "Repro"]
