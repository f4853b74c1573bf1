"""Reading a unified diff into files, hunks and numbered lines."""

import codecs
import io
from dataclasses import dataclass
from functools import lru_cache

from unidiff.errors import UnidiffParseError
from unidiff.patch import PatchSet

from core.errors import InputError


@dataclass(frozen=True)
class DiffLine:
    sign: str
    """One of space, minus and plus."""
    text: str
    old: int | None
    new: int | None


@dataclass(frozen=True)
class FileDiff:
    path: str
    hunks: tuple[tuple[DiffLine, ...], ...]
    created: bool
    deleted: bool

    def count(self, sign: str) -> int:
        return sum(line.sign == sign for hunk in self.hunks for line in hunk)


@lru_cache(maxsize=512)
def read_diff(patch: bytes) -> tuple[FileDiff, ...]:
    """For display and for matching by text: bytes that are not UTF-8 do not survive."""
    try:
        files = PatchSet(io.StringIO(patch.decode(errors="replace"), newline="\n"))
    except UnidiffParseError as error:
        raise InputError(f"The diff is malformed: {str(error).strip()}") from error
    return tuple(
        FileDiff(
            path=_path(file.source_file if file.target_file == "/dev/null" else file.target_file),
            hunks=tuple(
                tuple(
                    DiffLine(line.line_type, _bare(line.value), line.source_line_no, line.target_line_no)
                    for line in hunk
                    if line.line_type in (" ", "-", "+")
                )
                for hunk in file
            ),
            created=file.source_file == "/dev/null",
            deleted=file.target_file == "/dev/null",
        )
        for file in files
    )


def size(patch: bytes) -> tuple[int, int]:
    """Lines added and removed."""
    files = read_diff(patch)
    return sum(file.count("+") for file in files), sum(file.count("-") for file in files)


def size_in_words(patch: bytes) -> str:
    return "+{} −{}".format(*size(patch))


def _bare(line: str) -> str:
    return line.removesuffix("\n").removesuffix("\r")


def _path(written: str) -> str:
    written = written.strip()
    if written.startswith('"'):  # git writes unusual bytes as C escapes.
        try:
            written = codecs.escape_decode(written[1:-1].encode())[0].decode(errors="replace")
        except ValueError as error:
            raise InputError(f"The diff is malformed: {written} is no path.") from error
    return written[2:] if written.startswith(("a/", "b/")) else written
