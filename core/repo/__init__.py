"""This package reads repositories: their snapshots, files, outlines, diffs and dependency graph."""

from core.repo.capture import Repository, find_repository

__all__ = ["Repository", "find_repository"]
