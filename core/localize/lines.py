"""The edit locations stage: which lines a patch should change."""

from collections import Counter
from collections.abc import Sequence
from itertools import zip_longest

from core.issues import Issue
from core.llm.model import Answer
from core.llm.prompts import prompt_over_lines
from core.llm.sampler import Question, Sampler
from core.localize.answers import read_mentions
from core.localize.bm25 import Documents, query_of, shares
from core.localize.clues import find_clues
from core.localize.elements import elements_meant
from core.localize.excerpts import excerpt, window, with_headers
from core.localize.fallback import fallback_note
from core.records import Proposal
from core.repo.index import Wanted
from core.repo.outline import Element, Span, merge
from core.repo.snapshot import Snapshot
from core.repo.words import terms

TEMPERATURE = 0.8
CONTEXT_LINES = 3
WHOLE_ELEMENT_LINES = 60
"""Without a model, an element up to this long is a location as a whole; of a longer one, its best lines."""
BEST_LINES = 3

LocationSet = tuple[Span, ...]


class Locations(Proposal):
    sets: tuple[LocationSet, ...]
    samples: tuple[LocationSet, ...] = ()
    """What each usable answer of the model named."""

    def agreement(self, path: str) -> Counter[int]:
        """For each line of a file, how many samples name it."""
        return Counter(line for sample in self.samples for span in sample if span.path == path for line in span.lines)

    def summary(self) -> list[str]:
        return [f"Set {number}: {span}" for number, spans in enumerate(self.sets, 1) for span in spans]


def distinct_sets(sets: Sequence[Sequence[Span]]) -> tuple[LocationSet, ...]:
    """Equal sets merge, so that one prompt's answers do not vote twice."""
    return tuple({frozenset(merged): merged for spans in sets if (merged := merge(spans))}.values())


def lines_questions(
    snapshot: Snapshot, issue: Issue, elements: Sequence[Element], samples: int, hint: str
) -> list[Question]:
    lines = []
    for source in map(snapshot.source, dict.fromkeys(element.path for element in elements)):
        spans = [window(source, element, CONTEXT_LINES) for element in elements if element.path == source.path]
        lines += excerpt(source, with_headers(source, spans), numbered=True)
    prompt = prompt_over_lines("localize/lines.jinja", issue.text, lines, hint=hint)
    return [Question("lines", prompt, samples, TEMPERATURE if samples > 1 else 0)]


def propose_lines(
    snapshot: Snapshot,
    issue: Issue,
    elements: Sequence[Element],
    sampler: Sampler | None,
    *,
    paths: Sequence[str],
    samples: int,
    sets: int,
    hint: str = "",
) -> Locations:
    """`paths` are the approved files: an answer may name lines outside the elements, but only there."""
    replies = sorted(sampler.ask(lines_questions(snapshot, issue, elements, samples, hint))) if sampler else []
    named = [spans for reply in replies if (spans := read_locations(snapshot, reply.answer, paths))]
    if not named:
        chosen = distinct_sets([_without_model(snapshot, issue, elements)])
        return Locations(sets=chosen, notes=(fallback_note(sampler, "line of these files"),))
    size = -(-len(named) // sets)
    merged = [[span for sample in named[at : at + size] for span in sample] for at in range(0, len(named), size)]
    return Locations(sets=distinct_sets(merged), samples=tuple(named))


def read_locations(snapshot: Snapshot, answer: Answer, paths: Sequence[str]) -> LocationSet:
    named: list[list[Span]] = []
    for mention in read_mentions(answer, paths):
        length = max(1, len(snapshot.source(mention.path).lines))
        if not mention.lines:
            meant = elements_meant(snapshot, mention)
            # After `class: A`, a bare method name means that class's.
            inside = [element for element in meant if named and any(span.holds(element) for span in named[-1])]
            named.append([*(inside or meant)])
        elif mention.lines[0] <= length + 1:
            start, end = (min(max(line, 1), length) for line in mention.lines)
            named.append([Span(path=mention.path, start=start, end=end)])
    following = zip_longest(named, named[1:], fillvalue=list[Span]())
    return merge(span for spans, after in following for span in spans if not _only_a_signpost(span, after))


def _only_a_signpost(span: Span, following: list[Span]) -> bool:
    """A class or function that is followed by a part of its body only says where that part is."""
    return isinstance(span, Element) and any(span.holds(part) and part.start > span.header[1] for part in following)


def _without_model(snapshot: Snapshot, issue: Issue, elements: Sequence[Element]) -> list[Span]:
    clues, wanted = find_clues(issue, snapshot.files), Wanted(terms(issue.text))
    spans: list[Span] = []
    for element in elements:
        if len(element.lines) <= WHOLE_ELEMENT_LINES:
            spans.append(element)
            continue
        text = snapshot.source(element.path).lines[element.start - 1 : element.end]
        scores = shares(Documents.of(wanted, list(map(terms, text))).scores(query_of(wanted, issue.text)))
        framed = {frame.line for frame in clues.frames if frame.path == element.path}
        ranked = sorted(
            (-(score + (line.strip() in clues.lines) + (number in framed)), number)
            for number, line, score in zip(element.lines, text, scores, strict=False)
        )
        spans += [Span(path=element.path, start=number, end=number) for _, number in ranked[:BEST_LINES]]
    return spans
