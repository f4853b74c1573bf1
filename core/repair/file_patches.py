"""Reads the header that a diff has for each file, in the forms of git, of `diff -u` and of Codex."""

import codecs
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from core.errors import InputError
from core.repair.hunks import Hunk, is_plain_header

_CODEX_HEADER = re.compile(r"\*\*\* (?P<action>Add|Update|Delete) File:(?P<path>.+)")
_CODEX_MOVE = "*** Move to:"
_MODE_OR_INDEX = re.compile(r"(?:old|new|new file|deleted file) mode \d+$|index \w+\.\.\w+|(?:dis)?similarity index ")
_MOVE = re.compile(r"(?P<kind>rename|copy) (?P<side>from|to) (?P<path>.+)")
_BINARY_DATA = re.compile(r"(?:literal|delta) \d+$")
_USUAL_PREFIX = re.compile(r"^[abciwo]/")  # Git writes "a/" and "b/", or the others under diff.mnemonicPrefix.
_TIME_STAMP = re.compile(r"\t.*| \d{4}-\d\d-\d\d[ T]\d\d:\d\d.*")
_EPOCH = re.compile(r"\t(?:1970-01-01|1969-12-31) \d\d:\d\d:00(?:\.0+)? ")  # `diff -N` dates a missing file so.


@dataclass
class FilePatch:
    """A FilePatch is the part of a diff that is about one file. `core.repo.diffs` has the simpler form for display."""

    old_path: str | None
    """This is None for a new file."""
    new_path: str | None
    """This is None for a deleted file."""
    move: str = ""
    """This is "rename" or "copy" if the file is either."""
    git_lines: list[str] = field(default_factory=list)
    """These are the lines of git's header that name no path, such as "new mode 100755"."""
    binary_lines: list[str] = field(default_factory=list)
    hunks: list[Hunk] = field(default_factory=list)
    has_git_header: bool = False

    @property
    def path(self) -> str:
        return self.new_path or self.old_path or ""

    @property
    def is_edit_in_place(self) -> bool:
        """Returns whether the file is neither new, deleted, renamed nor copied."""
        return bool(self.old_path and self.new_path) and not self.move

    @property
    def changes_mode(self) -> bool:
        return any(line.startswith("new mode ") for line in self.git_lines)

    @property
    def old_blob(self) -> str:
        """Returns the start of the id of the content that the diff was made from, or "" if it does not say."""
        index_lines = [line for line in self.git_lines if line.startswith("index ")]
        return index_lines[0].removeprefix("index ").partition("..")[0] if index_lines else ""

    @property
    def is_from_git(self) -> bool:
        """Returns whether this looks like git's own output, and not like something that a model or a person wrote."""
        return bool(self.old_blob) and all(hunk.has_right_counts for hunk in self.hunks)

    def for_git(self) -> bytes:
        """Returns the patch as git would write it, with true counts. Each hunk must have its first line's number."""
        old_name = _quoted(f"a/{self.old_path or self.path}")
        new_name = _quoted(f"b/{self.path}")
        lines = [f"diff --git {old_name} {new_name}"]
        if self.old_path is None and not any(line.startswith("new file") for line in self.git_lines):
            lines.append("new file mode 100644")
        if self.new_path is None and not any(line.startswith("deleted file") for line in self.git_lines):
            lines.append("deleted file mode 100644")
        if self.move:
            lines += [f"{self.move} from {_quoted(self.old_path or '')}", f"{self.move} to {_quoted(self.path)}"]
        lines += self.git_lines + self.binary_lines
        if self.hunks:
            lines.append(f"--- {old_name if self.old_path else '/dev/null'}")
            lines.append(f"+++ {new_name if self.new_path else '/dev/null'}")
        growth = 0
        for hunk in sorted(self.hunks, key=lambda hunk: hunk.first_line or 1):
            first_line = hunk.first_line or 1
            old_count = len(hunk.old_lines)
            new_count = len(hunk.new_lines)
            old_start = first_line if old_count else first_line - 1
            lines += [f"@@ -{old_start},{old_count} +{max(0, first_line + growth)},{new_count} @@", *hunk.lines]
            growth += new_count - old_count
        return "".join(f"{line}\n" for line in lines).encode(errors="surrogateescape")


def read_file_header(lines: Sequence[str], index: int) -> tuple[FilePatch, int] | None:
    """Returns the file whose header starts at `index` and the index of the next line, or None if none starts there."""
    if lines[index].startswith("diff --git "):
        return _read_git_header(lines, index)
    if is_plain_header(lines, index):
        old_path, new_path = _without_prefixes(_header_path(lines[index]), _header_path(lines[index + 1]))
        if _EPOCH.search(lines[index]):
            old_path = None
        if _EPOCH.search(lines[index + 1]):
            new_path = None
        return FilePatch(old_path, new_path), index + 2
    if header := _CODEX_HEADER.match(lines[index]):
        path = header["path"].strip()
        next_line = _line_at(lines, index + 1)
        if header["action"] == "Add":
            return FilePatch(None, path), index + 1
        if header["action"] == "Delete":
            return FilePatch(path, None), index + 1
        if next_line.startswith(_CODEX_MOVE):
            return FilePatch(path, next_line.removeprefix(_CODEX_MOVE).strip(), move="rename"), index + 2
        return FilePatch(path, path), index + 1
    return None


def _read_git_header(lines: Sequence[str], index: int) -> tuple[FilePatch, int]:
    names = _line_at(lines, index).removeprefix("diff --git ").strip()
    file = FilePatch(None, None, has_git_header=True)
    moved_paths = {}
    index += 1
    while True:
        line = _line_at(lines, index)
        if move := _MOVE.match(line):
            file.move = move["kind"]
            moved_paths[move["side"]] = _unquoted(move["path"])
        elif _MODE_OR_INDEX.match(line):
            file.git_lines.append(line)
        else:
            break
        index += 1

    is_new = any(line.startswith("new file") for line in file.git_lines)
    is_deleted = any(line.startswith("deleted file") for line in file.git_lines)
    old_name, new_name = _split_names(names)
    if index < len(lines) and is_plain_header(lines, index):
        old_header_path = _header_path(lines[index])
        new_header_path = _header_path(lines[index + 1])
        is_new = is_new or old_header_path is None
        is_deleted = is_deleted or new_header_path is None
        if old_header_path and new_header_path:
            old_name, new_name = old_header_path, new_header_path
        index += 2

    if file.move:
        file.old_path = moved_paths.get("from")
        file.new_path = moved_paths.get("to")
        if not file.old_path or not file.new_path:
            raise InputError(f"The diff is incomplete: a {file.move} lacks one of its two paths.")
    else:
        old_path, new_path = _without_prefixes(old_name, new_name)
        file.old_path = None if is_new else old_path
        file.new_path = None if is_deleted else new_path
    file.binary_lines = _binary_lines(lines, index)
    return file, index + len(file.binary_lines)


def _binary_lines(lines: Sequence[str], start: int) -> list[str]:
    """Returns git's encoding of a binary file, or its note that there is one, or nothing for a text file."""
    first_line = _line_at(lines, start)
    if first_line.startswith("Binary files "):
        return [first_line]
    if first_line != "GIT binary patch":
        return []
    index = start + 1
    while _BINARY_DATA.match(_line_at(lines, index)):  # There is one run of lines for each direction.
        while _line_at(lines, index):
            index += 1
        index += 1
    return [_line_at(lines, position) for position in range(start, index)]


def _line_at(lines: Sequence[str], index: int) -> str:
    return lines[index].removesuffix("\r") if index < len(lines) else ""


def _split_names(names: str) -> tuple[str, str]:
    """Splits the "a/x y.py b/x y.py" of a `diff --git` line. Both name the same file, so the middle space divides."""
    words = names.split(" ")
    middle = len(words) // 2
    return _unquoted(" ".join(words[:middle])), _unquoted(" ".join(words[middle:]))


def _header_path(line: str) -> str | None:
    """Returns the path in a `---` or `+++` line, or None for /dev/null."""
    path = _unquoted(_TIME_STAMP.sub("", line[4:]).strip())
    return None if path == "/dev/null" else path


def _without_prefixes(old_name: str | None, new_name: str | None) -> tuple[str | None, str | None]:
    """Drops the "a/" and "b/" from the two names, or whichever first folders are all that tells them apart."""
    if old_name and new_name:
        if old_name == new_name:
            return old_name, new_name
        old_rest = old_name.partition("/")[2]
        if old_rest and old_rest == new_name.partition("/")[2]:
            return old_rest, old_rest
    return old_name and _USUAL_PREFIX.sub("", old_name), new_name and _USUAL_PREFIX.sub("", new_name)


def _unquoted(written: str) -> str:
    """Undoes the quotes and C escapes in which git writes a path with unusual bytes."""
    if not written.startswith('"'):
        return written
    try:
        return os.fsdecode(codecs.escape_decode(os.fsencode(written[1:-1]))[0])
    except ValueError as error:
        raise InputError(f"The diff is malformed: {written} is no path.") from error


def _quoted(path: str) -> str:
    """Writes a path with C escapes, so that git reads no character of it as part of the header."""
    escaped = re.sub(rb"[^\w./-]", lambda match: b"\\%03o" % ord(match[0]), os.fsencode(path))
    return f'"{escaped.decode()}"'
