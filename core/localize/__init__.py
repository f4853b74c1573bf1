"""This package finds where an issue's bug is: first the files, then their elements, then the lines."""

from core.localize.ranking import locate

__all__ = ["locate"]
