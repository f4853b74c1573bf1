"""This module finds the definitions that some code calls, in its own file and in the files that it imports."""

import re
from collections.abc import Sequence

from core.repo.graph import imports_of
from core.repo.outline import Element, Span
from core.repo.snapshot import Snapshot

MAX_DEFINITIONS = 2
"""A called name with more nearby definitions than this is too ambiguous to follow."""
# This matches `total` in `cart.total(1)`, but not in `def total(self)`.
_CALLED_NAME = re.compile(r"(?<!def )\b(\w+)\(")


def definitions_near(snapshot: Snapshot, spans: Sequence[Span]) -> list[Element]:
    """Returns the classes and functions of the spans' files and of the files that those import, except local ones."""
    paths = list(dict.fromkeys(span.path for span in spans))
    nearby_paths = list(paths)
    for imported in imports_of(snapshot, paths).values():
        nearby_paths += imported

    definitions = []
    for source in snapshot.sources(dict.fromkeys(nearby_paths)):
        for element in source.outline.elements:
            is_local = element.header[0] not in source.outline.skeleton
            if element.kind in ("class", "function") and not is_local:
                definitions.append(element)
    return definitions


def called_from(snapshot: Snapshot, spans: Sequence[Span], definitions: Sequence[Element]) -> list[Element]:
    """Returns those of the definitions that the spans call, matched by name, in the order of the calls."""
    lines = []
    for span in spans:
        lines += snapshot.source(span.path).lines[span.start - 1 : span.end]
    called = []
    for name in dict.fromkeys(_CALLED_NAME.findall("\n".join(lines))):
        matching = [element for element in definitions if element.short_name == name]
        if len(matching) <= MAX_DEFINITIONS:
            called += matching
    return called
