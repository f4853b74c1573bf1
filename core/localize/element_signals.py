"""This module computes the signals by which the classes, functions and variables of the likely files are ranked."""

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from core.issues.issue import Issue
from core.localize.bm25 import Bm25, query_weights, relative_to_best
from core.localize.clues import Clues, find_clues
from core.localize.quotes import find_quotes
from core.localize.scoring import Signal, Signals, penalty
from core.repo.index import QueryTerms, term_array
from core.repo.outline import Element
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.repo.words import packed_terms

FIXED_ELEMENT_WEIGHTS = {"no_function": 2.0}
"""This weight is set by hand: the data marks only functions, so fitting would rule classes and variables out."""
MIN_FILE_SCORE = 1e-6


@dataclass
class _ElementEvidence:
    """This holds what one element's own lines have in common with the issue."""

    element: Element
    lines: list[bytes] = field(default_factory=list)
    quote_matches: Counter[str] = field(default_factory=Counter)
    """This counts the issue's texts that the lines match, for each kind of quote."""
    traceback_score: float = 0


def element_signals(snapshot: Snapshot, issue: Issue, files: Mapping[str, float]) -> tuple[list[Element], Signals]:
    """Returns the elements of the files, and their signals. `files` maps each path to its score in the file ranking."""
    clues = find_clues(issue, snapshot.files)
    evidence = []
    for path in files:
        evidence += _collect_evidence(snapshot.source(path), clues)
    elements = [item.element for item in evidence]

    query_terms = QueryTerms(term_array(issue.text))
    issue_query = query_weights(query_terms, issue.text)
    title_query = query_weights(query_terms, issue.title)
    bodies = Bm25.from_terms(query_terms, [packed_terms(b"".join(item.lines)) for item in evidence])
    names = Bm25.from_terms(query_terms, [packed_terms(element.name) for element in elements])

    file_scores = np.array([math.log(max(files[element.path], MIN_FILE_SCORE)) for element in elements], float)
    like_issue = relative_to_best(bodies.scores(issue_query * bodies.rarity))
    like_title = relative_to_best(bodies.scores(title_query))
    in_traceback = np.array([item.traceback_score for item in evidence], float)
    quoted_messages = np.log1p([item.quote_matches["message"] for item in evidence])
    quoted_code = np.log1p([item.quote_matches["code"] for item in evidence])
    is_class_or_variable = np.array([element.kind in ("class", "variable") for element in elements], bool)

    def describe_name(index: int) -> str:
        return "the issue names it" if elements[index].short_name in clues.names else "its name has the issue's words"

    return elements, {
        "file": Signal(file_scores),
        "text": Signal(like_issue, "its text resembles the issue", telling=0.5),
        "title": Signal(like_title, "it has the title's words", telling=0.5),
        "name": Signal(relative_to_best(names.scores(issue_query)), describe_name),
        "name_title": Signal(relative_to_best(names.scores(title_query)), describe_name),
        "traceback": Signal(in_traceback, "it is in the traceback", telling=2),
        "message": Signal(quoted_messages, "it has a message that the issue quotes", telling=2),
        "code": Signal(quoted_code, "the issue quotes its code", telling=2),
        "long": Signal(np.log1p(bodies.lengths) / 5),
        "no_function": penalty(is_class_or_variable),
    }


def _collect_evidence(source: Source, clues: Clues) -> list[_ElementEvidence]:
    """Returns the evidence for each element of one file."""
    traceback_scores = _traceback_scores(source, clues)
    evidence = [
        _ElementEvidence(element, traceback_score=traceback_scores.get(element, 0))
        for element in source.outline.elements
    ]
    owners = _line_owners(source)
    for line, owner in zip(source.raw_lines, owners, strict=False):
        if owner is not None:
            evidence[owner].lines.append(line)
    for quote in find_quotes(source, clues):
        owner = owners[quote.line - 1]
        if owner is not None:
            evidence[owner].quote_matches[quote.kind] += len(quote.matches)
    return evidence


def _traceback_scores(source: Source, clues: Clues) -> dict[Element, float]:
    """Scores the file's elements that are in the traceback: 1 for the innermost frame, and towards 0.5 further out."""
    scores: dict[Element, float] = {}
    for depth, frame in enumerate(reversed(clues.frames), 1):
        if frame.path == source.path and (element := frame.element(source.outline)):
            scores.setdefault(element, 0.5 + 0.5 / depth)
    return scores


def _line_owners(source: Source) -> list[int | None]:
    """Returns, for each line, the index of the element that owns it, or None.

    A class does not own the lines of its methods. A function owns all its lines, even those of its local definitions.
    """
    outline = source.outline
    owners: list[int | None] = [None] * (len(source.raw_lines) + 1)
    for index, element in enumerate(outline.elements):
        is_local = element.header[0] not in outline.skeleton
        if not is_local:
            owners[element.start - 1 : element.end] = [index] * len(element.lines)
    return owners
