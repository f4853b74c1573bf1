"""The index: how often each term occurs in each passage, which runs from one definition to the next."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.repo.facts import BATCH, facts
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.repo.words import term, terms

MAX_INDEXED_BYTES = 500_000
NAME_WEIGHT = 2
"""How many more times the words of a definition's name count."""
Numbers = NDArray[Any]


class Wanted:
    """Some terms, and a quick way to find them among millions."""

    def __init__(self, packed: bytes) -> None:
        self.terms = np.array(sorted(set(np.frombuffer(packed, "<u4").tolist())), "<u4")
        self._sieve = np.zeros(2**20, bool)
        self._sieve[self.terms % 2**20] = True

    def find(self, among: Numbers) -> tuple[Numbers, Numbers]:
        """Where one of them stands, and which."""
        rows = np.flatnonzero(self._sieve.take(among & (2**20 - 1)))
        which = np.searchsorted(self.terms, among[rows]) % max(1, len(self.terms))
        real = self.terms[which] == among[rows]
        return rows[real], which[real]


@dataclass(frozen=True)
class Passages:
    file: Numbers
    """As a place among the paths that were searched."""
    line: Numbers
    name: Numbers
    """The term of the name that each defines, as it is spelled."""
    length: Numbers


def search(snapshot: Snapshot, paths: Sequence[str], wanted: Wanted) -> tuple[Passages, Numbers]:
    """All passages; and a row each for the hits' passages, terms and counts. The index is never in memory whole."""
    tables, hits, passages = [np.zeros((0, 5), np.int64)], [np.zeros((3, 0), np.int32)], 0
    found = enumerate(facts(snapshot, index_file, paths))
    files = ((place, np.frombuffer(data, "<u4")) for place, (_, data) in found if data)
    while batch := list(islice(files, BATCH)):
        table = np.concatenate([packed[1 : 1 + 4 * packed[0]] for _, packed in batch]).reshape(-1, 4)
        pairs = np.concatenate([packed[1 + 4 * packed[0] :] for _, packed in batch]).reshape(-1, 2)
        rows, which = wanted.find(pairs[:, 0])
        owners = passages + np.searchsorted(np.cumsum(table[:, 3], dtype=np.int64), rows, side="right")
        hits.append(np.stack([owners, which, pairs[rows, 1]]).astype(np.int32))
        file = np.repeat([place for place, _ in batch], [packed[0] for _, packed in batch])
        tables.append(np.column_stack([file, table]))
        passages += len(table)
    return Passages(*np.concatenate(tables).T[:4]), np.concatenate(hits, axis=1)


def index_file(source: Source) -> bytes:
    """The number of passages; for each its line, name, length and number of terms; then pairs of term and count."""
    data = b"\n" + source.data[:MAX_INDEXED_BYTES]
    found = list(source.language.definition.finditer(data))
    starts = [0, *(match.start() for match in found)]
    names = [b"", *(match[match.lastindex or 0] for match in found)]
    bounds = zip(names, pairwise([*starts, len(data)]), strict=True)
    texts = [terms((name + b" ") * NAME_WEIGHT + data[start:end]) for name, (start, end) in bounds]
    lengths = [len(text) // 4 for text in texts]
    passage_of = np.repeat(np.arange(len(texts)), lengths)
    keys, counts = np.unique(passage_of << 32 | np.frombuffer(b"".join(texts), "<u4"), return_counts=True)
    lines = np.searchsorted(np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")), starts) + 1
    table = np.column_stack([lines, list(map(term, names)), lengths, np.bincount(keys >> 32, minlength=len(texts))])
    pairs = np.column_stack([keys & (2**32 - 1), counts])
    return np.concatenate([[len(texts)], table.ravel(), pairs.ravel()]).astype("<u4").tobytes()
