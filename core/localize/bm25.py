"""BM25 from the hits of one issue's terms. No other term is ever counted, which is what makes it quick."""

from collections.abc import Sequence

import numpy as np

from core.repo.index import Numbers, Wanted
from core.repo.words import terms

SATURATION, LENGTH_MATTERS = 1.2, 0.75
_SAY_NOTHING = """
    about also am an and any are as at be because been but by can could did do does doesn don for from had has
    have here how if in into is isn it its just like may me might my no not of on or our please should so some
    than thanks that the their them then there these they think this those to too us very was we were what when
    where which while who why will with would you your
"""


class Documents:
    def __init__(self, wanted: Wanted, hits: Numbers, lengths: Numbers, usual: Numbers | None = None) -> None:
        """`hits` has a row each of documents, terms and counts. The `usual` documents tell which terms are rare."""
        self.hits, self.lengths = hits, lengths
        document, term, count = hits
        usual = np.ones(len(lengths), bool) if usual is None else usual
        total, spread = int(usual.sum()), np.bincount(term[usual[document]], minlength=len(wanted.terms))
        self.rarity = np.log(1 + (total - spread + 0.5) / (spread + 0.5))
        average = max(1, lengths[usual].sum() / max(1, total))
        damping = SATURATION * (1 - LENGTH_MATTERS + LENGTH_MATTERS * lengths / average)
        self._weights = self.rarity[term] * count / (count + damping[document])

    @classmethod
    def of(cls, wanted: Wanted, packed: Sequence[bytes]) -> "Documents":
        """From each document's terms."""
        lengths = np.array([len(each) // 4 for each in packed], np.int64)
        rows, which = wanted.find(np.frombuffer(b"".join(packed), "<u4"))
        document = np.searchsorted(np.cumsum(lengths), rows, side="right")
        return cls(wanted, summed(np.stack([document, which, np.ones_like(which)])), lengths)

    def scores(self, query: Numbers) -> Numbers:
        return np.bincount(self.hits[0], self._weights * query[self.hits[1]], len(self.lengths)).astype(float)


def query_of(wanted: Wanted, text: str) -> Numbers:
    """A weight for each wanted term."""
    counts = np.bincount(wanted.find(np.frombuffer(terms(text), "<u4"))[1], minlength=len(wanted.terms))
    counts[wanted.find(np.frombuffer(terms(_SAY_NOTHING), "<u4"))[1]] = 0
    return np.where(counts, 1 + np.log(np.maximum(counts, 1)), 0)


def summed(hits: Numbers) -> Numbers:
    """With one column for each pair of document and term."""
    keys, places = np.unique(hits[0].astype(np.int64) << 32 | hits[1], return_inverse=True)
    return np.stack([keys >> 32, keys & (2**32 - 1), np.bincount(places, hits[2], len(keys)).astype(np.int64)])


def shares(scores: Numbers, among: Numbers | None = None) -> Numbers:
    """As a share of the best score among some of them."""
    best = (scores if among is None else scores[among]).max(initial=0)
    return np.minimum(1, scores / (best or 1))
