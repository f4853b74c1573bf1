"""Repair: from edit locations to candidates, and from candidates to groups with votes."""

__all__: list[str] = []
