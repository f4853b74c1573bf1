"""Applies all the edits of an answer or a pasted text in their order, and writes a patch as text to edit again."""

import re
from collections.abc import Sequence
from itertools import groupby

from core.errors import InputError
from core.repair.answers import Diff, Edit, read_edits
from core.repair.blocks import Block
from core.repair.diff_edits import apply_file_patches
from core.repair.edits import Editor
from core.repair.leftovers import MARKER, stands_for_code
from core.repo.diffs import read_diff
from core.repo.snapshot import Snapshot

_Step = Diff | list[Block]

# These lines of a diff describe changes that SEARCH/REPLACE blocks cannot express.
_NEEDS_A_DIFF = re.compile(
    rb"""
    ^( deleted[ ]file
     | new[ ]mode
     | new[ ]file[ ]mode[ ]1[02]0[70]   # a new executable or symbolic link
     | index[ ]\S+[ ]120000             # a symbolic link's new target
     | GIT[ ]binary
     | index[ ]0+\.\.e69de29            # a new empty file: this is the hash of the empty blob
     | [-+].*\n\\[ ]No[ ]newline
     )
    """,
    re.M | re.VERBOSE,
)
_BARE_MARKER = re.compile(r"\s*(?:<{5,}|>{5,}|={7}\s*$)")


def apply_edits(editor: Editor, edits: Sequence[Edit]) -> Snapshot:
    """Returns the editor's snapshot with all the edits applied. Raises if any of them cannot be."""
    original = editor.snapshot
    locations = editor.locations
    mixes_formats = len({type(edit) for edit in edits}) > 1
    for index, step in enumerate(_steps(edits)):
        if index and mixes_formats and _is_restated(step, Editor(original, locations), editor.snapshot):
            continue
        _apply_step(editor, step)
    return editor.snapshot


def apply_diff(editor: Editor, data: bytes) -> Snapshot:
    """Returns the editor's snapshot with a diff applied."""
    edits = read_edits(data)
    if not edits:
        raise InputError("There is no diff in it.")
    return apply_edits(editor, edits)


def editable_text(patch: bytes) -> str:
    """Returns a patch as SEARCH/REPLACE blocks, or as the diff that it is if blocks cannot say the same."""
    blocks = []
    for file in read_diff(patch):
        for hunk in file.hunks:
            search = [line.text for line in hunk if line.sign != "+"]
            replace = [line.text for line in hunk if line.sign != "-"]
            blocks.append(Block.from_parts(file.path, search, replace))
    has_misleading_line = any(
        MARKER.match(line) or _BARE_MARKER.match(line) or stands_for_code(line)
        for block in blocks
        for index, line in enumerate(block.lines)
        if index not in block.dividers
    )
    if not blocks or has_misleading_line or _NEEDS_A_DIFF.search(patch):
        return patch.decode(errors="replace")
    return "\n\n".join(str(block) for block in blocks)


def _steps(edits: Sequence[Edit]) -> list[_Step]:
    """Returns the edits, with the blocks that follow each other joined into one step."""
    steps: list[_Step] = []
    for _, group in groupby(edits, key=type):
        same_kind = list(group)
        if blocks := [edit for edit in same_kind if isinstance(edit, Block)]:
            steps.append(blocks)
        steps += [edit for edit in same_kind if isinstance(edit, Diff)]
    return steps


def _apply_step(editor: Editor, step: _Step) -> None:
    if isinstance(step, Diff):
        apply_file_patches(editor, step.files)
    else:
        editor.move_to(editor.snapshot.with_files(editor.apply(step)))


def _is_restated(step: _Step, editor: Editor, current: Snapshot) -> bool:
    """Returns whether a step only says again what the earlier ones did, as a closing summary in a diff does.

    The step is tried with `editor`, which starts from the snapshot that has none of the edits.
    """
    original = editor.snapshot
    try:
        _apply_step(editor, step)
    except InputError:
        return False
    return set(original.changed(editor.snapshot)).isdisjoint(current.changed(editor.snapshot))
