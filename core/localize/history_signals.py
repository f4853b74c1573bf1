"""This module computes the file signals that come from the commits before a revision."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from core.localize.bm25 import Bm25, relative_to_best
from core.localize.scoring import Signal, Signals
from core.localize.search import Search
from core.repo.history import PastCommit
from core.repo.index import NumberArray
from core.repo.words import TERM_BYTES

COMMITS_COUNTED = 1000
"""This many of the newest commits tell which files change often."""
COMMITS_COMPARED = 3000
"""This many of the newest commits are compared with the issue, by their messages and by their tests."""
SUBJECT_TERMS = 12
"""This many terms from the start of a message stand for its subject."""
MAX_FILES_DESCRIBED = 10
"""A commit's subject describes each of its files only if it has no more files than this."""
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
    return {
        "commit": _similar_commit_signal(search, commits, changes),
        "commits": _subjects_signal(search, commits, changes),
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


def _similar_commit_signal(search: Search, commits: Sequence[PastCommit], changes: _FileChanges) -> Signal:
    """Scores each file by the one commit of its own whose message resembles the issue most."""
    compared = commits[:COMMITS_COMPARED]
    messages = Bm25.from_terms(search.query_terms, [commit.terms for commit in compared])
    like_issue = relative_to_best(messages.scores(search.issue_query))
    like_title = relative_to_best(messages.scores(search.title_query))
    commit_scores = np.zeros(len(commits))
    commit_scores[: len(compared)] = like_issue + like_title
    # The square root keeps a commit of a few files from counting much less than a commit of one.
    change_scores = commit_scores[changes.commit] * changes.share**0.5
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


def _subjects_signal(search: Search, commits: Sequence[PastCommit], changes: _FileChanges) -> Signal:
    """Scores each file by how much the subjects of all its commits, taken as one text, resemble the issue's title."""
    subjects_by_file: list[list[bytes]] = [[] for _ in search.paths]
    for index, file in zip(changes.commit.tolist(), changes.file.tolist(), strict=True):
        commit = commits[index]
        if len(commit.paths) <= MAX_FILES_DESCRIBED:
            subject_terms = commit.terms[: SUBJECT_TERMS * TERM_BYTES]  # The terms are packed, TERM_BYTES for each.
            subjects_by_file[file].append(subject_terms)
    documents = [b"".join(subjects) for subjects in subjects_by_file]
    scores = Bm25.from_terms(search.query_terms, documents).scores(search.title_query)
    return Signal(relative_to_best(scores), "its commits have the title's words", telling=0.4)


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
    change_weights = commit_weights[changes.commit] * changes.share
    values = np.bincount(changes.file, weights=change_weights, minlength=len(search.paths))
    return Signal(values, "it changes with tests like the issue", telling=2)


def _change_frequency_signal(search: Search, changes: _FileChanges) -> Signal:
    recent_shares = np.where(changes.commit < COMMITS_COUNTED, changes.share, 0)
    recent_changes = np.bincount(changes.file, weights=recent_shares, minlength=len(search.paths))
    scaled = np.log1p(recent_changes) / 3  # About 20 changes give a value of 1.
    return Signal(scaled, "it changes often", telling=0.6)
