"""Ranking files and elements for an issue without a model, each with the reasons for its place."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache

import numpy as np

from core.home import Home
from core.issues import Issue
from core.localize.coverage import Coverage
from core.localize.element_signals import element_signals
from core.localize.embeddings import meaning_signal
from core.localize.file_signals import file_signals
from core.localize.scoring import Signals, chances, total, weights_for, why
from core.localize.search import Search
from core.records import Record
from core.repo.capture import Origin, Repository, capture
from core.repo.history import Commit, history
from core.repo.outline import Element
from core.repo.snapshot import Snapshot

FILES_RANKED = 300
FILES_EXPLAINED = 30
FILES_FOR_ELEMENTS = 5


class RankedFile(Record):
    path: str
    score: float
    """Its share of the scores of all files."""
    why: str


class RankedElement(Record):
    element: Element
    score: float
    why: str


def locate(
    home: Home, repository: Repository, issue: str, top: int = 10, *, embeddings: bool = False
) -> tuple[list[RankedFile], list[RankedElement]]:
    """The files and the elements to which an issue's text most likely points, best first."""
    return locate_in(home, capture(home, repository), Issue(text=issue), top, embeddings)


def locate_in(
    home: Home, origin: Origin, issue: Issue, top: int, embeddings: bool = False, coverage: Coverage | None = None
) -> tuple[list[RankedFile], list[RankedElement]]:
    snapshot, files = origin.snapshot(home), rank_files(home, origin, issue, embeddings, coverage, top)
    # Parsing is the dearest step, so only as many files are parsed as it takes to have enough elements.
    parsed, found = 0, 0
    while parsed < len(files) and (parsed < FILES_FOR_ELEMENTS or found < top):
        parsed, found = parsed + 1, found + len(snapshot.source(files[parsed].path).outline.elements)
    return list(files[:top]), rank_elements(snapshot, issue, files[:parsed], top, coverage)


@lru_cache(maxsize=4)
def rank_files(
    home: Home,
    origin: Origin,
    issue: Issue,
    embeddings: bool = False,
    coverage: Coverage | None = None,
    explained: int = FILES_EXPLAINED,
) -> tuple[RankedFile, ...]:
    """The likeliest text files, best first. The first so many say why."""
    return _ranked(*gather(home, origin, issue), embeddings, coverage, explained)


def rank_with_history(
    snapshot: Snapshot, commits: Sequence[Commit], issue: Issue, embeddings: bool, coverage: Coverage | None
) -> tuple[RankedFile, ...]:
    """`rank_files` for a machine that does not have the repository."""
    search = Search(snapshot, issue)
    return _ranked(search, file_signals(search, commits), embeddings, coverage, FILES_EXPLAINED)


def _ranked(
    search: Search, signals: Signals, embeddings: bool, coverage: Coverage | None, explained: int
) -> tuple[RankedFile, ...]:
    weights = weights_for("files_with_embeddings" if embeddings else "files")
    if embeddings:
        signals["meaning"] = meaning_signal(search, signals)
    if coverage:
        signals |= coverage.file_signals(search.paths)
    scores = chances(total(signals, weights))
    order = [place for place in np.argsort(-scores, stable=True) if search.is_text[place]]
    return tuple(
        RankedFile(
            path=search.paths[place],
            score=float(f"{scores[place]:.4g}"),
            why=why(signals, weights, place) if rank < explained else "",
        )
        for rank, place in enumerate(order[: max(FILES_RANKED, explained)])
    )


def gather(home: Home, origin: Origin, issue: Issue) -> tuple[Search, Signals]:
    with ThreadPoolExecutor(1) as pool:  # Git reads the history meanwhile.
        commits = pool.submit(history, home, origin)
        search = Search(origin.snapshot(home), issue)
        return search, file_signals(search, commits.result())


def rank_elements(
    snapshot: Snapshot, issue: Issue, files: Sequence[RankedFile], top: int, coverage: Coverage | None = None
) -> list[RankedElement]:
    if not files:
        return []
    elements, signals = element_signals(snapshot, issue, {file.path: file.score for file in files})
    signals |= coverage.element_signals(elements) if coverage else {}
    weights = weights_for("elements")
    scores = chances(total(signals, weights))
    return [
        RankedElement(element=elements[place], score=float(f"{scores[place]:.4g}"), why=why(signals, weights, place))
        for place in np.argsort(-scores, stable=True)[:top]
    ]
