"""One issue looked up in one snapshot's index: what the signals are made from."""

import re
from collections.abc import Iterable
from functools import cached_property, lru_cache

import numpy as np

from core.issues import Issue
from core.localize.bm25 import Documents, query_of, shares, summed
from core.localize.clues import find_clues
from core.repo.index import Numbers, Wanted, search
from core.repo.languages import is_code
from core.repo.paths import is_data, is_test, is_vendored
from core.repo.snapshot import Snapshot
from core.repo.words import terms

MAX_SEARCHED = 30_000
"""Of a longer issue, so many characters from its start and as many from its end count."""
PATH_WEIGHT = 3
LIKE_TESTS = 5


class Search:
    def __init__(self, snapshot: Snapshot, issue: Issue) -> None:
        if len(issue.text) > 2 * MAX_SEARCHED:
            issue = Issue(text=f"{issue.text[:MAX_SEARCHED]}\n{issue.text[-MAX_SEARCHED:]}")
        self.snapshot, self.issue, self.clues = snapshot, issue, find_clues(issue, snapshot.files)
        # Somebody else's code is not read, unless the issue points into it.
        pointed_at = {*self.clues.files, *(frame.path for frame in self.clues.frames)}
        self.paths = list(dict.fromkeys([*_worth_reading(snapshot), *sorted(pointed_at)])) or list(snapshot.files)
        self.place = {path: place for place, path in enumerate(self.paths)}
        self.wanted = Wanted(terms(issue.text))
        self.whole, self.title, self.prose = (
            query_of(self.wanted, text) for text in (issue.text, issue.title, self.clues.prose)
        )
        self.passages, self._hits = search(snapshot, self.paths, self.wanted)
        self.is_text = np.bincount(self.passages.file, minlength=len(self.paths)) > 0
        self.is_test = np.array([is_test(path) for path in self.paths])
        source = np.array([is_code(path) for path in self.paths]) & ~self.is_test
        self.is_source = source if source.any() else ~self.is_test if not self.is_test.all() else self.is_test

    @cached_property
    def by_passage(self) -> Documents:
        return Documents(self.wanted, self._hits, self.passages.length, self.is_source[self.passages.file])

    @cached_property
    def by_path(self) -> Documents:
        return Documents.of(self.wanted, [terms(re.sub(r"\.\w+$", "", path)) for path in self.paths])

    @cached_property
    def by_file(self) -> Documents:
        in_text = np.stack([self.passages.file[self._hits[0]], *self._hits[1:]])
        in_path = self.by_path.hits * [[1], [1], [PATH_WEIGHT]]
        lengths = np.bincount(self.passages.file, self.passages.length, len(self.paths))
        return Documents(self.wanted, summed(np.hstack([in_text, in_path])), lengths, self.is_source)

    @cached_property
    def rare(self) -> Numbers:
        """The whole issue as a query, with more weight still on the words that few files have."""
        return np.asarray(self.whole * self.by_file.rarity)

    @cached_property
    def like_tests(self) -> list[str]:
        """The test files that resemble the issue most."""
        query = self.whole + self.title
        ways = self.by_file.scores(query), self.best_per_file(self.by_passage.scores(query))
        return self.leaders(shares(ways[0], self.is_test) + shares(ways[1], self.is_test), self.is_test, LIKE_TESTS)

    def rarity_of(self, name: str) -> float:
        """Of a name in the issue, from 0 to 1."""
        which = self.wanted.find(np.frombuffer(terms(name)[:4], "<u4"))[1]
        return float(self.by_file.rarity[which].sum() / np.log(2 * self.is_source.sum() + 2))

    def best_per_file(self, of_passages: Numbers) -> Numbers:
        best = np.zeros(len(self.paths))
        np.maximum.at(best, self.passages.file, of_passages)
        return best

    def per_file(self, amounts: Iterable[tuple[str, float]]) -> Numbers:
        values = np.zeros(len(self.paths))
        for path, amount in amounts:
            if path in self.place:
                values[self.place[path]] += amount
        return values

    def leaders(self, scores: Numbers, among: Numbers, most: int) -> list[str]:
        places = np.flatnonzero(among & (scores > 0))
        return [self.paths[place] for place in places[np.argsort(-scores[places], stable=True)[:most]]]


@lru_cache(maxsize=2)
def _worth_reading(snapshot: Snapshot) -> list[str]:
    return [path for path in snapshot.files if not is_data(path) and not is_vendored(path)]
