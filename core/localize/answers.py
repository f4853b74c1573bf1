"""Reading the lists of files, elements and lines with which a model answers."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass

from core.llm.model import Answer
from core.repo.paths import resolve

MAX_LINES = 1000
_DECORATION = re.compile(r"^\s*(?:[-*+>]\s+|\d+[.)]\s+|#+\s*)*|`|\*\*")
_MENTION = re.compile(r"(class|function|method|variable|lines?)\s*(?::\s*|\s(?=\d))(.+)", re.I)
_RANGE = re.compile(r"(\d{1,9})(?:\s*(?:-|–|to|\.\.)\s*(\d{1,9}))?")
_PATH = re.compile(r"[\w./\\-]+")


@dataclass(frozen=True)
class Mention:
    """A name, or else a range of lines, in a file."""

    path: str
    name: str = ""
    lines: tuple[int, int] | None = None


def read_paths(answer: Answer, paths: Collection[str]) -> list[str]:
    """Paths in a fence, if there is one, since prose also names files in order to rule them out."""
    fenced = "\n".join(re.findall(r"```[^\n]*\n(.*?)```", answer.reply, re.S))
    for text in (fenced, answer.reply):
        if found := [path for line in _lines(text, answer.cut_off) if (path := _path_in(line, paths))]:
            return list(dict.fromkeys(found))
    return []


def read_mentions(answer: Answer, paths: Collection[str]) -> Iterator[Mention]:
    """Each entry belongs to the last path above it. Those under an unknown path are dropped."""
    path = next(iter(paths)) if len(paths) == 1 else None
    for line in _lines(answer.reply, answer.cut_off):
        if entry := _MENTION.match(line):
            if path is None:
                continue
            if entry[1].lower().startswith("line"):
                for first, last in _RANGE.findall(entry[2].partition("#")[0].partition("(")[0]):
                    ends = int(first), int(last or first)
                    yield Mention(path, lines=(min(ends), max(ends)))
            else:
                yield from (Mention(path, name) for name in re.findall(r"(?:^|,\s*)([\w.]+)", entry[2].split("(")[0]))
        elif (named := _path_in(line, paths)) or re.fullmatch(r"[\w./-]+\.\w+:?", line):
            path = named


def _lines(text: str, cut_off: bool) -> list[str]:
    lines = text.split("\n")[: -1 if cut_off else None][:MAX_LINES]
    return [_DECORATION.sub("", line[:500]).strip() for line in lines]


def _path_in(line: str, paths: Collection[str]) -> str | None:
    written = [line, *(token.rstrip(".") for token in _PATH.findall(line))]
    return next(
        (path for token in written if (token in paths or "." in token) and (path := resolve(token, paths))), None
    )
