"""The signatures of what the edit windows call, so that a model need not invent methods."""

import re
from collections.abc import Sequence

from core.localize.excerpts import excerpt
from core.repo.graph import dependency_graph
from core.repo.outline import Element, Span
from core.repo.snapshot import Snapshot

MAX_SIGNATURES = 60
MAX_DEFINITIONS = 2
"""A name that more of the nearby files define does not tell which is meant."""


def signatures_text(snapshot: Snapshot, windows: Sequence[Span]) -> list[str]:
    """What is called, from the windows' files and those that they import; then the other methods of its classes."""
    text = "\n".join(line for span in windows for line in snapshot.source(span.path).lines[span.start - 1 : span.end])
    graph, paths = dependency_graph(snapshot), list(dict.fromkeys(span.path for span in windows))
    nearby = dict.fromkeys([*paths, *(other for path in paths if path in graph for other in graph.successors(path))])
    definitions = [
        element
        for source in map(snapshot.source, nearby)
        for element in source.outline.elements
        if element.kind in ("class", "function") and element.header[0] in source.outline.skeleton
    ]
    called: list[Element] = []
    for name in dict.fromkeys(re.findall(r"(?<!def )\b(\w+)\(", text)):
        matching = [element for element in definitions if element.short_name == name]
        called += matching if len(matching) <= MAX_DEFINITIONS else []
    owners = {(each.path, each.name.rpartition(".")[0]) for each in called if "." in each.name}
    siblings = [
        each
        for each in definitions
        if (each.path, each.name.rpartition(".")[0]) in owners and each.short_name[0] != "_"
    ]
    unseen = [each for each in dict.fromkeys([*called, *siblings]) if not any(span.holds(each) for span in windows)]
    numbers: dict[str, set[int]] = {}
    for element in unseen[:MAX_SIGNATURES]:
        for holder in snapshot.source(element.path).outline.around(element.header[0]):
            numbers.setdefault(element.path, set()).update(range(holder.start, holder.header[1] + 1))
    return [line for path in numbers for line in excerpt(snapshot.source(path), numbers[path]) if line != "..."]
