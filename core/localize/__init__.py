"""Localization: from an issue to files, to their elements, to lines."""

from core.localize.ranking import locate

__all__ = ["locate"]
