"""A candidate is one proposed fix: an answer or a pasted diff, and the patch that came of it or why none did."""

import re
from collections.abc import Sequence
from typing import Literal

from core.errors import InputError
from core.records import Record
from core.repair.blocks import read_blocks
from core.repair.edits import Editor, Misplaced, Place, check_path
from core.repair.functions import replace_functions
from core.repair.pasted import apply_diff, as_blocks, is_diff
from core.repair.review import review
from core.repo.languages import language_of
from core.repo.outline import Span
from core.repo.snapshot import Snapshot

MAX_CANDIDATE_BYTES = 2_000_000
EditFormat = Literal["blocks", "functions"]
"""SEARCH/REPLACE blocks, or whole functions, which small models get right more often."""
_BEYOND_BLOCKS = re.compile(rb"^(deleted file|new mode|new file mode 1[02]0[70]|GIT binary|index 0+\.\.e69de29)", re.M)
"""What only a diff can say. That blob is the empty file."""


class Candidate(Record):
    number: int
    origin: Literal["greedy", "sampled", "recorded", "chat", "person", "agents"]
    given: bytes = b""
    """The answer or the diff, as it came."""
    locations: tuple[Span, ...] = ()
    """Those that the model was shown."""
    edit_format: EditFormat = "blocks"
    """The one that the model was asked for. A diff and blocks are always understood."""
    picked: tuple[Place, ...] = ()
    edited: bool = False
    rejected: bool = False

    patch: bytes | None = None
    tree: str | None = None
    """The snapshot with the patch applied."""
    loose: tuple[str, ...] = ()
    warnings: tuple[str, ...] = ()

    reason: str = ""
    """Why there is no patch."""
    search: str = ""
    places: tuple[Place, ...] = ()
    """Where the user could put the `search` that found no single place."""

    @property
    def counts(self) -> bool:
        return self.patch is not None and not self.rejected

    def patched(self, snapshot: Snapshot) -> Snapshot:
        return Snapshot(snapshot.home, self.tree or snapshot.tree, snapshot.subfolder)

    def editable(self) -> str:
        """Its edits as blocks, which unlike a diff stay right when a person adds a line."""
        if self.patch and _BEYOND_BLOCKS.search(self.patch):
            return self.patch.decode(errors="replace")
        try:
            blocks = as_blocks(self.patch) if self.patch else []
        except InputError:
            blocks = []
        return "\n\n".join(map(str, blocks)) or self.given.decode(errors="replace")


def build(snapshot: Snapshot, candidate: Candidate, context: int = 10) -> Candidate:
    """The candidate with its patch, or else its reason, worked out anew from what was given."""
    blank = candidate.but(patch=None, tree=None, loose=(), warnings=(), reason="", search="", places=())
    editor = Editor(snapshot, candidate.locations, context, {place.block: place for place in candidate.picked})
    try:
        patched = _apply(editor, candidate.given, candidate.edit_format)
        _check(snapshot, patched, snapshot.changed(patched))
    except Misplaced as error:
        return blank.but(reason=str(error), search=error.search, places=error.places)
    except InputError as error:
        return blank.but(reason=str(error))
    warnings = review(snapshot, patched).warnings
    return blank.but(patch=snapshot.diff(patched), tree=patched.tree, loose=tuple(editor.loose), warnings=warnings)


def _apply(editor: Editor, given: bytes, edit_format: EditFormat) -> Snapshot:
    if len(given) > MAX_CANDIDATE_BYTES:
        raise InputError("It is over 2 MB.")
    if b"\0" in given:
        raise InputError("It is not UTF-8 text.")
    if is_diff(given):
        return apply_diff(editor, given)
    if blocks := read_blocks(text := given.decode("utf-8-sig", "replace")):
        return editor.snapshot.with_files(editor.apply(blocks))
    if edit_format == "functions":
        return editor.snapshot.with_files(replace_functions(editor.snapshot, editor.locations, text))
    raise InputError("There is no edit in it: neither a SEARCH/REPLACE block nor a diff.")


def _check(snapshot: Snapshot, patched: Snapshot, changed: Sequence[str]) -> None:
    if not changed:
        raise InputError("It changes nothing: the edit is already in the file, or REPLACE equals SEARCH.")
    for path in changed:
        check_path(snapshot, path)
        language = language_of(path)
        if error := language.new_syntax_error(snapshot.read(path) or b"", patched.read(path) or b""):
            raise InputError(f"It leaves a syntax error in {path}: {error}.")
