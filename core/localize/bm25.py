"""This module scores documents against a query by BM25. It counts only the query's terms, which makes it fast."""

from collections.abc import Sequence

import numpy as np

from core.repo.index import UINT32, Hits, NumberArray, QueryTerms, join_keys, split_keys, term_array
from core.repo.words import TERM_BYTES

SATURATION = 1.2
"""This is BM25's k1. The higher it is, the more the repeats of a term count."""
LENGTH_NORMALISATION = 0.75
"""This is BM25's b. The higher it is, the less a term counts in a long document."""
_STOP_WORDS = """
    about also am an and any are as at be because been but by can could did do does doesn don for from had has
    have here how if in into is isn it its just like may me might my no not of on or our please should so some
    than thanks that the their them then there these they think this those to too us very was we were what when
    where which while who why will with would you your
"""


class Bm25:
    """A Bm25 scores one collection of documents, such as files or commit messages, against queries."""

    def __init__(
        self, query_terms: QueryTerms, hits: Hits, lengths: NumberArray, reference: NumberArray | None = None
    ) -> None:
        """`reference` marks the documents that set the terms' rarity and the average length. By default all do."""
        self.hits = hits
        self.lengths = lengths
        if reference is None:
            reference = np.ones(len(lengths), bool)
        document_count = int(reference.sum())
        documents_with_term = np.bincount(hits.term[reference[hits.document]], minlength=len(query_terms))
        self.rarity = np.log(1 + (document_count - documents_with_term + 0.5) / (documents_with_term + 0.5))
        """This is the inverse document frequency of each query term."""
        average_length = max(1, lengths[reference].sum() / max(1, document_count))
        damping = SATURATION * (1 - LENGTH_NORMALISATION + LENGTH_NORMALISATION * lengths / average_length)
        self._hit_weights = self.rarity[hits.term] * hits.frequency / (hits.frequency + damping[hits.document])

    @classmethod
    def from_terms(cls, query_terms: QueryTerms, documents: Sequence[bytes]) -> "Bm25":
        """Builds the collection from each document's packed terms."""
        lengths = np.array([len(document) // TERM_BYTES for document in documents], np.int64)
        positions, terms = query_terms.find(np.frombuffer(b"".join(documents), UINT32))
        hit_documents = np.searchsorted(np.cumsum(lengths), positions, side="right")
        occurrences = Hits(hit_documents, terms, np.ones_like(terms))
        return cls(query_terms, merge_hits(occurrences), lengths)

    def scores(self, query: NumberArray) -> NumberArray:
        """Returns each document's score. The query is a weight for each query term, as `query_weights` gives it."""
        hit_scores = self._hit_weights * query[self.hits.term]
        return np.bincount(self.hits.document, weights=hit_scores, minlength=len(self.lengths)).astype(float)


def query_weights(query_terms: QueryTerms, text: str) -> NumberArray:
    """Returns a weight for each query term: 1 + log(its count in the text), or 0 if it is absent or a stop word."""
    counts = np.bincount(query_terms.indexes_in(term_array(text)), minlength=len(query_terms))
    counts[query_terms.indexes_in(term_array(_STOP_WORDS))] = 0
    return np.where(counts > 0, 1 + np.log(np.maximum(counts, 1)), 0)


def is_stop_word(terms: NumberArray) -> NumberArray:
    return np.isin(terms, term_array(_STOP_WORDS))


def merge_hits(*hit_lists: Hits) -> Hits:
    """Returns one hit for each pair of document and term, with the sum of that pair's frequencies."""
    keys = np.concatenate([join_keys(hits.document, hits.term) for hits in hit_lists])
    frequencies = np.concatenate([hits.frequency for hits in hit_lists])
    distinct_keys, key_indexes = np.unique(keys, return_inverse=True)
    sums = np.bincount(key_indexes, weights=frequencies, minlength=len(distinct_keys))
    documents, terms = split_keys(distinct_keys)
    return Hits(documents, terms, sums.astype(np.int64))


def relative_to_best(scores: NumberArray, among: NumberArray | None = None) -> NumberArray:
    """Divides the scores by the best one, or by the best of those that `among` marks. No result is above 1."""
    considered = scores if among is None else scores[among]
    best = considered.max(initial=0)
    return np.minimum(1, scores / (best or 1))
