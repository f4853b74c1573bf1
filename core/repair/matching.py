"""Finds a SEARCH text among a file's lines, exactly or loosely, and fits REPLACE to each place found."""

import difflib
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from core.repair.indentation import IndentPair, has_same_nesting, indent_of, reindent

MAX_NEAR_PLACES = 3
SHORTLIST_SIZE = 30

_TOKEN = re.compile(r"\w+|\S")  # A word, or any other single character.
_NOT_AFTER_A_NAME = r"(?<![\w.])"
_NOT_BEFORE_A_NAME = r"(?!\w|\.\w)"


@dataclass(frozen=True)
class Match:
    """A Match is a range of a file's lines, with the lines that are to replace them."""

    start: int
    stop: int
    """`start` and `stop` index the file's lines, as in a slice."""
    lines: list[str]
    """These lines replace the range."""
    looseness: str = ""
    """This tells the user how the range differs from SEARCH. It is empty for an exact match."""

    def overlaps(self, other: "Match") -> bool:
        return self.start < other.stop and other.start < self.stop


class MatchesByKind(NamedTuple):
    """MatchesByKind holds the matches of one SEARCH, from the strictest kind to the loosest."""

    exact: list[Match]
    ignoring_space: list[Match]
    within_lines: list[Match]

    def all_matches(self) -> list[Match]:
        return self.exact + self.ignoring_space + self.within_lines


def find_matches(file: Sequence[str], search: list[str], replace: list[str]) -> MatchesByKind:
    """Returns every place at which SEARCH occurs in the file's lines."""
    if not file:
        return MatchesByKind(exact=[], ignoring_space=[], within_lines=[])
    exact = [Match(start, start + len(search), replace) for start in _occurrences(file, search)]
    search, replace = _trim(search, replace)
    if not has_text(search):
        return MatchesByKind(exact, ignoring_space=[], within_lines=[])
    return MatchesByKind(
        exact,
        ignoring_space=list(_matches_ignoring_space(file, search, replace)),
        within_lines=list(_matches_within_lines(file, search, replace)),
    )


def nearest_matches(file: Sequence[str], search: list[str], replace: list[str]) -> list[tuple[float, Match]]:
    """Returns the places most similar to SEARCH, best first, each with its similarity from 0 to 1."""
    search, replace = _trim(search, replace)
    if not has_text(search) or not file:
        return []
    places: list[tuple[float, Match]] = []
    for similarity, start, stop in _similar_ranges(file, search):
        indents = IndentPair(written=indent_of(search[0]), actual=indent_of(file[start]))
        match = Match(start, stop, reindent(replace, [indents]), "placed where the text only resembles SEARCH")
        if not any(match.overlaps(better) for _, better in places):
            places.append((similarity, match))
        if len(places) == MAX_NEAR_PLACES:
            break
    return places


def has_text(lines: Sequence[str]) -> bool:
    """Returns whether any of the lines is not blank."""
    return any(line.strip() for line in lines)


class _SimilarRange(NamedTuple):
    similarity: float
    start: int
    stop: int


def _similar_ranges(file: Sequence[str], search: list[str]) -> list[_SimilarRange]:
    """Returns ranges that are as long as SEARCH, give or take a line, the most similar first."""
    search_tokens = _tokens(search)
    # Comparing text is slow, so shared tokens pick the few places that are worth comparing.
    overlap = _token_overlap(file, search_tokens, len(search))
    starts = sorted(range(len(file)), key=lambda start: overlap[start], reverse=True)
    lengths = [max(1, len(search) - 1), len(search), len(search) + 1]
    ranges = []
    for start in starts[:SHORTLIST_SIZE]:
        for stop in {min(len(file), start + length) for length in lengths}:
            if file[start].strip() and file[stop - 1].strip():
                file_tokens = _tokens(file[start:stop])[: 4 * len(search_tokens)]
                similarity = difflib.SequenceMatcher(None, search_tokens, file_tokens).ratio()
                ranges.append(_SimilarRange(similarity, start, stop))
    return sorted(ranges, key=lambda similar: (-similar.similarity, similar.start, similar.stop))


def _tokens(lines: Sequence[str]) -> list[str]:
    return _TOKEN.findall("\n".join(lines))


def _token_overlap(file: Sequence[str], tokens: list[str], length: int) -> list[float]:
    """Returns, for each start, how much the next `length` lines share with the tokens. Rare tokens count for more."""
    wanted = set(tokens)
    shared_by_line = [wanted.intersection(_tokens([line])) for line in file]
    frequency = Counter(token for shared in shared_by_line for token in shared)
    running_totals = [0.0]
    for shared in shared_by_line:
        running_totals.append(running_totals[-1] + sum(1 / frequency[token] for token in shared))
    return [running_totals[min(len(file), start + length)] - running_totals[start] for start in range(len(file))]


def _occurrences(lines: Sequence[str], wanted: Sequence[str]) -> Iterator[int]:
    """Yields each index at which the wanted lines occur. A search in joined text stays fast on repetitive files."""
    text = "\n" + "\n".join(lines) + "\n"
    needle = "\n" + "\n".join(wanted) + "\n"
    line_index = 0
    previous_offset = 0
    offset = text.find(needle)
    while offset >= 0:
        line_index += text.count("\n", previous_offset, offset)
        yield line_index
        previous_offset = offset
        offset = text.find(needle, offset + 1)


def _trim(search: list[str], replace: list[str]) -> tuple[list[str], list[str]]:
    """Drops the blank lines and the `...` lines of an excerpt from both ends of SEARCH, and likewise of REPLACE."""
    search = list(search)
    replace = list(replace)
    for end in (0, -1):
        while len(search) > 1 and search[end].strip() in ("", "..."):
            edge = search[end].strip()
            is_in_replace_too = bool(replace) and replace[end].strip() == edge
            is_indented_ellipsis = edge == "..." and search[end] != "..."
            if is_indented_ellipsis and not is_in_replace_too:
                break  # An indented `...` that the edit removes is code.
            del search[end]
            if is_in_replace_too:
                del replace[end]
    return search, replace


def _matches_ignoring_space(file: Sequence[str], search: list[str], replace: list[str]) -> Iterator[Match]:
    """Yields the matches that disregard blank lines and the white space around each line."""
    non_blank_indexes = [index for index, line in enumerate(file) if line.strip()]
    search_lines = [line for line in search if line.strip()]
    stripped_file = [file[index].strip() for index in non_blank_indexes]
    stripped_search = [line.strip() for line in search_lines]
    for position in _occurrences(stripped_file, stripped_search):
        indexes = non_blank_indexes[position : position + len(search_lines)]
        lines = _fit_replacement(replace, search_lines, [file[index] for index in indexes])
        if lines is not None:
            yield Match(indexes[0], indexes[-1] + 1, lines, "white space differs")


def _fit_replacement(replace: list[str], search_lines: list[str], file_lines: list[str]) -> list[str] | None:
    """Returns REPLACE with the file's indentation, or None if the file nests the matched lines differently."""
    line_pairs = list(zip(search_lines, file_lines, strict=True))
    indents = [IndentPair(indent_of(written), indent_of(actual)) for written, actual in line_pairs]
    # Copying often loses the indentation of the first line alone.
    first_lines_are_unindented = not indents[0].written and bool(replace) and not indent_of(replace[0])
    if has_same_nesting(indents):
        reindented = reindent(replace, indents)
    elif first_lines_are_unindented and has_same_nesting(indents[1:]):
        reindented = [indents[0].actual + replace[0], *reindent(replace[1:], indents[1:])]
    else:
        return None

    # A line that the edit only repeats stays as the file has it, trailing spaces and all.
    file_line_by_written = dict(line_pairs)
    fitted = []
    for written, new_line in zip(replace, reindented, strict=True):
        old_line = file_line_by_written.get(written, new_line)
        fitted.append(old_line if old_line.rstrip() == new_line.rstrip() else new_line)
    return fitted


def _matches_within_lines(file: Sequence[str], search: list[str], replace: list[str]) -> Iterator[Match]:
    """Yields the matches that may start or end inside a line, though not inside a name or a number."""
    text = "\n".join(file)
    needle = "\n".join(search)
    pattern = re.escape(needle)
    if re.match(r"\w", needle):
        pattern = _NOT_AFTER_A_NAME + pattern
    if re.search(r"\w\Z", needle):
        pattern += _NOT_BEFORE_A_NAME

    is_single_line = len(search) == 1
    start = 0
    previous_offset = 0
    for occurrence in re.finditer(pattern, text):
        offset = occurrence.start()
        start += text.count("\n", previous_offset, offset)
        previous_offset = offset
        stop = start + len(search)

        line_offset = text.rfind("\n", 0, offset) + 1
        text_before = text[line_offset:offset]
        if text_before and is_single_line and len(replace) > 1:
            continue  # The second line of REPLACE would have no indentation to follow.
        end_column = len(search[-1])
        if is_single_line:
            end_column += len(text_before)
        text_after = file[stop - 1][end_column:]
        new_text = text_before + "\n".join(replace) + text_after
        yield Match(start, stop, new_text.split("\n"), "SEARCH is only part of a line")
