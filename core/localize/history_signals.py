"""This module computes the file signals that come from the commits before a revision."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from core.localize.bm25 import Bm25, relative_to_best
from core.localize.scoring import Signal, Signals
from core.localize.search import Search
from core.repo.history import PastCommit
from core.repo.index import NumberArray

COMMITS_COUNTED = 1000
"""This many of the newest commits tell which files change often."""
COMMITS_COMPARED = 3000
"""This many of the newest commits tell which files change together with a test."""
MAX_SUBJECT_CHARACTERS = 70


@dataclass(frozen=True)
class _FileChanges:
    """This lists each change of a source file by a commit. Each array has one item for each change."""

    commit: NumberArray
    """This is the commit's index in the history, in which 0 is the newest."""
    file: NumberArray
    share: NumberArray
    """This is 1 divided by the number of source files that the commit changed."""


def history_signals(search: Search, commits: Sequence[PastCommit]) -> Signals:
    """Returns the history's signals, by their names in `weights.json`.

    The source files that a commit changed share its weight. A signal is given as a file's reason once its value
    reaches `telling`.
    """
    changes = _list_changes(search, commits)
    messages = Bm25.from_terms(search.query_terms, [commit.terms for commit in commits])
    likeness = relative_to_best(messages.scores(search.full_query + search.title_query))
    best_commit = _similar_commit_signal(search, commits, changes, likeness)
    # The file's most similar commit is an example of the others, so it serves as their reason too.
    return {
        "commit": best_commit,
        "commits": replace(best_commit, values=_history_scores(search, changes, likeness)),
        "fixes": replace(best_commit, values=_fix_scores(search, commits, changes, likeness)),
        "together": _changed_with_tests_signal(search, commits, changes),
        "often": _change_frequency_signal(search, changes),
    }


def _list_changes(search: Search, commits: Sequence[PastCommit]) -> _FileChanges:
    source_files = {path: file for path, file in search.index_of.items() if search.is_source[file]}
    commit_indexes = []
    files = []
    for index, commit in enumerate(commits):
        for path in commit.paths:
            if path in source_files:
                commit_indexes.append(index)
                files.append(source_files[path])
    commit_of_change = np.array(commit_indexes, np.int64)
    files_per_commit = np.bincount(commit_of_change, minlength=1)
    share = 1 / files_per_commit[commit_of_change]
    return _FileChanges(commit=commit_of_change, file=np.array(files, np.int64), share=share)


def _similar_commit_signal(
    search: Search, commits: Sequence[PastCommit], changes: _FileChanges, likeness: NumberArray
) -> Signal:
    """Scores each file by the one commit of its own whose message resembles the issue most."""
    # The square root keeps a commit of a few files from counting much less than a commit of one.
    change_scores = likeness[changes.commit] * changes.share**0.5
    file_scores = np.zeros(len(search.paths))
    np.maximum.at(file_scores, changes.file, change_scores)

    def name_commit(file: int) -> str:
        best_change = np.where(changes.file == file, change_scores, -1).argmax()
        subject = commits[changes.commit[best_change]].subject
        shown = subject[:MAX_SUBJECT_CHARACTERS].rstrip(". ")
        if len(subject) > MAX_SUBJECT_CHARACTERS:
            shown += "…"
        return f"it was changed in “{shown}”"

    return Signal(relative_to_best(file_scores), name_commit, telling=0.45)


def _history_scores(search: Search, changes: _FileChanges, likeness: NumberArray) -> NumberArray:
    """Scores each file by how much its commits resemble the issue on average, so that a busy file gains nothing."""
    similar = _sum_per_file(search, changes, likeness[changes.commit] ** 2)
    all_changes = _sum_per_file(search, changes, 1)
    # The added 3 keeps a file with a single commit from leading by chance.
    return relative_to_best(similar / (all_changes + 3))


def _fix_scores(
    search: Search, commits: Sequence[PastCommit], changes: _FileChanges, likeness: NumberArray
) -> NumberArray:
    """Scores each file by all its commits that resemble the issue and came with a test, as fixes mostly do."""
    tests = {path for path, file in search.index_of.items() if search.is_test[file]}
    has_test = np.array([not tests.isdisjoint(commit.paths) for commit in commits], bool)
    commit_scores = np.where(has_test, likeness**3, 0)
    values = np.sqrt(_sum_per_file(search, changes, commit_scores[changes.commit]))
    return relative_to_best(values)


def _sum_per_file(search: Search, changes: _FileChanges, amounts: NumberArray | float) -> NumberArray:
    """Adds up an amount for each change, of which the changed file gets its share."""
    return np.bincount(changes.file, weights=amounts * changes.share, minlength=len(search.paths)).astype(float)


def _changed_with_tests_signal(search: Search, commits: Sequence[PastCommit], changes: _FileChanges) -> Signal:
    """Scores the files that changed together with the tests that resemble the issue.

    A test weighs more the more it resembles the issue, and its weight is spread over the commits that changed it.
    """
    test_weights = {path: 1 / rank for rank, path in enumerate(search.similar_tests, 1)}
    test_changes = []
    for index, commit in enumerate(commits[:COMMITS_COMPARED]):
        for path in commit.paths:
            if path in test_weights:
                test_changes.append((index, path))
    commits_per_test = Counter(path for _, path in test_changes)
    commit_weights = np.zeros(len(commits))
    for index, path in test_changes:
        # The added 2 keeps a test with only one commit from giving that commit all its weight.
        commit_weights[index] += test_weights[path] / (commits_per_test[path] + 2)
    values = _sum_per_file(search, changes, commit_weights[changes.commit])
    return Signal(values, "it changes with tests like the issue", telling=2)


def _change_frequency_signal(search: Search, changes: _FileChanges) -> Signal:
    """Scores the files that change often. Even with no weight of its own, this helps to choose the files to read."""
    recent_changes = _sum_per_file(search, changes, changes.commit < COMMITS_COUNTED)
    scaled = np.log1p(recent_changes) / 3  # About 20 changes give a value of 1.
    return Signal(scaled, "it changes often", telling=0.6)
