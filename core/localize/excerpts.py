"""This module cuts out the parts of a file that a prompt shows."""

from collections.abc import Iterable

from core.repo.outline import Span
from core.repo.source import Source

GAP = "..."


def widen_span(source: Source, span: Span, context: int) -> Span:
    """Returns the span with `context` more lines on each side, as far as the file reaches."""
    end = max(1, min(len(source.lines), span.end + context))
    return Span(path=span.path, start=max(1, span.start - context), end=end)


def line_numbers_with_headers(source: Source, spans: Iterable[Span]) -> set[int]:
    """Returns the numbers of the spans' lines, and of the headers of the classes and functions in which they start."""
    numbers: set[int] = set()
    for span in spans:
        numbers.update(span.lines)
        for element in source.outline.around(span.start):
            numbers.update(range(element.header[0], element.header[1] + 1))
    return numbers


def excerpt(source: Source, numbers: Iterable[int], *, numbered: bool = False) -> list[str]:
    """Returns a heading with the file's path, the lines with these numbers, and a blank line.

    `...` stands for the lines that are left out, unless they are blank lines between two that are shown.
    """
    shown = [f"### {source.path}"]
    previous = 0
    for number in sorted(numbers):
        if number > len(source.lines):
            break
        skipped = source.lines[previous : number - 1]
        if any(line.strip() for line in skipped):
            shown.append(GAP)
        prefix = f"{number}| " if numbered else ""
        shown.append(prefix + source.lines[number - 1])
        previous = number
    if previous < len(source.lines):
        shown.append(GAP)
    return [*shown, ""]
