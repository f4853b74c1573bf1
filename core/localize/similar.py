"""The passages of code that are most like a text: by the index, and by their meaning if that extra is installed."""

from contextlib import suppress

import numpy as np

from core.errors import InputError
from core.issues import Issue
from core.localize.embeddings import vectors
from core.localize.search import Search
from core.repo.outline import Span
from core.repo.snapshot import Snapshot

SHOWN, WEIGHED, LINES = 4, 40, 25


def similar_code(snapshot: Snapshot, text: str) -> list[Span]:
    if not snapshot.files:
        return []
    search = Search(snapshot, Issue(text=text))
    scores = search.by_passage.scores(search.whole)
    # Meaning can tell among passages that share no word with the text, so those are weighed too, last.
    best = np.argsort(-scores, stable=True)[:WEIGHED]
    spans = {int(place): span for place in best if (span := _passage(search, place))}
    with suppress(InputError):
        wanted, *others = vectors(snapshot.home, [text, *(_text(snapshot, span) for span in spans.values())])
        nearness = {place: float(vector @ wanted) for place, vector in zip(spans, others, strict=True)}
        ranked = sorted(spans, key=lambda place: -nearness[place] - 0.2 * scores[place] / (scores.max() or 1))
        return [spans[place] for place in ranked[:SHOWN]]
    return [span for place, span in spans.items() if scores[place] > 0][:SHOWN]


def _passage(search: Search, place: int) -> Span | None:
    passages = search.passages
    path, start = search.paths[passages.file[place]], int(passages.line[place])
    follows = place + 1 < len(passages.file) and passages.file[place + 1] == passages.file[place]
    end = int(passages.line[place + 1]) - 1 if follows else len(search.snapshot.source(path).lines)
    return Span(path=path, start=start, end=min(end, start + LINES)) if end >= start else None


def _text(snapshot: Snapshot, span: Span) -> str:
    return "\n".join(snapshot.source(span.path).lines[span.start - 1 : span.end])
