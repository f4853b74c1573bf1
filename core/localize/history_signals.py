"""What the commits before a revision say for a file."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from core.localize.bm25 import Documents, shares
from core.localize.scoring import Signal, Signals
from core.localize.search import Search
from core.repo.history import Commit

RECENT, YOUNG = 1000, 3000
"""So many of the newest commits tell what changes often, and can be the one that resembles the issue."""
SUBJECT_TERMS = 12
FOCUSED = 10
"""The message of a commit with no more files than this describes each of them."""


def history_signals(search: Search, commits: Sequence[Commit]) -> Signals:
    """A commit's weight is shared between the source files that it changed."""
    sources = {path: place for path, place in search.place.items() if search.is_source[place]}
    pairs = [(age, sources[path]) for age, each in enumerate(commits) for path in each.paths if path in sources]
    commit, file = np.array(pairs, np.int64).reshape(-1, 2).T
    share, files = 1 / np.bincount(commit, minlength=1)[commit], len(search.paths)

    messages = Documents.of(search.wanted, [each.terms for each in commits[:YOUNG]])
    likeness = shares(messages.scores(search.whole)) + shares(messages.scores(search.title))
    likeness = np.append(likeness, 0)[commit.clip(max=YOUNG)] * share**0.5
    likest = np.zeros(files)
    np.maximum.at(likest, file, likeness)

    def likest_commit(place: int) -> str:
        subject = commits[commit[np.where(file == place, likeness, -1).argmax()]].subject
        return f"it was changed in “{subject[:70].rstrip('. ')}{'…' * (len(subject) > 70)}”"

    described: list[list[bytes]] = [[] for _ in range(files)]
    for age, place in pairs:
        described[place] += [commits[age].terms[: 4 * SUBJECT_TERMS]] if len(commits[age].paths) <= FOCUSED else []
    subjects = Documents.of(search.wanted, list(map(b"".join, described)))

    pull = {path: 1 / rank for rank, path in enumerate(search.like_tests, 1)}
    tested = [(age, path) for age, each in enumerate(commits[:YOUNG]) for path in each.paths if path in pull]
    changes, with_tests = Counter(path for _, path in tested), np.zeros(len(commits))
    for age, path in tested:
        with_tests[age] += pull[path] / (changes[path] + 2)
    return {
        "commit": Signal(shares(likest), likest_commit, 0.45),
        "commits": Signal(shares(subjects.scores(search.title)), "its commits have the title's words", 0.4),
        "together": Signal(
            np.bincount(file, with_tests[commit] * share, files), "it changes with tests like the issue", 2
        ),
        "often": Signal(np.log1p(np.bincount(file, (commit < RECENT) * share, files)) / 3, "it changes often", 0.6),
    }
