"""Everything that speaks for a class, function or variable within the likely files."""

import math
from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from core.issues import Issue
from core.localize.bm25 import Documents, query_of, shares
from core.localize.clues import find_clues
from core.localize.quotes import find_quotes
from core.localize.scoring import Signal, Signals
from core.repo.index import Numbers, Wanted
from core.repo.outline import Element
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.repo.words import terms

ELEMENT_KINDS = {"no_function": 2.0}
"""Set by hand: the data marks only functions, so fitting would rule classes and variables out."""


def element_signals(snapshot: Snapshot, issue: Issue, files: Mapping[str, float]) -> tuple[list[Element], Signals]:
    """`files` has the chance of each."""
    clues, wanted = find_clues(issue, snapshot.files), Wanted(terms(issue.text))
    elements, texts, quoted, depths = list[Element](), list[bytes](), Counter[tuple[str, int]](), dict[Element, int]()
    for source in map(snapshot.source, files):
        owners, first = _owners(source), len(elements)
        elements += source.outline.elements
        lines: list[list[bytes]] = [[] for _ in range(len(source.outline.elements) + 1)]
        for line, owner in zip(source.raw_lines, owners, strict=False):
            lines[owner].append(line)
        texts += [terms(b"".join(own)) for own in lines[:-1]]
        for quote in find_quotes(source, clues):
            quoted[quote.kind, first + owners[quote.line - 1]] += len(quote.matches) * (owners[quote.line - 1] >= 0)
        for depth, frame in reversed([*enumerate(reversed(clues.frames), 1)]):
            if frame.path == source.path and (element := frame.element(source.outline)):
                depths[element] = depth
    bodies, names = Documents.of(wanted, texts), Documents.of(wanted, [terms(each.name) for each in elements])
    whole, title = query_of(wanted, issue.text), query_of(wanted, issue.title)

    def by_name(place: int) -> str:
        return "the issue names it" if elements[place].short_name in clues.names else "its name has the issue's words"

    def signal(value: Callable[[Element], float], reason: str = "", telling: float = 2) -> Signal:
        return Signal(np.array([value(each) for each in elements], float), reason, telling)

    def quotes(kind: str) -> Numbers:
        return np.log1p([quoted[kind, place] for place in range(len(elements))])

    return elements, {
        "file": signal(lambda each: math.log(max(files[each.path], 1e-6))),
        "text": Signal(shares(bodies.scores(whole * bodies.rarity)), "its text resembles the issue", 0.5),
        "title": Signal(shares(bodies.scores(title)), "it has the title's words", 0.5),
        "name": Signal(shares(names.scores(whole)), by_name),
        "name_title": Signal(shares(names.scores(title)), by_name),
        "traceback": signal(lambda each: 0.5 + 0.5 / depths[each] if each in depths else 0, "it is in the traceback"),
        "message": Signal(quotes("message"), "it has a message that the issue quotes", 2),
        "code": Signal(quotes("code"), "the issue quotes its code", 2),
        "long": Signal(np.log1p(bodies.lengths) / 5),
        "no_function": signal(lambda each: -float(each.kind not in ("function", "file"))),
    }


def _owners(source: Source) -> list[int]:
    """For each line, the place of its element, or -1. A class does not own its methods; a function owns it all."""
    owners, outline = [-1] * (len(source.raw_lines) + 1), source.outline
    for place, element in enumerate(outline.elements):
        if element.header[0] in outline.skeleton:
            owners[element.start - 1 : element.end] = [place] * len(element.lines)
    return owners
