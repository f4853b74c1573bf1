"""This module reads a unified diff into files, hunks and numbered lines."""

import codecs
import io
from dataclasses import dataclass
from functools import lru_cache

from unidiff.errors import UnidiffParseError
from unidiff.patch import Hunk, PatchedFile, PatchSet

from core.errors import InputError


@dataclass(frozen=True)
class DiffLine:
    """A DiffLine is one line of a hunk, without its line ending."""

    sign: str
    """The sign is "+" for an added line, "-" for a removed line, and a space for context."""
    text: str
    old: int | None
    """This is the line's number before the patch. An added line has none."""
    new: int | None
    """This is the line's number after the patch. A removed line has none."""


@dataclass(frozen=True)
class FileDiff:
    """A FileDiff holds what a patch changes in one file."""

    path: str
    hunks: tuple[tuple[DiffLine, ...], ...]
    created: bool
    deleted: bool
    lines_above_hunks: tuple[int, ...] = ()
    """For each hunk, this is how many of the old file's lines are above it. A hunk of added lines has no other clue."""

    def count(self, sign: str) -> int:
        """Returns the number of lines that have this sign."""
        return sum(line.sign == sign for hunk in self.hunks for line in hunk)


@lru_cache(maxsize=512)
def read_diff(patch: bytes) -> tuple[FileDiff, ...]:
    """Parses a patch for display and for matching by text. Bytes that are not UTF-8 are replaced."""
    try:
        files = PatchSet(io.StringIO(patch.decode(errors="replace"), newline="\n"))
    except UnidiffParseError as error:
        raise InputError(f"The diff is malformed: {str(error).strip()}") from error
    return tuple(_read_file(file) for file in files)


def count_changed_lines(patch: bytes) -> tuple[int, int]:
    """Returns the number of lines that the patch adds, and the number that it removes."""
    files = read_diff(patch)
    added = sum(file.count("+") for file in files)
    removed = sum(file.count("-") for file in files)
    return added, removed


def size_in_words(patch: bytes) -> str:
    """Returns a label such as "+3 −1"."""
    added, removed = count_changed_lines(patch)
    return f"+{added} −{removed}"


def _read_file(file: PatchedFile) -> FileDiff:
    created = file.source_file == "/dev/null"
    deleted = file.target_file == "/dev/null"
    path = _read_path(file.source_file if deleted else file.target_file)
    return FileDiff(
        path=path,
        hunks=tuple(_read_hunk(hunk) for hunk in file),
        created=created,
        deleted=deleted,
        lines_above_hunks=tuple(_lines_above(hunk) for hunk in file),
    )


def _lines_above(hunk: Hunk) -> int:
    """Returns how many old lines are above the hunk. If it has none of its own, its header names the line above."""
    return max(0, hunk.source_start - 1) if hunk.source_length else hunk.source_start


def _read_hunk(hunk: Hunk) -> tuple[DiffLine, ...]:
    lines = []
    for line in hunk:
        if line.line_type in (" ", "-", "+"):
            text = line.value.removesuffix("\n").removesuffix("\r")
            lines.append(DiffLine(line.line_type, text, line.source_line_no, line.target_line_no))
    return tuple(lines)


def _read_path(written: str) -> str:
    """Returns the path in a diff's header, without its quotes and its `a/` or `b/`."""
    written = written.strip()
    if written.startswith('"'):  # git writes unusual bytes as C escapes.
        try:
            written = codecs.escape_decode(written[1:-1].encode())[0].decode(errors="replace")
        except ValueError as error:
            raise InputError(f"The diff is malformed: {written} is no path.") from error
    return written[2:] if written.startswith(("a/", "b/")) else written
