"""Triage sorts many issues before any of them becomes a run."""
