"""Finding a SEARCH text among a file's lines, exactly or loosely, and fitting REPLACE to what was found."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

NEAR_PLACES = 3
SHORTLIST = 30


@dataclass(frozen=True)
class Match:
    start: int
    stop: int
    """Indexes into the file's lines, as for a slice."""
    lines: list[str]
    """What takes their place."""
    looseness: str = ""


def find(file: Sequence[str], search: list[str], replace: list[str]) -> list[list[Match]]:
    """The matches of each kind, strictest first."""
    kinds = [list(_exact(file, search, replace))]
    search, replace = _trim(search, replace)
    if any(map(str.strip, search)):
        kinds += [list(_ignoring_space(file, search, replace)), list(_within_lines(file, search, replace))]
    return kinds


def nearest(file: Sequence[str], search: list[str], replace: list[str]) -> list[tuple[float, Match]]:
    """The places most like SEARCH, with their likeness from 0 to 1, best first."""
    search, replace = _trim(search, replace)
    wanted = [line.strip() for line in search if line.strip()]
    if not wanted or not file:
        return []
    wanted_words = _words(wanted)
    # Comparing text is slow, so shared words pick the few places worth comparing.
    starts = sorted(range(len(file)), key=_word_overlap(file, wanted_words, len(search)).__getitem__, reverse=True)
    scored = []
    for start in starts[:SHORTLIST]:
        for stop in {min(len(file), start + max(1, len(search) + extra)) for extra in (-1, 0, 1)}:
            if file[start].strip() and file[stop - 1].strip():
                found = _words(file[start:stop])[: 4 * len(wanted_words)]
                scored.append((difflib.SequenceMatcher(None, wanted_words, found).ratio(), start, stop))
    places: list[tuple[float, Match]] = []
    for likeness, start, stop in sorted(scored, key=lambda place: (-place[0], place[1:])):
        if len(places) < NEAR_PLACES and all(stop <= other.start or other.stop <= start for _, other in places):
            lines = _reindent(replace, [(indent_of(search[0]), indent_of(file[start]))])
            places.append((likeness, Match(start, stop, lines, "placed where the text only resembles SEARCH")))
    return places


def _words(lines: Sequence[str]) -> list[str]:
    return re.findall(r"\w+|\S", "\n".join(lines))


def _word_overlap(file: Sequence[str], words: list[str], length: int) -> list[float]:
    """For each start, how much the next lines share with the words; rare words count for more."""
    wanted = set(words)
    by_line = [wanted.intersection(_words([line])) for line in file]
    frequency = Counter(word for shared in by_line for word in shared)
    totals = [0.0]
    for shared in by_line:
        totals.append(totals[-1] + sum(1 / frequency[word] for word in shared))
    return [totals[min(len(file), start + length)] - totals[start] for start in range(len(file))]


def _occurrences(lines: Sequence[str], wanted: Sequence[str]) -> Iterator[int]:
    """The indexes at which some lines recur. A search in joined text stays fast on repetitive files."""
    text, needle = "\n" + "\n".join(lines) + "\n", "\n" + "\n".join(wanted) + "\n"
    index = counted = 0
    at = text.find(needle)
    while at >= 0:
        index, counted = index + text.count("\n", counted, at), at
        yield index
        at = text.find(needle, at + 1)


def _exact(file: Sequence[str], search: list[str], replace: list[str]) -> Iterator[Match]:
    return (Match(start, start + len(search), replace) for start in _occurrences(file, search))


def _trim(search: list[str], replace: list[str]) -> tuple[list[str], list[str]]:
    """Drop the blank lines, and the `...` of an excerpt, that stand around SEARCH."""
    for end, rest in ((0, slice(1, None)), (-1, slice(None, -1))):
        while len(search) > 1 and (edge := search[end].strip()) in ("", "..."):
            shared = bool(replace) and replace[end].strip() == edge
            if edge and not shared and search[end] != edge:
                break  # An indented `...` that goes away is code.
            search, replace = search[rest], replace[rest] if shared else replace
    return search, replace


def _ignoring_space(file: Sequence[str], search: list[str], replace: list[str]) -> Iterator[Match]:
    filled = [index for index, line in enumerate(file) if line.strip()]
    wanted = [line for line in search if line.strip()]
    for at in _occurrences([file[index].strip() for index in filled], [line.strip() for line in wanted]):
        found = filled[at : at + len(wanted)]
        indents = [(indent_of(line), indent_of(file[index])) for line, index in zip(wanted, found, strict=True)]
        if _same_shape(indents):
            lines = _reindent(replace, indents)
        elif _same_shape(indents[1:]) and not indents[0][0] and replace and not indent_of(replace[0]):
            # Copying often loses the indentation of the first line alone.
            lines = [indents[0][1] + replace[0], *_reindent(replace[1:], indents[1:])]
        else:
            continue
        # A line that the edit only repeats stays as the file has it, trailing spaces and all.
        repeated = {line: file[index] for line, index in zip(wanted, found, strict=True)}
        kept = [repeated.get(written, line) for written, line in zip(replace, lines, strict=True)]
        lines = [old if old.rstrip() == new.rstrip() else new for old, new in zip(kept, lines, strict=True)]
        yield Match(found[0], found[-1] + 1, lines, "white space differs")


def _same_shape(indents: list[tuple[str, str]]) -> bool:
    """Whether lines that are level, deeper or shallower in SEARCH are so in the file too."""
    pairs = sorted({(len(written), len(real)) for written, real in indents})
    return all(a[0] < b[0] and a[1] < b[1] for a, b in pairwise(pairs))


def _reindent(lines: list[str], indents: list[tuple[str, str]]) -> list[str]:
    """`indents` pairs an indentation as the model wrote it with the one that the file has."""
    known = dict(indents)
    tabbed = any("\t" in real for real in known.values()) and not any("\t" in written for written in known)
    shifted = []
    for line in lines:
        indent = indent_of(line)
        anchor = max((written for written in known if indent.startswith(written)), key=len, default=None)
        if anchor is None:
            written = min(known, key=len)
            steps = len(written) - len(indent)
            real = known[written][: max(0, len(known[written]) - (steps // 4 if tabbed else steps))]
        else:
            extra = indent.removeprefix(anchor)
            real = known[anchor] + (extra.replace("    ", "\t") if tabbed else extra)
        shifted.append(real + line.removeprefix(indent) if line.strip() else "")
    return shifted


def indent_of(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def _within_lines(file: Sequence[str], search: list[str], replace: list[str]) -> Iterator[Match]:
    """SEARCH starts or ends inside a line. It may not do so inside a name or a number."""
    text, needle = "\n".join(file), "\n".join(search)
    pattern = (r"(?<![\w.])" if re.match(r"\w", needle) else "") + re.escape(needle)
    start = counted = 0
    for found in re.finditer(pattern + (r"(?!\w|\.\w)" if re.search(r"\w\Z", needle) else ""), text):
        start, counted = start + text.count("\n", counted, found.start()), found.start()
        before = text[text.rfind("\n", 0, found.start()) + 1 : found.start()]
        after = file[start + len(search) - 1][len(search[-1]) + (len(before) if len(search) == 1 else 0) :]
        # A second line of REPLACE would have no indentation to follow.
        if not before or len(replace) <= 1 or len(search) > 1:
            lines = (before + "\n".join(replace) + after).split("\n")
            yield Match(start, start + len(search), lines, "SEARCH is only part of a line")
