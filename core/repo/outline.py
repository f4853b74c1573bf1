"""Places in files: ranges of lines, and the named elements that a file defines."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from core.records import Record


class Span(Record):
    """Lines of one file, counted from 1, both ends included."""

    path: str
    start: int
    end: int

    @property
    def lines(self) -> range:
        return range(self.start, self.end + 1)

    def overlaps(self, other: "Span") -> bool:
        return self.path == other.path and self.start <= other.end and other.start <= self.end

    def holds(self, other: "Span") -> bool:
        return self.path == other.path and self.start <= other.start and other.end <= self.end

    def __str__(self) -> str:
        return f"{self.path}:{self.start}" + (f"-{self.end}" if self.end > self.start else "")


class Element(Span):
    name: str
    """Dotted, as `Class.method`. A file without definitions is one element, named after it."""
    kind: Literal["class", "function", "variable", "file"]
    header: tuple[int, int]
    """The first and last line of its signature, without decorators."""

    @property
    def short_name(self) -> str:
        return self.name.rpartition(".")[2]


@dataclass(frozen=True)
class Outline:
    elements: tuple[Element, ...]
    skeleton: frozenset[int]
    """The lines that stand for the file: headers, fields, module variables and comments."""
    parses: bool = True

    def named(self, name: str) -> list[Element]:
        """The elements that a name means: by its full name if there is one, or else by its end."""
        exact = [element for element in self.elements if element.name == name]
        return exact or [element for element in self.elements if element.name.endswith("." + name)]

    def around(self, line: int) -> list[Element]:
        """The elements that hold a line, outermost first."""
        return [element for element in self.elements if element.start <= line <= element.end]


def merge(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Join spans that overlap or touch. Files keep the order in which they first appear."""
    by_path: dict[str, list[Span]] = {}
    for span in spans:
        by_path.setdefault(span.path, []).append(span)
    merged: list[Span] = []
    for path, in_file in by_path.items():
        for span in sorted(in_file, key=lambda span: span.start):
            start, end = span.start, span.end
            if merged and merged[-1].path == path and start <= merged[-1].end + 1:
                before = merged.pop()
                start, end = before.start, max(before.end, end)
            merged.append(Span(path=path, start=start, end=end))
    return tuple(merged)
