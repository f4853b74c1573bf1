"""The definitions that some code calls, in its own file and in those that it imports."""

import re
from collections.abc import Sequence

from core.repo.graph import imports_of
from core.repo.outline import Element, Span
from core.repo.snapshot import Snapshot

MAX_DEFINITIONS = 2
"""A name that more of the nearby files define does not tell which is meant."""


def definitions_near(snapshot: Snapshot, spans: Sequence[Span]) -> list[Element]:
    paths = list(dict.fromkeys(span.path for span in spans))
    imported = (other for others in imports_of(snapshot, paths).values() for other in others)
    return [
        element
        for source in snapshot.sources(dict.fromkeys([*paths, *imported]))
        for element in source.outline.elements
        if element.kind in ("class", "function") and element.header[0] in source.outline.skeleton
    ]


def called_from(snapshot: Snapshot, spans: Sequence[Span], definitions: Sequence[Element]) -> list[Element]:
    text = "\n".join(line for span in spans for line in snapshot.source(span.path).lines[span.start - 1 : span.end])
    called: list[Element] = []
    for name in dict.fromkeys(re.findall(r"(?<!def )\b(\w+)\(", text)):
        matching = [element for element in definitions if element.short_name == name]
        called += matching if len(matching) <= MAX_DEFINITIONS else []
    return called
