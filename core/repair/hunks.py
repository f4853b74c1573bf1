"""Reads a diff's hunks by their lines. The counts in a hunk's header only settle what the lines leave open."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import takewhile

from core.errors import InputError
from core.repair.blocks import is_end_marker, is_start_marker
from core.repair.leftovers import stands_for_code

HUNK_HEADER = re.compile(r"@@(?!@)")

_NUMBERED_HEADER = re.compile(  # @@ -12,3 +12,4 @@
    r"@@ *-(?P<start>\d{1,9})(?:,(?P<old_count>\d{1,9}))? +\+\d+(?:,(?P<new_count>\d{1,9}))? *@@"
)
_COMMIT_HEADER = re.compile(r"From [0-9a-f]+ Mon Sep 17 00:00:00 2001|commit [0-9a-f]{40}.*\n(?:Author|Merge):")
_END_OF_HUNK = re.compile(r"@@|diff -|```|~~~|\*\*\* (?:Begin|End|Add|Update|Delete|Move) ")
_LIST_ITEM_OR_RULE = re.compile(r"-(?: |   )\S|-{3,}\s*$")  # "- it works" or "---", as Markdown has them
_SIGNATURE = re.compile(r"-- ?\r?\n(?!diff |```)[^-+@\\\s]")  # "-- " above "2.39.5", which ends a mail


@dataclass(frozen=True)
class Hunk:
    """A Hunk is one run of a diff's lines, with whatever its header says about where they belong."""

    lines: tuple[str, ...]
    """Each line starts with its sign. A backslash starts git's note that the line above has no line ending."""
    first_line: int | None = None
    """This is the number of its first old line. A hunk that only inserts goes before this line."""
    headings: tuple[str, ...] = ()
    """The hunk belongs below these lines of the file, such as the `def total():` of `@@ def total():`."""
    is_at_end: bool = False
    has_right_counts: bool = False

    @property
    def old_lines(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] in " -"]

    @property
    def new_lines(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] in " +"]

    @property
    def added_lines(self) -> list[str]:
        return [line[1:] for line in self.lines if line[0] == "+"]

    @property
    def has_changes(self) -> bool:
        return any(line[0] in "+-" for line in self.lines)

    @property
    def leading_context(self) -> int:
        """Returns the number of unchanged lines above its first change."""
        return len(list(takewhile(lambda line: line[0] == " ", self.lines)))

    @property
    def ends_in_a_change(self) -> bool:
        signs = [line[0] for line in self.lines if line[0] != "\\"]
        return signs[-1] != " "

    def lacks_final_newline(self, sign: str) -> bool:
        """Returns whether git's note follows a removed line (for the sign "-") or an added one (for "+")."""
        return any(line[0] == "\\" and self.lines[index][0] == sign for index, line in enumerate(self.lines[1:]))

    def without_carriage_returns(self) -> "Hunk":
        return replace(self, lines=tuple(line.removesuffix("\r") for line in self.lines))


def read_hunks(lines: Sequence[str], index: int, *, is_fenced: bool, in_git_diff: bool) -> tuple[list[Hunk], int]:
    """Reads the hunk at `index`, which need not have a header. Returns its parts, and the index of the next line.

    A hunk has several parts if a line such as `...` stands between its changes.
    """
    headers = list(takewhile(HUNK_HEADER.match, (lines[position] for position in range(index, len(lines)))))
    start = index + len(headers)
    numbers = _NUMBERED_HEADER.match(headers[-1]) if headers else None

    counted_stop = _stop_by_counts(lines, start, numbers, in_git_diff) if numbers else None
    if counted_stop is not None and _nothing_is_left_over(lines, counted_stop, is_fenced):
        stop = counted_stop
        parts = [list(lines[start:stop])]
    else:
        stop = _stop_by_lines(lines, start, is_fenced)
        parts = _split_at_gaps(lines[start:stop])
    if start == stop:
        raise InputError(f"The diff is incomplete: the hunk at line {index + 1} has no lines.")

    hunks = [Hunk(tuple(_with_sign(line) for line in part)) for part in parts]
    hunks[0] = replace(
        hunks[0],
        first_line=_first_line(numbers, hunks[0]),
        headings=tuple(filter(None, map(_heading, headers))),
        has_right_counts=stop == counted_stop,
    )
    if stop < len(lines) and lines[stop].rstrip() == "*** End of File":
        hunks[-1] = replace(hunks[-1], is_at_end=True)
        stop += 1
    return [hunk for hunk in hunks if hunk.has_changes], stop


def starts_hunk_without_header(lines: Sequence[str], index: int, *, is_surely_a_diff: bool, is_fenced: bool) -> bool:
    """Returns whether the lines from `index` on are changes with no `@@` line above them."""
    stop = _next_boundary(lines, index)
    if stop < len(lines) and is_end_marker(lines[stop]):
        return False  # They are a block that lacks its start marker.
    if any(is_start_marker(line) for line in lines[index:stop]):
        return False
    if is_surely_a_diff:
        return _last_change(lines, index, is_fenced) is not None
    all_have_signs = all(_has_sign(line) or stands_for_code(line) for line in lines[index:stop])
    return all_have_signs and any(_is_sure_change(line) for line in lines[index:stop])


def starts_commit(lines: Sequence[str], index: int) -> bool:
    """Returns whether a commit starts at this index, as `git format-patch` or `git show` writes one."""
    return _COMMIT_HEADER.match("\n".join(lines[index : index + 2])) is not None


def is_plain_header(lines: Sequence[str], index: int) -> bool:
    """Returns whether a `---` line and a `+++` line start at this index."""
    return lines[index].startswith("--- ") and index + 1 < len(lines) and lines[index + 1].startswith("+++ ")


def _stop_by_counts(lines: Sequence[str], start: int, numbers: re.Match[str], in_git_diff: bool) -> int | None:
    """Returns where the hunk ends if it has as many lines as its header claims, or None if it has fewer."""
    old_count = int(numbers["old_count"] or 1)
    new_count = int(numbers["new_count"] or 1)
    index = start
    while old_count > 0 or new_count > 0:
        if index == len(lines) or not _has_sign(lines[index]):
            return None
        # Git starts each file with "diff --git". Elsewhere, counts that are too high would take in the next header.
        if not in_git_diff and _is_header_above_hunk(lines, index):
            return None
        sign = _with_sign(lines[index])[0]
        if sign in " -":
            old_count -= 1
        if sign in " +":
            new_count -= 1
        index += 1
    if index < len(lines) and lines[index].startswith("\\"):
        index += 1
    return index if old_count == 0 and new_count == 0 else None


def _nothing_is_left_over(lines: Sequence[str], index: int, is_fenced: bool) -> bool:
    """Returns whether the lines from `index` on hold no more of the hunk."""
    goes_on_with_context = index < len(lines) and lines[index].startswith(" ")
    return not goes_on_with_context and _last_change(lines, index, is_fenced) is None


def _stop_by_lines(lines: Sequence[str], start: int, is_fenced: bool) -> int:
    """Returns where the hunk ends: after its last change and the context that follows it."""
    stop = _next_boundary(lines, start)
    if not is_fenced:  # Prose may follow.
        last_change = _last_change(lines, start, is_fenced)
        context_start = start if last_change is None else last_change + 1
        context = takewhile(lambda line: _has_sign(line) and not line.startswith("-"), lines[context_start:stop])
        stop = context_start + len(list(context))
    while stop > start and lines[stop - 1] in ("", "\r"):
        stop -= 1
    return stop


def _last_change(lines: Sequence[str], start: int, is_fenced: bool) -> int | None:
    """Returns the index of the last added or removed line before the next boundary, or None if there is none."""
    last_change = None
    may_be_prose = False
    for index in range(start, _next_boundary(lines, start)):
        line = lines[index]
        if _is_sure_change(line) or (line.startswith("-") and not may_be_prose):
            last_change = index
            may_be_prose = False
        elif not is_fenced and not line.startswith((" ", "\\")):
            may_be_prose = True
    return last_change


def _next_boundary(lines: Sequence[str], start: int) -> int:
    """Returns the index of the first line that cannot belong to the hunk, such as a header or a fence."""
    for index in range(start, len(lines)):
        line = lines[index]
        is_marker = not line.startswith(" ") and (is_start_marker(line) or is_end_marker(line))
        is_header = _END_OF_HUNK.match(line) or starts_commit(lines, index) or _is_header_above_hunk(lines, index)
        if is_marker or is_header or _SIGNATURE.match("\n".join(lines[index : index + 2])):
            return index
    return len(lines)


def _is_header_above_hunk(lines: Sequence[str], index: int) -> bool:
    """Tells a file's header from a removed line "-- x" above an added line "++ y"."""
    if not is_plain_header(lines, index):
        return False
    is_above_hunk = index + 2 < len(lines) and HUNK_HEADER.match(lines[index + 2]) is not None
    names_a_file = re.search(r"\w[./]\w", lines[index] + lines[index + 1]) is not None
    return is_above_hunk or names_a_file


def _split_at_gaps(lines: Sequence[str]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    for line in lines:
        if not _has_sign(line) and stands_for_code(line):
            parts.append([])
        else:
            parts[-1].append(line)
    return parts


def _first_line(numbers: re.Match[str] | None, hunk: Hunk) -> int | None:
    if numbers is None:
        return None
    if hunk.old_lines:
        return max(1, int(numbers["start"]))
    # With a count of 0, the number is that of the line above. With another count, it could be above or below.
    return int(numbers["start"]) + 1 if numbers["old_count"] == "0" else None


def _heading(header: str) -> str:
    """Returns the "def f():" of "@@ def f():", of "@@ def f(): @@" or of "@@ -1 +1 @@ def f():"."""
    between, _, after = header.removeprefix("@@").partition("@@")
    heading = after.strip() or between.strip()
    return heading if re.search(r"[^\W\d]", heading) else ""


def _has_sign(line: str) -> bool:
    """Returns whether a hunk can hold the line as it is. An empty line is context that has lost its space."""
    return line in ("", "\r") or line[0] in " +-" or line.startswith("\\ ")


def _with_sign(line: str) -> str:
    """Returns the line, as context if it has no sign."""
    return line if line not in ("", "\r") and _has_sign(line) else f" {line}"


def _is_sure_change(line: str) -> bool:
    return line.startswith(("+", "-")) and not _LIST_ITEM_OR_RULE.match(line)
