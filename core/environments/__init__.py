"""Environments: working out how a project is installed and tested, and building that once."""

__all__: list[str] = []
