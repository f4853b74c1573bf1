"""Any text file. A language overrides what it can do better."""

import posixpath
import re
from collections.abc import Callable, Collection, Iterable
from typing import Protocol

from core.repo.outline import Element, Outline

SKELETON_LINES = 20

Resolver = Callable[[str, str], Iterable[str]]
"""From a file's path and one of its imports, as written, to the files that it means."""


class Tree(Protocol):
    """What a language may know of a repository."""

    @property
    def files(self) -> Collection[str]: ...

    def read(self, path: str) -> bytes | None: ...


class Language:
    definition = re.compile(rb"\n#{1,6} ()")
    """Finds where definitions start, for the index, which cannot wait for a parser. A group holds the name."""

    def encoding(self, data: bytes) -> str:
        return "utf-8"

    def outline(self, path: str, text: str) -> Outline:
        end = text.count("\n") + 1
        whole = Element(path=path, start=1, end=end, name=path.rpartition("/")[2], kind="file", header=(1, 1))
        return Outline((whole,), frozenset(range(1, min(end, SKELETON_LINES) + 1)))

    def new_syntax_error(self, before: bytes, after: bytes) -> str | None:
        """What an edit broke. A file that was broken before is not the edit's fault."""
        return None

    def normalise(self, data: bytes, *, docstrings: bool) -> bytes:
        """Equal for two files that differ only in comments and layout, and in docstrings unless kept."""
        return b"\n".join(line.rstrip() for line in data.rstrip().split(b"\n"))

    def imports(self, data: bytes) -> Iterable[str]:
        """As written, so that they depend on the content alone."""
        return ()

    def resolver(self, tree: Tree) -> Resolver:
        return lambda path, written: ()


def folder_of(path: str) -> str:
    return path.rpartition("/")[0]


def joined(*parts: str) -> str:
    """A path from the root, with `..` resolved. The root itself is empty."""
    path = posixpath.normpath("/".join(part for part in parts if part))
    return "" if path == "." else path


def by_ending(paths: Iterable[str]) -> dict[str, list[str]]:
    """For `a/b/c`: under `c`, `b/c` and `a/b/c`."""
    found: dict[str, list[str]] = {}
    for path in paths:
        parts = path.split("/")
        for first in range(len(parts)):
            found.setdefault("/".join(parts[first:]), []).append(path)
    return found


def nearest(path: str, others: Iterable[str]) -> list[str]:
    """The one of the others, if any, that shares the most folders with `path`."""
    return sorted(others, key=lambda other: (-len(posixpath.commonpath([path, other])), other))[:1]
