"""Applies the diffs that people paste, which may be coloured, fenced, mailed, or edited by hand."""

import codecs
import re
from collections.abc import Iterator

from core.errors import InputError
from core.repair.blocks import Block
from core.repair.edits import Editor
from core.repo.diffs import read_diff
from core.repo.git import GitError
from core.repo.snapshot import Snapshot

_FILE_HEADER = re.compile(rb"^(?:diff --git |--- [^\n]*\n\+\+\+ )", re.M)  # "diff --git", or "---" above "+++"
_SEARCH_MARKER = re.compile(rb"^\s*<{5,9} ?SEARCH", re.M)
_COLOUR_CODE = re.compile(rb"\x1b\[[\d;]*m")
_PREFIXED_PATH = re.compile(rb'^(?:diff --git|---|\+\+\+) "?[abciwo]/', re.M)  # "--- a/x.py", but not "--- x.py"
_TRAILING_TEXT = re.compile(
    rb"""
    ^(?: ``` | --[ ]\r?\n\d+\.\d+ )                             # a fence, or the signature of `git format-patch`,
    .*?                                                         # and whatever follows it,
    (?= ^diff[ ]--git[ ] | ^---[ ][^\n]*\n\+\+\+[ ] | \Z )      # up to the next file's header or the end
    """,
    re.M | re.S | re.VERBOSE,
)


def is_diff(data: bytes) -> bool:
    """Returns whether a text has a diff's file header, with no SEARCH marker before it."""
    header = _FILE_HEADER.search(_without_bom_and_colours(data))
    if header is None:
        return False
    search_marker = _SEARCH_MARKER.search(data)
    return search_marker is None or header.start() < search_marker.start()


def apply_diff(editor: Editor, data: bytes) -> Snapshot:
    """Returns the editor's snapshot with a diff applied.

    Git tries first. If it fails, each hunk is applied as a block, which forgives white space and names the cause.
    """
    snapshot = editor.snapshot
    diff = _extract_diff(data)
    first_error = ""
    for patch, options in _git_apply_attempts(snapshot, diff):
        try:
            return snapshot.with_patch(patch, *options)
        except GitError as error:
            first_error = first_error or str(error)
        if _applies_in_reverse(snapshot, patch, options):
            raise InputError("The diff changes nothing: it is already applied.")

    diff = diff.replace(b"\r\n", b"\n")
    files = read_diff(diff)
    if not files or any(file.deleted or not file.hunks for file in files):
        raise InputError(f"git cannot apply the diff: {first_error}")
    return snapshot.with_files(editor.apply(diff_as_blocks(diff)))


def diff_as_blocks(diff: bytes) -> list[Block]:
    """Returns one SEARCH/REPLACE block for each hunk."""
    blocks = []
    for file in read_diff(diff):
        for hunk in file.hunks:
            search = [line.text for line in hunk if line.sign != "+"]
            replace = [line.text for line in hunk if line.sign != "-"]
            blocks.append(Block.from_parts(file.path, search, replace))
    return blocks


def _without_bom_and_colours(data: bytes) -> bytes:
    """Removes a byte order mark, and the colours of `git diff --color`."""
    data = data.removeprefix(codecs.BOM_UTF8)
    is_coloured = data.startswith(b"\x1b[")
    return _COLOUR_CODE.sub(b"", data) if is_coloured else data


def _extract_diff(data: bytes) -> bytes:
    """Returns the diff without the mail or prose before it, and without the fence or signature after it."""
    diff = _without_bom_and_colours(data)
    if header := _FILE_HEADER.search(diff):
        diff = diff[header.start() :]
    diff = _TRAILING_TEXT.sub(b"", diff)
    if not diff.endswith(b"\n"):
        diff += b"\r\n" if b"\r\n" in diff[-200:] else b"\n"
    return diff


def _git_apply_attempts(snapshot: Snapshot, diff: bytes) -> Iterator[tuple[bytes, list[str]]]:
    """Yields each patch and list of options that `git apply` should try, in order."""
    # A diff whose own headers end in CRLF was converted as a whole, by an editor or a mail program.
    first_line = diff.partition(b"\n")[0]
    patch = diff.replace(b"\r\n", b"\n") if first_line.endswith(b"\r") else diff

    strip_options = ["-p1"] if _PREFIXED_PATH.search(patch) else ["-p0", "-p1"]
    directory_choices: list[list[str]] = [[]]
    if snapshot.subfolder:
        directory_choices.append([f"--directory={snapshot.subfolder}"])
    for directory_options in directory_choices:
        for strip_option in strip_options:
            # Recounting comes first. Git stops reading a hunk at its stated length, and would drop added lines.
            yield patch.rstrip(b"\n") + b"\n", [strip_option, "--recount", *directory_options]
            yield patch, [strip_option, *directory_options]


def _applies_in_reverse(snapshot: Snapshot, patch: bytes, options: list[str]) -> bool:
    try:
        snapshot.with_patch(patch, "--reverse", *options)
    except GitError:
        return False
    return True
