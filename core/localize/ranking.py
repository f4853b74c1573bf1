"""Ranking files and elements for an issue without a model, each with the reasons for its place."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

from core.home import Home
from core.issues import Issue
from core.localize.clues import Clues, find_clues, text_scores, words
from core.records import Record
from core.repo.capture import Repository, capture
from core.repo.languages import is_code
from core.repo.outline import Element
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.wording import some

TEST_FILE_SHARE = 0.3
_DEFINITION = re.compile(r"\b(?:def|class) +(\w+)|^([A-Z_][A-Z\d_]+) *=", re.M)

Signal = tuple[float, str]
"""A share of the score, and the words for it."""


class RankedFile(Record):
    path: str
    score: float
    why: str


class RankedElement(Record):
    element: Element
    score: float
    why: str


def locate(
    home: Home, repository: Repository, issue: str, top: int = 10
) -> tuple[list[RankedFile], list[RankedElement]]:
    """The files and the elements to which an issue's text most likely points, best first."""
    snapshot, report = capture(home, repository).snapshot(home), Issue(text=issue)
    files = list(rank_files(snapshot, report)[:top])
    return files, rank_elements(snapshot, report, [file.path for file in files])[:top]


@lru_cache(maxsize=4)
def rank_files(snapshot: Snapshot, issue: Issue) -> tuple[RankedFile, ...]:
    """Every file of code, best first. In a repository without any, every text file."""
    clues = find_clues(issue, snapshot.files)
    wanted = [path for path in snapshot.files if is_code(path) or path in clues.paths]
    paths, documents, defined = [], [], []
    for source in snapshot.sources(wanted or snapshot.files):
        text = source.data.decode(errors="replace")
        paths.append(source.path)
        documents.append(words(text))
        defined.append(clues.names & {function or constant for function, constant in _DEFINITION.findall(text)})
    if not paths:
        return ()
    by_text, by_title = text_scores(documents, clues.words, clues.title_words)
    [by_path] = text_scores([words(path.rpartition(".")[0]) for path in paths], clues.words)
    definers = Counter(name for names in defined for name in names)
    frames = {frame.path: place / len(clues.frames) for place, frame in enumerate(clues.frames, 1)}
    ranked = []
    for index, path in enumerate(paths):
        names = sorted(defined[index], key=lambda name: (definers[name], name))
        score, why = _combine(
            (0.5 * (path in clues.paths and path not in frames), "the issue names it"),
            (0.3 + 0.3 * frames[path] if path in frames else 0, "it is in the traceback"),
            (0.5 * min(1, sum(1 / definers[name] for name in names)), f"it defines {some(names)}"),
            (by_text[index], "its text resembles the issue"),
            (0.5 * by_title[index], "it has the title's words"),
            (0.3 * by_path[index], "its path has the issue's words"),
        )
        ranked.append(RankedFile(path=path, score=score * (TEST_FILE_SHARE if is_test(path) else 1), why=why))
    return tuple(sorted(ranked, key=lambda file: (-file.score, file.path)))


def rank_elements(snapshot: Snapshot, issue: Issue, paths: Sequence[str]) -> list[RankedElement]:
    """The elements of some files, best first. Earlier files count for more."""
    clues = find_clues(issue, snapshot.files)
    found = [
        (element, _own_lines(source, element), 1 / (1 + 0.25 * place))
        for place, source in enumerate(map(snapshot.source, paths))
        for element in source.outline.elements
    ]
    if not found:
        return []
    documents = [words("\n".join([element.name, *lines])) for element, lines, _ in found]
    by_text, by_title = text_scores(documents, clues.words, clues.title_words)
    ranked = []
    for index, (element, lines, weight) in enumerate(found):
        score, why = _combine(
            (0.7 * _in_traceback(element, clues), "it is in the traceback"),
            (0.6 * (element.short_name in clues.names), "the issue names it"),
            (0.5 * any(line.strip() in clues.lines for line in lines), "the issue quotes its code"),
            (by_text[index], "its text resembles the issue"),
            (0.5 * by_title[index], "it has the title's words"),
        )
        ranked.append(RankedElement(element=element, score=score * weight, why=why))
    return sorted(ranked, key=lambda item: -item.score)


def _own_lines(source: Source, element: Element) -> list[str]:
    """A class is judged without its methods, which are judged on their own."""
    numbers = set(element.lines)
    for other in source.outline.elements if element.kind == "class" else ():
        if other.kind == "function" and other.start > element.start and element.holds(other):
            numbers -= set(other.lines)
    return [line for number in sorted(numbers) for line in source.lines[number - 1 : number]]


def _in_traceback(element: Element, clues: Clues) -> bool:
    """By name where the frame has one, since the reporter's line numbers may be of another version."""
    return element.kind != "class" and any(
        frame.function == element.short_name if frame.function else frame.line in element.lines
        for frame in clues.frames
        if frame.path == element.path
    )


def _combine(*signals: Signal) -> Signal:
    reasons = [reason for share, reason in signals if share >= 0.2] or ["little in it points to the issue"]
    why = "; ".join(reasons[:3])
    return round(sum(share for share, _ in signals), 4), why[0].upper() + why[1:]
