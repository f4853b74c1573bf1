"""This package works out how a project is installed and tested, and builds that environment once."""

__all__: list[str] = []
