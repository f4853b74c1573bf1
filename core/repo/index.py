"""The index holds how often each term occurs in each passage. A passage runs from one definition to the next.

Each file has its own index, which is cached as an array of 32-bit numbers in three parts:

1. The number of passages.
2. A row for each passage: its first line, the term of its name, its length, and its number of distinct terms.
3. The postings, passage by passage: a row of term and count for each distinct term.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from core.repo.facts import FILES_PER_BATCH, analyse_files
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.repo.words import TERM_BYTES, packed_terms, term_of

MAX_INDEXED_BYTES = 500_000
MAX_ORDERED_BYTES = 300_000
NAME_WEIGHT = 2
"""The words of a definition's name count this many extra times in its passage."""
UINT32 = "<u4"
_PASSAGE_COLUMNS = 4
_FILTER_SIZE = 2**20

NumberArray = NDArray[Any]


def term_array(text: str) -> NumberArray:
    """Returns the terms of the text's words, in order."""
    return np.frombuffer(packed_terms(text), UINT32)


class QueryTerms:
    """QueryTerms holds the distinct terms of a query, and finds them quickly among millions of others."""

    def __init__(self, terms: NumberArray) -> None:
        self.terms = np.array(sorted(set(terms.tolist())), UINT32)
        # This table of the terms' low bits rules out most other terms with one look-up each.
        self._filter = np.zeros(_FILTER_SIZE, bool)
        self._filter[self.terms % _FILTER_SIZE] = True

    def __len__(self) -> int:
        return len(self.terms)

    def find(self, terms: NumberArray) -> tuple[NumberArray, NumberArray]:
        """Returns the positions in `terms` that hold a query term, and for each that term's index in `self.terms`."""
        positions = np.flatnonzero(self._filter.take(terms & (_FILTER_SIZE - 1)))
        candidates = terms[positions]
        # A candidate above the largest query term would get an index past the end, so that index wraps around.
        indexes = np.searchsorted(self.terms, candidates) % max(1, len(self.terms))
        is_match = self.terms[indexes] == candidates
        return positions[is_match], indexes[is_match]

    def indexes_in(self, terms: NumberArray) -> NumberArray:
        """Returns the index in `self.terms` of each query term that occurs in `terms`, once for each occurrence."""
        _, indexes = self.find(terms)
        return indexes


@dataclass(frozen=True)
class Passages:
    """Passages describes all passages of the searched files. Each array has one item for each passage."""

    file: NumberArray
    """This is the index of the passage's file among the searched paths."""
    line: NumberArray
    """This is the passage's first line."""
    name: NumberArray
    """This is the term of the name that the passage defines, exactly as it is spelled."""
    length: NumberArray
    """This is the number of terms in the passage."""


class Hits(NamedTuple):
    """Hits says how often each query term occurs in each document. Each array has one item for each hit."""

    document: NumberArray
    """This is the document's index. In the index's own hits, the documents are the passages."""
    term: NumberArray
    """This is the term's index among the query's terms."""
    frequency: NumberArray


class _FileIndex(NamedTuple):
    """This is one file's index, split into its parts. The two arrays are flat."""

    file: int
    passage_count: int
    passages: NumberArray
    postings: NumberArray


def search_index(snapshot: Snapshot, paths: Sequence[str], query_terms: QueryTerms) -> tuple[Passages, Hits]:
    """Returns all passages of the files, and the hits of the query's terms in them.

    It reads the files' indexes in batches, so the whole index is never in memory.
    """
    # Each list starts with an empty array, so that it can be concatenated even if no file has text.
    passage_tables = [np.zeros((0, 4), np.int64)]
    hit_tables = [np.zeros((3, 0), np.int32)]
    passages_before = 0
    file_indexes = _read_file_indexes(snapshot, paths)
    while batch := list(islice(file_indexes, FILES_PER_BATCH)):
        passages = np.concatenate([index.passages for index in batch]).reshape(-1, _PASSAGE_COLUMNS)
        postings = np.concatenate([index.postings for index in batch]).reshape(-1, 2)
        lines, names, lengths, distinct_terms = passages.T
        terms, counts = postings.T

        hit_rows, hit_terms = query_terms.find(terms)
        passage_ends = np.cumsum(distinct_terms, dtype=np.int64)
        hit_passages = passages_before + np.searchsorted(passage_ends, hit_rows, side="right")
        hit_tables.append(np.stack([hit_passages, hit_terms, counts[hit_rows]]).astype(np.int32))

        files = np.repeat([index.file for index in batch], [index.passage_count for index in batch])
        passage_tables.append(np.column_stack([files, lines, names, lengths]))
        passages_before += len(passages)
    return Passages(*np.concatenate(passage_tables).T), Hits(*np.concatenate(hit_tables, axis=1))


def _read_file_indexes(snapshot: Snapshot, paths: Sequence[str]) -> Iterator[_FileIndex]:
    """Yields the index of each text file. A binary file has none."""
    for file, (_, data) in enumerate(analyse_files(snapshot, index_file, paths)):
        if data:
            numbers = np.frombuffer(data, UINT32)
            passage_count = int(numbers[0])
            postings_start = 1 + _PASSAGE_COLUMNS * passage_count
            yield _FileIndex(file, passage_count, numbers[1:postings_start], numbers[postings_start:])


def index_file(source: Source) -> bytes:
    """Returns the index of one file, in the format that this module's docstring describes."""
    data = b"\n" + source.data[:MAX_INDEXED_BYTES]  # The pattern of a definition starts with a line break.
    definitions = list(source.language.definition.finditer(data))
    # The first passage is the text before the first definition, and has no name.
    starts = [0, *(match.start() for match in definitions)]
    names = [b"", *(match[match.lastindex or 0] for match in definitions)]
    passage_terms = []
    for name, (start, end) in zip(names, pairwise([*starts, len(data)]), strict=True):
        repeated_name = (name + b" ") * NAME_WEIGHT
        passage_terms.append(packed_terms(repeated_name + data[start:end]))
    passage_count = len(passage_terms)
    lengths = [len(packed) // TERM_BYTES for packed in passage_terms]

    terms = np.frombuffer(b"".join(passage_terms), UINT32)
    passage_of_term = np.repeat(np.arange(passage_count), lengths)
    keys, counts = np.unique(join_keys(passage_of_term, terms), return_counts=True)
    posting_passages, posting_terms = split_keys(keys)
    postings = np.column_stack([posting_terms, counts])

    line_breaks = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n"))
    lines = np.searchsorted(line_breaks, starts) + 1
    distinct_terms = np.bincount(posting_passages, minlength=passage_count)
    passages = np.column_stack([lines, [term_of(name) for name in names], lengths, distinct_terms])
    return np.concatenate([[passage_count], passages.ravel(), postings.ravel()]).astype(UINT32).tobytes()


def terms_in_order(source: Source) -> bytes:
    """Returns the file's packed terms. The index lacks their order, which only the few leading files need."""
    return packed_terms(source.data[:MAX_ORDERED_BYTES])


def join_keys(documents: NumberArray, terms: NumberArray) -> NumberArray:
    """Joins each pair of document and term into one 64-bit key, so that `np.unique` can group the pairs."""
    return np.asarray(documents.astype(np.int64, copy=False) << 32 | terms)


def split_keys(keys: NumberArray) -> tuple[NumberArray, NumberArray]:
    """Returns the documents and the terms from which `join_keys` made the keys."""
    return keys >> 32, keys & (2**32 - 1)
