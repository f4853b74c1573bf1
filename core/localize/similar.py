"""This module finds the passages of code that are most like a text."""

import numpy as np

from core.errors import InputError
from core.issues.issue import Issue
from core.localize.embeddings import embed_texts
from core.localize.search import Search
from core.repo.outline import Span
from core.repo.snapshot import Snapshot

MAX_RESULTS = 4
MAX_CANDIDATES = 40
PASSAGE_LINES = 25
"""A result is a passage's first line and at most this many more."""
BM25_WEIGHT = 0.2
"""When passages are ranked by meaning, the best BM25 score adds this much to the cosine."""


def similar_code(snapshot: Snapshot, text: str) -> list[Span]:
    """Returns the passages that are most like the text by BM25, reranked by meaning if embeddings are available."""
    if not snapshot.files:
        return []
    search = Search(snapshot, Issue(text=text))
    bm25_scores = search.by_passage.scores(search.issue_query)
    # Passages that share no word with the text are candidates too, since their meaning may still be near.
    candidates = {}
    for passage in np.argsort(-bm25_scores, stable=True)[:MAX_CANDIDATES]:
        if span := _span_of(search, passage):
            candidates[int(passage)] = span

    try:
        candidate_texts = [_text_of(snapshot, span) for span in candidates.values()]
        text_vector, *candidate_vectors = embed_texts(snapshot.home, [text, *candidate_texts])
    except InputError:  # The embeddings extra or its model is missing.
        return [span for passage, span in candidates.items() if bm25_scores[passage] > 0][:MAX_RESULTS]

    scores = {}
    for passage, vector in zip(candidates, candidate_vectors, strict=True):
        cosine = float(vector @ text_vector)
        scores[passage] = cosine + BM25_WEIGHT * bm25_scores[passage] / (bm25_scores.max() or 1)
    best_first = sorted(candidates, key=lambda passage: -scores[passage])
    return [candidates[passage] for passage in best_first[:MAX_RESULTS]]


def _span_of(search: Search, passage: int) -> Span | None:
    """Returns the first lines of a passage, or None if the passage has no line of its own."""
    passages = search.passages
    file = passages.file[passage]
    path = search.paths[file]
    start = int(passages.line[passage])
    is_last_in_file = passage + 1 == len(passages.file) or passages.file[passage + 1] != file
    end = len(search.snapshot.source(path).lines) if is_last_in_file else int(passages.line[passage + 1]) - 1
    if end < start:
        return None
    return Span(path=path, start=start, end=min(end, start + PASSAGE_LINES))


def _text_of(snapshot: Snapshot, span: Span) -> str:
    return "\n".join(snapshot.source(span.path).lines[span.start - 1 : span.end])
