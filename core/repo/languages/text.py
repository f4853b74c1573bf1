"""Any text file. A language overrides what it can do better."""

from collections.abc import Callable, Collection

from core.repo.outline import Element, Outline

SKELETON_LINES = 20

ImportFinder = Callable[[str, bytes], set[str]]
"""From a file's path and content to the paths that it imports."""


class Language:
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

    def import_finder(self, paths: Collection[str]) -> ImportFinder:
        return lambda path, data: set()
