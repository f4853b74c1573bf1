"""Diffs that a person brings, in the states in which they arrive."""

import codecs
import re
from collections.abc import Iterator
from contextlib import suppress

from core.errors import InputError
from core.repair.blocks import Block
from core.repair.edits import Editor
from core.repo.diffs import read_diff
from core.repo.git import GitError
from core.repo.snapshot import Snapshot

_HEADER = re.compile(rb"^(?:diff --git |--- [^\n]*\n\+\+\+ )", re.M)
_SEARCH = re.compile(rb"^\s*<{5,9} ?SEARCH", re.M)


def is_diff(data: bytes) -> bool:
    header, search = _HEADER.search(_plain(data)), _SEARCH.search(data)
    return header is not None and (search is None or header.start() < search.start())


def apply_diff(editor: Editor, data: bytes) -> Snapshot:
    """As git would; failing that, hunk by hunk as edits, which forgives white space and names the cause."""
    snapshot, diff = editor.snapshot, _unwrap(data)
    complaint = ""
    for patch, options in _readings(snapshot, diff):
        try:
            return snapshot.with_patch(patch, *options)
        except GitError as error:
            complaint = complaint or str(error)
        with suppress(GitError):
            snapshot.with_patch(patch, "--reverse", *options)
            raise InputError("The diff changes nothing: it is already applied.")
    files = read_diff(diff.replace(b"\r\n", b"\n"))
    if not files or any(file.deleted or not file.hunks for file in files):
        raise InputError(f"git cannot apply the diff: {complaint}")
    return snapshot.with_files(editor.apply(as_blocks(diff.replace(b"\r\n", b"\n"))))


def as_blocks(diff: bytes) -> list[Block]:
    return [
        Block.of(
            file.path,
            search=[line.text for line in hunk if line.sign != "+"],
            replace=[line.text for line in hunk if line.sign != "-"],
        )
        for file in read_diff(diff)
        for hunk in file.hunks
    ]


def _plain(data: bytes) -> bytes:
    """Without a byte order mark, or the colours of `git diff --color`."""
    data = data.removeprefix(codecs.BOM_UTF8)
    return re.sub(rb"\x1b\[[\d;]*m", b"", data) if data.startswith(b"\x1b[") else data


def _unwrap(data: bytes) -> bytes:
    """Without the mail or the prose before it, and the fence or the mail's signature after it."""
    data = _plain(data)
    header = _HEADER.search(data)
    diff = data[header.start() if header else 0 :]
    diff = re.sub(rb"(?ms)^(?:```|-- \r?\n\d+\.\d+).*?(?=^diff --git |^--- [^\n]*\n\+\+\+ |\Z)", b"", diff)
    return diff if diff.endswith(b"\n") else diff + (b"\r\n" if b"\r\n" in diff[-200:] else b"\n")


def _readings(snapshot: Snapshot, diff: bytes) -> Iterator[tuple[bytes, tuple[str, ...]]]:
    # A diff whose own headers end in CRLF was converted as a whole, by an editor or a mail program.
    converted = diff.partition(b"\n")[0].endswith(b"\r")
    patch = diff.replace(b"\r\n", b"\n") if converted else diff
    unprefixed = not re.search(rb'^(?:diff --git|---|\+\+\+) "?[abciwo]/', patch, re.M)
    roots = [(), (f"--directory={snapshot.subfolder}",)] if snapshot.subfolder else [()]
    for root in roots:
        for strip in ("-p0", "-p1") if unprefixed else ("-p1",):
            # Counts first: git stops reading a hunk at its stated length, and would drop what an edit added.
            yield patch.rstrip(b"\n") + b"\n", (strip, "--recount", *root)
            yield patch, (strip, *root)
