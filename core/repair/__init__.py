"""This package turns edit locations into candidate patches, and candidates into groups with votes."""

__all__: list[str] = []
