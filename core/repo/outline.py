"""This module describes places in files: ranges of lines, and the named elements that a file defines."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from core.records import Record


class Span(Record):
    """A Span is a range of lines in one file. Lines count from 1, and both ends are included."""

    path: str
    start: int
    end: int

    @property
    def lines(self) -> range:
        return range(self.start, self.end + 1)

    def overlaps(self, other: "Span") -> bool:
        return self.path == other.path and self.start <= other.end and other.start <= self.end

    def holds(self, other: "Span") -> bool:
        """Tells whether the other span lies wholly within this one."""
        return self.path == other.path and self.start <= other.start and other.end <= self.end

    def __str__(self) -> str:
        if self.end > self.start:
            return f"{self.path}:{self.start}-{self.end}"
        return f"{self.path}:{self.start}"


class Element(Span):
    """An Element is the definition of a class, a function or a variable. A file with no definitions is one element."""

    name: str
    """The name is dotted, as in `Class.method`. An element that is a whole file has the file's name."""
    kind: Literal["class", "function", "variable", "file"]
    header: tuple[int, int]
    """These are the first and the last line of the signature, without decorators."""

    @property
    def short_name(self) -> str:
        """Returns the last part of the name: `method` for `Class.method`."""
        return self.name.rpartition(".")[2]


@dataclass(frozen=True)
class Outline:
    """An Outline holds a file's elements in order, and the lines that summarize the file."""

    elements: tuple[Element, ...]
    skeleton: frozenset[int]
    """The skeleton is the numbers of the lines with signatures, fields, module variables and comments."""
    parses: bool = True

    def named(self, name: str) -> list[Element]:
        """Returns the elements with exactly this name, or else those whose dotted name ends in it."""
        exact = [element for element in self.elements if element.name == name]
        return exact or [element for element in self.elements if element.name.endswith("." + name)]

    def around(self, line: int) -> list[Element]:
        """Returns the elements that hold a line, outermost first."""
        return [element for element in self.elements if element.start <= line <= element.end]


def merge_spans(spans: Iterable[Span]) -> tuple[Span, ...]:
    """Joins the spans that overlap or touch. Files keep the order in which they first appear."""
    by_path: dict[str, list[Span]] = {}
    for span in spans:
        by_path.setdefault(span.path, []).append(span)
    merged: list[Span] = []
    for path, file_spans in by_path.items():
        ranges: list[Span] = []
        for span in sorted(file_spans, key=lambda span: span.start):
            if ranges and span.start <= ranges[-1].end + 1:
                previous = ranges.pop()
                ranges.append(Span(path=path, start=previous.start, end=max(previous.end, span.end)))
            else:
                ranges.append(Span(path=path, start=span.start, end=span.end))
        merged += ranges
    return tuple(merged)
