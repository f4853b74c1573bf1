"""Parts of a file as a prompt shows them."""

from collections.abc import Iterable

from core.repo.outline import Span
from core.repo.source import Source

GAP = "..."


def window(source: Source, span: Span, context: int) -> Span:
    end = max(1, min(len(source.lines), span.end + context))
    return Span(path=span.path, start=max(1, span.start - context), end=end)


def with_headers(source: Source, spans: Iterable[Span]) -> set[int]:
    """The lines of the spans, and the headers of the classes and functions in which they start."""
    numbers: set[int] = set()
    for span in spans:
        numbers.update(span.lines)
        for element in source.outline.around(span.start):
            numbers.update(range(element.header[0], element.header[1] + 1))
    return numbers


def excerpt(source: Source, numbers: Iterable[int], *, numbered: bool = False) -> list[str]:
    lines, last = [f"### {source.path}"], 0
    for number in sorted(number for number in numbers if number <= len(source.lines)):
        if any(map(str.strip, source.lines[last : number - 1])):
            lines.append(GAP)
        lines.append((f"{number}| " if numbered else "") + source.lines[number - 1])
        last = number
    return [*lines, *([GAP] if last < len(source.lines) else []), ""]
