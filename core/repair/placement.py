"""Decides where an edit belongs when its SEARCH matches several places, and whether it is applied already."""

import re
from collections.abc import Sequence
from itertools import pairwise

from core.localize.excerpts import widen_span
from core.repair.blocks import Block
from core.repair.draft import Draft
from core.repair.matching import Match, MatchesByKind, find_matches
from core.repo.outline import Span


def likeliest_matches(draft: Draft, matches: MatchesByKind, locations: Sequence[Span], context: int) -> list[Match]:
    """Returns the matches that the model most likely meant.

    These preferences apply, the strongest first:

    1. Whole lines beat parts of lines.
    2. Code that the model saw, which is `context` lines around each location, beats other code.
    3. An exact match beats one whose white space differs.
    4. A match at an edit location beats one beside it.
    """
    windows = [widen_span(draft.source, span, context) for span in locations if span.path == draft.source.path]

    def inside(candidates: list[Match], spans: Sequence[Span]) -> list[Match]:
        return [match for match in candidates if draft.overlaps(match, spans)]

    best = (
        inside(matches.exact, windows)
        or inside(matches.ignoring_space, windows)
        or matches.exact
        or matches.ignoring_space
        or inside(matches.within_lines, windows)
        or matches.within_lines
    )
    return inside(best, locations) or best


def matches_at_hints(draft: Draft, matches: MatchesByKind, block: Block) -> list[Match]:
    """Returns the matches that the block's line number or headings point to, or none if they point to none."""
    for candidates in (matches.exact, matches.ignoring_space):
        if at_line := [match for match in candidates if draft.original_span(match).start == block.first_line]:
            return at_line
    if not block.headings:
        return []
    starts = [0]
    for heading in block.headings:
        starts = [index for index in range(starts[0], len(draft.lines)) if _is_heading(draft.lines[index], heading)]
        if not starts:
            return []
    candidates = matches.exact or matches.ignoring_space
    # A heading that the file has twice points to a match below each, and so decides nothing.
    first_below = {next((match.start for match in candidates if match.stop > start), None) for start in starts}
    below_headings = [match for match in candidates if match.stop > starts[0]]
    if block.first_line is not None:  # Git's heading is only the nearest definition, which may hold several matches.
        return below_headings
    return [match for match in below_headings if match.start in first_below]


def _is_heading(line: str, heading: str) -> bool:
    """Returns whether a line starts with the heading: `def total(self):` does with `def total`, not with `def to`."""
    return re.match(re.escape(heading) + r"(?!\w)", line.strip()) is not None


def is_meant_for_every_match(draft: Draft, matches: list[Match], times_written: int, locations: Sequence[Span]) -> bool:
    """Returns whether a repeated edit goes to all its matches, as one written twice does if it fits two locations."""
    if len(matches) != times_written:
        return False
    are_apart = all(first.stop <= second.start for first, second in pairwise(matches))
    return are_apart and all(draft.overlaps(match, locations) for match in matches)


def has_added_lines_already(draft: Draft, match: Match) -> bool:
    """Returns whether the file already holds the lines that an edit adds.

    An edit that only adds lines still matches once it is applied, and must not add them a second time.
    """
    old_lines = draft.lines[match.start : match.stop]
    if _count_non_blank(match.lines) <= _count_non_blank(old_lines):
        return False
    added_count = len(match.lines) - (match.stop - match.start)
    possible_starts = range(max(0, match.start - added_count), match.start + 1)
    return any(draft.lines[start : start + len(match.lines)] == match.lines for start in possible_starts)


def has_replacement_already(draft: Draft, replace: list[str], near_matches: list[Match]) -> bool:
    """Returns whether REPLACE is in the file already, for an edit whose SEARCH is not."""
    if not replace:
        return False
    matches = find_matches(draft.lines, replace, replace)
    occurrences = matches.exact + matches.ignoring_space
    if not near_matches:
        return bool(occurrences)
    # Short code such as `return 0` may stand anywhere, so it must stand where SEARCH would have.
    return any(occurrence.overlaps(near_matches[0]) for occurrence in occurrences)


def _count_non_blank(lines: Sequence[str]) -> int:
    return sum(1 for line in lines if line.strip())
