"""What an issue says about where its bug is: words, names, paths, traceback frames and quoted lines."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache

from core.issues import Issue
from core.repo.paths import resolve

MAX_PATHS = 300
_IDENTIFIER = re.compile(r"[A-Za-z_]\w+")
_WORD_PART = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_CODE_LIKE = re.compile(r"[a-z\d][A-Z]|\w_|_\w")
_USED_AS_CODE = re.compile(r"[`.]([A-Za-z_]\w*)|\b([A-Za-z_]\w*)[(`]")
_PATH = re.compile(r"(?<![\w./\\-])[\w./\\-]+")
_FRAME = re.compile(r'File "([^"\n]+)", line (\d+)(?:, in (\w+))?|^(\S+\.\w+):(\d+):(?: in (\w+))?', re.M)


@dataclass(frozen=True)
class Frame:
    path: str
    line: int
    function: str


@dataclass(frozen=True)
class Clues:
    words: list[str]
    title_words: list[str]
    names: frozenset[str]
    """Identifiers that the issue uses as code."""
    paths: frozenset[str]
    frames: tuple[Frame, ...]
    """Innermost last."""
    lines: frozenset[str]
    """The issue's own lines, stripped, for finding code that it quotes."""


def find_clues(issue: Issue, paths: Collection[str]) -> Clues:
    text = issue.text
    frames = [
        Frame(path, int((match[2] or match[5])[:9]), match[3] or match[6] or "")
        for match in list(_FRAME.finditer(text))[-MAX_PATHS:]
        if (path := resolve(match[1] or match[4], paths))
    ]
    dotted = dict.fromkeys(token for found in _PATH.findall(text) if "." in (token := found.strip(".")))
    return Clues(
        words=words(text),
        title_words=words(issue.title),
        names=frozenset(
            [name for name in _IDENTIFIER.findall(text) if _CODE_LIKE.search(name)]
            + [before or after for before, after in _USED_AS_CODE.findall(text)]
        ),
        paths=frozenset(filter(None, (_mentioned_file(token, paths) for token in list(dotted)[:MAX_PATHS]))),
        frames=tuple(frames),
        lines=frozenset(line for raw in text.split("\n") if len(line := raw.strip(" \t>+-`")) > 15),
    )


def words(text: str) -> list[str]:
    """Identifiers in lower case, each followed by its parts, so that `max_size` also meets `size`."""
    return [word for identifier in _IDENTIFIER.findall(text) for word in _with_parts(identifier)]


def text_scores(documents: Sequence[list[str]], *queries: list[str]) -> list[list[float]]:
    """For each query, the BM25 score of each document as a share of the best one's."""
    import bm25s

    retriever = bm25s.BM25()
    retriever.index([document or ["(empty)"] for document in documents], show_progress=False)
    shares = []
    for query in queries:
        scores = retriever.get_scores(query or ["(nothing)"])
        shares.append((scores / (scores.max() or 1)).tolist())
    return shares


@lru_cache(maxsize=200_000)
def _with_parts(identifier: str) -> tuple[str, ...]:
    parts = [part.lower() for part in _WORD_PART.findall(identifier) if len(part) > 1]
    return (identifier.lower(), *parts) if len(parts) > 1 else (identifier.lower(),)


def _mentioned_file(token: str, paths: Collection[str]) -> str | None:
    """From a path, or from a dotted name that starts with a module's."""
    if found := resolve(token, paths):
        return found
    parts = token.split(".")[:8]
    modules = ("/".join(parts[:length]) + ".py" for length in range(len(parts), 1, -1))
    return next((path for module in modules if (path := resolve(module, paths)) and path.endswith(module)), None)
