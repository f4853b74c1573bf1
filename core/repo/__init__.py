"""Repositories: snapshots, their files and outlines, diffs and the dependency graph."""

from core.repo.capture import Repository, find_repository

__all__ = ["Repository", "find_repository"]
