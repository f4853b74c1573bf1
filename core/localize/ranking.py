"""This module ranks files and elements for an issue without a model, and gives the reasons for each rank."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np

from core.home import Home
from core.issues.issue import Issue
from core.localize.coverage import Coverage
from core.localize.element_signals import element_signals
from core.localize.embeddings import meaning_signal
from core.localize.file_signals import file_signals
from core.localize.scoring import Signals, explain_score, softmax, weighted_total, weights_for
from core.localize.search import Search
from core.records import Record
from core.repo.capture import Origin, Repository, capture
from core.repo.history import PastCommit, read_history
from core.repo.outline import Element
from core.repo.snapshot import Snapshot

FILES_RANKED = 300
FILES_EXPLAINED = 30
FILES_FOR_ELEMENTS = 5
"""Elements are ranked in this many of the best files, or in more if those have too few elements."""


class RankedFile(Record):
    """A RankedFile is a file with its score, and the reasons for that score in words."""

    path: str
    score: float
    """The scores of all files add up to 1."""
    why: str


class RankedElement(Record):
    """A RankedElement is a class, function or variable with its score, and the reasons for that score in words."""

    element: Element
    score: float
    why: str


def locate(
    home: Home, repository: Repository, issue: str, top: int = 10, *, embeddings: bool = False
) -> tuple[list[RankedFile], list[RankedElement]]:
    """Returns the files and the elements to which an issue's text most likely points, best first."""
    return locate_in(home, capture(home, repository), Issue(text=issue), top, embeddings)


def locate_in(
    home: Home, origin: Origin, issue: Issue, top: int, embeddings: bool = False, coverage: Coverage | None = None
) -> tuple[list[RankedFile], list[RankedElement]]:
    """Does what `locate` does, in a snapshot that has already been taken."""
    snapshot = origin.snapshot(home)
    files = rank_files(home, origin, issue, embeddings, coverage, top)
    # Parsing is the slowest step, so only as many files are parsed as it takes to have enough elements.
    parsed_files: list[RankedFile] = []
    element_count = 0
    for file in files:
        if len(parsed_files) >= FILES_FOR_ELEMENTS and element_count >= top:
            break
        parsed_files.append(file)
        element_count += len(snapshot.source(file.path).outline.elements)
    return list(files[:top]), rank_elements(snapshot, issue, parsed_files, top, coverage)


@lru_cache(maxsize=4)
def rank_files(
    home: Home,
    origin: Origin,
    issue: Issue,
    embeddings: bool = False,
    coverage: Coverage | None = None,
    explained: int = FILES_EXPLAINED,
) -> tuple[RankedFile, ...]:
    """Returns the likeliest text files, best first. Only the first `explained` of them come with reasons."""
    search, signals = gather_file_signals(home, origin, issue)
    return _rank_by_signals(search, signals, embeddings, coverage, explained)


def rank_with_history(
    snapshot: Snapshot, commits: Sequence[PastCommit], issue: Issue, embeddings: bool, coverage: Coverage | None
) -> tuple[RankedFile, ...]:
    """Does what `rank_files` does, on a machine that has the snapshot but not the repository and its history."""
    search = Search(snapshot, issue)
    return _rank_by_signals(search, file_signals(search, commits), embeddings, coverage, FILES_EXPLAINED)


def _rank_by_signals(
    search: Search, signals: Signals, embeddings: bool, coverage: Coverage | None, explained: int
) -> tuple[RankedFile, ...]:
    weights = weights_for("files")
    if embeddings:
        signals["meaning"] = meaning_signal(search, signals)
    if coverage:
        signals |= coverage.file_signals(search.paths)
    scores = softmax(weighted_total(signals, weights))
    best_first = [file for file in np.argsort(-scores, stable=True) if search.is_text[file]]
    ranking = []
    for rank, file in enumerate(best_first[: max(FILES_RANKED, explained)]):
        why = explain_score(signals, weights, file) if rank < explained else ""
        ranking.append(RankedFile(path=search.paths[file], score=_round_score(scores[file]), why=why))
    return tuple(ranking)


def gather_file_signals(home: Home, origin: Origin, issue: Issue) -> tuple[Search, Signals]:
    """Searches the snapshot for the issue, and returns that search and the files' signals."""
    with ThreadPoolExecutor(1) as pool:  # git reads the history while this thread searches.
        commits = pool.submit(read_history, home, origin)
        search = Search(origin.snapshot(home), issue)
        return search, file_signals(search, commits.result())


def rank_elements(
    snapshot: Snapshot, issue: Issue, files: Sequence[RankedFile], top: int, coverage: Coverage | None = None
) -> list[RankedElement]:
    """Returns the `top` likeliest elements of the files, best first."""
    if not files:
        return []
    elements, signals = element_signals(snapshot, issue, {file.path: file.score for file in files})
    if coverage:
        signals |= coverage.element_signals(elements)
    weights = weights_for("elements")
    scores = softmax(weighted_total(signals, weights))
    ranking = []
    for index in np.argsort(-scores, stable=True)[:top]:
        why = explain_score(signals, weights, index)
        ranking.append(RankedElement(element=elements[index], score=_round_score(scores[index]), why=why))
    return ranking


def _round_score(score: float) -> float:
    """Rounds a score to four significant digits."""
    return float(f"{score:.4g}")
