"""This module defines what a language provides, with defaults that suit any text file."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from typing import Protocol

from core.repo.outline import Element, Outline

SKELETON_LINES = 20

Resolver = Callable[[str, str], Iterable[str]]
"""A Resolver takes a file's path and one of its imports, as written, and returns the files that the import means."""


class Tree(Protocol):
    """A Tree is the part of a snapshot that a language needs in order to resolve imports."""

    @property
    def files(self) -> Collection[str]: ...

    def read(self, path: str) -> bytes | None: ...


class Language:
    """A Language outlines, checks and normalises files, and finds their imports.

    This class handles plain text. A subclass overrides what it can do better.
    """

    definition = re.compile(rb"\n#{1,6} ()")
    """This pattern finds where definitions start, because a parser is too slow for the index.

    The last group that matches holds the name. In plain text, a Markdown heading starts a definition with no name.
    """

    def encoding(self, data: bytes) -> str:
        return "utf-8"

    def outline(self, path: str, text: str) -> Outline:
        """Returns the file's elements and skeleton. Plain text is one element, whose skeleton is its first lines."""
        end = text.count("\n") + 1
        whole_file = Element(path=path, start=1, end=end, name=path.rpartition("/")[2], kind="file", header=(1, 1))
        skeleton = frozenset(range(1, min(end, SKELETON_LINES) + 1))
        return Outline((whole_file,), skeleton)

    def new_syntax_error(self, before: bytes, after: bytes) -> str | None:
        """Returns the syntax error that an edit introduced, or None. An error that was there before does not count."""
        return None

    def normalise(self, data: bytes, *, docstrings: bool) -> bytes:
        """Returns bytes that are equal for two files that differ only in comments and layout.

        Differences in docstrings are ignored too, unless `docstrings` is true.
        """
        return b"\n".join(line.rstrip() for line in data.rstrip().split(b"\n"))

    def imports(self, data: bytes) -> Iterable[str]:
        """Returns the file's imports as they are written. They depend only on its content, so they can be cached."""
        return ()

    def resolver(self, tree: Tree) -> Resolver:
        """Returns the function that finds the files in this tree that an import means."""
        return lambda path, written: ()


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def join_path(*parts: str) -> str:
    """Joins the parts into a path from the repository's root, and resolves `..`. The root itself is an empty string."""
    path = posixpath.normpath("/".join(part for part in parts if part))
    return "" if path == "." else path


def paths_by_ending(paths: Iterable[str]) -> dict[str, list[str]]:
    """Lists each path under each of its endings: `a/b/c` is listed under `c`, `b/c` and `a/b/c`."""
    by_ending: dict[str, list[str]] = {}
    for path in paths:
        parts = path.split("/")
        for first in range(len(parts)):
            by_ending.setdefault("/".join(parts[first:]), []).append(path)
    return by_ending


def nearest_path(path: str, candidates: Iterable[str]) -> str | None:
    """Returns the candidate that shares the most folders with `path`, or None if there are no candidates."""
    return max(sorted(candidates), key=lambda candidate: len(posixpath.commonpath([path, candidate])), default=None)
