"""This module looks one issue up in one snapshot's index. The file signals are computed from the result."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from core.issues.issue import Issue
from core.localize.bm25 import Bm25, merge_hits, query_weights, relative_to_best
from core.localize.clues import Clues, find_clues
from core.repo.index import NumberArray, QueryTerms, search_index, term_array
from core.repo.languages import is_plain_text
from core.repo.paths import is_data, is_vendored
from core.repo.snapshot import Snapshot
from core.repo.suite_files import belongs_to_tests
from core.repo.words import packed_terms

MAX_SEARCHED = 30_000
"""Of a very long issue, only this many characters from its start, and as many from its end, are searched for."""
PATH_WEIGHT = 3
"""A word in a file's path counts as this many occurrences in its text."""
SIMILAR_TESTS = 5
OPENING_WORDS = 60
"""This many words from the start of the prose mostly say what is wrong. Details and versions come later."""
_FILE_SUFFIX = re.compile(r"\.\w+$")


class Search:
    """A Search holds the matches of one issue in one snapshot.

    An array of values for files, such as `is_test`, has one item for each of `paths`, in the same order.
    """

    def __init__(self, snapshot: Snapshot, issue: Issue) -> None:
        if len(issue.text) > 2 * MAX_SEARCHED:
            issue = Issue(text=f"{issue.text[:MAX_SEARCHED]}\n{issue.text[-MAX_SEARCHED:]}")
        self.snapshot = snapshot
        self.issue = issue
        self.clues = find_clues(issue, snapshot.files)
        self.paths = _paths_to_search(snapshot, self.clues)
        self.index_of = {path: index for index, path in enumerate(self.paths)}

        self.query_terms = QueryTerms(term_array(issue.text))
        self.issue_query = query_weights(self.query_terms, issue.text)
        self.title_query = query_weights(self.query_terms, issue.title)
        self.prose_query = query_weights(self.query_terms, self.clues.prose)
        self.opening_query = query_weights(self.query_terms, " ".join(self.clues.prose.split()[:OPENING_WORDS]))
        self.full_query = self.issue_query + self.prose_query + 2 * self.title_query
        """This is the whole issue, with more weight on its prose, and most on its title."""
        self.passages, self._passage_hits = search_index(snapshot, self.paths, self.query_terms)

        self.is_text = np.bincount(self.passages.file, minlength=len(self.paths)) > 0
        self.is_test = np.array([belongs_to_tests(snapshot, path) for path in self.paths])
        self.is_source = _mark_source_files(self.paths, self.is_test)

    @cached_property
    def by_passage(self) -> Bm25:
        """Returns the collection in which each passage is a document."""
        in_source_file = self.is_source[self.passages.file]
        return Bm25(self.query_terms, self._passage_hits, self.passages.length, reference=in_source_file)

    @cached_property
    def by_path(self) -> Bm25:
        """Returns the collection in which each file's path, without its suffix, is a document."""
        return Bm25.from_terms(self.query_terms, [packed_terms(_FILE_SUFFIX.sub("", path)) for path in self.paths])

    @cached_property
    def by_file(self) -> Bm25:
        """Returns the collection in which each file's text, together with its path, is a document."""
        text_hits = self._passage_hits._replace(document=self.passages.file[self._passage_hits.document])
        path_hits = self.by_path.hits._replace(frequency=self.by_path.hits.frequency * PATH_WEIGHT)
        lengths = np.bincount(self.passages.file, weights=self.passages.length, minlength=len(self.paths))
        return Bm25(self.query_terms, merge_hits(text_hits, path_hits), lengths, reference=self.is_source)

    @cached_property
    def rare_words_query(self) -> NumberArray:
        """Returns the whole issue as a query, with extra weight on the words that few files have."""
        return np.asarray(self.issue_query * self.by_file.rarity)

    @cached_property
    def similar_tests(self) -> list[str]:
        """Returns the test files that resemble the issue most, best first."""
        query = self.issue_query + self.title_query
        as_whole_file = relative_to_best(self.by_file.scores(query), self.is_test)
        by_best_passage = relative_to_best(self.max_per_file(self.by_passage.scores(query)), self.is_test)
        return self.top_paths(as_whole_file + by_best_passage, self.is_test, SIMILAR_TESTS)

    def rarity_of(self, name: str) -> float:
        """Returns how rare one of the issue's names is among the source files, from 0 to 1."""
        whole_name = term_array(name)[:1]  # The other terms are the name's parts.
        rarity = self.by_file.rarity[self.query_terms.indexes_in(whole_name)].sum()
        highest_rarity = np.log(2 * self.is_source.sum() + 2)
        return float(rarity / highest_rarity)

    def max_per_file(self, passage_scores: NumberArray) -> NumberArray:
        """Returns the score of each file's best passage."""
        best = np.zeros(len(self.paths))
        np.maximum.at(best, self.passages.file, passage_scores)
        return best

    def sum_per_file(self, amounts: Iterable[tuple[str, float]]) -> NumberArray:
        """Adds up pairs of path and amount into a value for each file. Paths that were not searched are ignored."""
        values = np.zeros(len(self.paths))
        for path, amount in amounts:
            if path in self.index_of:
                values[self.index_of[path]] += amount
        return values

    def top_paths(self, scores: NumberArray, among: NumberArray, limit: int) -> list[str]:
        """Returns the best of the files that `among` marks, best first. A file needs a score above 0."""
        candidates = np.flatnonzero(among & (scores > 0))
        best_first = candidates[np.argsort(-scores[candidates], stable=True)]
        return [self.paths[file] for file in best_first[:limit]]


def _paths_to_search(snapshot: Snapshot, clues: Clues) -> list[str]:
    """Leaves out data and vendored code, unless the issue points at it or the repository has nothing else."""
    pointed_at = {*clues.files, *(frame.path for frame in clues.frames)}
    paths = list(dict.fromkeys([*_first_party_paths(snapshot), *sorted(pointed_at)]))
    return paths or list(snapshot.files)


@lru_cache(maxsize=2)
def _first_party_paths(snapshot: Snapshot) -> list[str]:
    return [path for path in snapshot.files if not is_data(path) and not is_vendored(path)]


def _mark_source_files(paths: list[str], tests: NumberArray) -> NumberArray:
    """Marks the code outside the tests. If there is none, it marks the other files, or failing that the tests."""
    source_code: NumberArray = ~np.array([is_plain_text(path) for path in paths]) & ~tests
    if source_code.any():
        return source_code
    if tests.all():
        return tests
    return ~tests
