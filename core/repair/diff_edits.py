"""Applies a diff. Git does so wherever it would put the lines as they are meant; elsewhere each hunk is a block."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from core.errors import InputError
from core.repair.blocks import Block
from core.repair.draft import usual_newline
from core.repair.edits import Editor
from core.repair.file_patches import FilePatch
from core.repair.hunks import Hunk
from core.repair.leftovers import check_nothing_omitted
from core.repair.matching import has_text
from core.repair.path_rules import check_path, check_path_name
from core.repo.git import GitError
from core.repo.paths import resolve_path
from core.repo.snapshot import Snapshot
from core.repo.source import Source

GIT_CONTEXT_LINES = 3


def apply_file_patches(editor: Editor, files: Sequence[FilePatch]) -> None:
    """Applies the files of one diff, and moves the editor on to the snapshot that results."""
    for batch in _batches(files):
        prepared = [_prepared(file) for file in _with_real_paths(editor.snapshot, batch)]
        if patched := _applied_by_git(editor.snapshot, prepared):
            editor.move_to(patched)
            editor.continue_in(prepared[-1].new_path)
            continue
        if _applied_by_git(editor.snapshot, prepared, reverse=True) and _can_tell_if_applied(prepared):
            raise InputError("The diff changes nothing: it is already applied.")
        # A copy is made of the file as it was before the diff.
        for file in sorted(prepared, key=lambda file: file.move != "copy"):
            editor.move_to(_applied_by_git(editor.snapshot, [file]) or _applied_as_blocks(editor, file))
        editor.continue_in(prepared[-1].new_path)


def _batches(files: Sequence[FilePatch]) -> Iterator[list[FilePatch]]:
    """Splits a diff before each file that builds on the result of an earlier one."""
    batch: list[FilePatch] = []
    writers: dict[str | None, FilePatch] = {}
    for file in files:
        writer = writers.get(file.old_path) if file.old_path else None
        # In git's diffs, a copy is of the old file, and two renames may swap their files.
        if writer and file.move != "copy" and not (file.move and writer.move):
            yield batch
            batch = []
            writers = {}
        batch.append(file)
        writers[file.new_path] = file
    yield batch


def _with_real_paths(snapshot: Snapshot, files: Sequence[FilePatch]) -> list[FilePatch]:
    """Returns the files with paths from the repository's root, though the diff's may start in the subfolder."""
    for file in files:
        check_path_name(file.old_path or file.path)
        check_path_name(file.path)
    old_paths = [file.old_path for file in files if file.old_path]
    starts_in_subfolder = any(
        path not in snapshot.entries and f"{snapshot.subfolder}/{path}" in snapshot.entries for path in old_paths
    )
    prefix = f"{snapshot.subfolder}/" if starts_in_subfolder else ""

    resolved = []
    for file in files:
        old_path = file.old_path and prefix + file.old_path.removeprefix("./")
        new_path = file.new_path and prefix + file.new_path.removeprefix("./")
        fills_empty_file = [(hunk.first_line, hunk.old_lines) for hunk in file.hunks] == [(1, [])]
        if fills_empty_file and not file.move and old_path not in snapshot.entries:
            old_path = None  # Git too takes "@@ -0,0" in a file that is missing for a new file.
        if old_path and new_path and not file.move:
            old_path = new_path = _edited_path(snapshot, old_path, new_path)
        resolved.append(replace(file, old_path=old_path, new_path=new_path))
    return resolved


def _edited_path(snapshot: Snapshot, old_path: str, new_path: str) -> str:
    """Returns the file that a header means. One of its names may be a backup's, as in `diff -u a.py.orig a.py`."""
    for path in (new_path, old_path):
        if path in snapshot.entries:
            return path
    resolved = resolve_path(new_path, snapshot.files) or resolve_path(old_path, snapshot.files)
    return resolved or new_path


def _prepared(file: FilePatch) -> FilePatch:
    """Checks that a written diff leaves no code out, and numbers the lines of a new file."""
    if not file.is_from_git:
        for hunk in file.hunks:
            check_nothing_omitted(f"The diff of {file.path}", hunk.old_lines, hunk.new_lines)
    if file.old_path is not None or not file.hunks:
        return file
    if any(has_text(hunk.old_lines) for hunk in file.hunks):
        raise InputError(f"The diff creates {file.path}, but not all of its lines start with +.")
    if len(file.hunks) > 1:
        raise InputError(f"The diff creates {file.path} in several pieces, so some of it may be left out.")
    lines = tuple(f"+{line[1:]}" if line[0] == " " else line for line in file.hunks[0].lines)
    return replace(file, hunks=[Hunk(lines, first_line=1)])


def _applied_by_git(snapshot: Snapshot, files: Sequence[FilePatch], *, reverse: bool = False) -> Snapshot | None:
    """Returns the patched snapshot, or None if git refuses the files or might misplace their lines."""
    if any(hunk.first_line is None for file in files for hunk in file.hunks):
        return None
    options = ["--reverse"] if reverse else _git_options(snapshot, files)
    if options is not None:
        with suppress(GitError):
            return snapshot.with_patch(b"".join(file.for_git() for file in files), *options)
    return None


def _git_options(snapshot: Snapshot, files: Sequence[FilePatch]) -> list[str] | None:
    """Returns the options with which `git apply` puts the lines as they are meant, or None if there are none.

    Git takes a hunk that has no context below it for the end of the file, unless it is told to trust the numbers.
    """
    edits = [file for file in files if file.hunks and file.old_path in snapshot.files]
    contents = dict(snapshot.contents(file.old_path or "" for file in edits))
    open_hunks = []
    can_trust_numbers = True
    for file in edits:
        source = Source(file.old_path or "", contents[file.old_path or ""])
        is_made_from_this = bool(file.old_blob) and snapshot.entries[source.path].blob.startswith(file.old_blob)
        if not is_made_from_this and _needs_converting(source, file):
            return None
        open_in_file = [hunk for hunk in file.hunks if hunk.ends_in_a_change]
        if open_in_file and not all(_is_at_its_number(source, hunk) for hunk in file.hunks):
            can_trust_numbers = False
        open_hunks += open_in_file
    if can_trust_numbers:
        return ["--unidiff-zero"]
    return [] if all(hunk.leading_context >= GIT_CONTEXT_LINES for hunk in open_hunks) else None


def _needs_converting(source: Source, file: FilePatch) -> bool:
    """Returns whether the added lines, byte for byte, would not suit the file's encoding or line endings."""
    added_lines = [line for hunk in file.hunks for line in hunk.added_lines]
    if usual_newline(source.data) == b"\r\n" and not any(line.endswith("\r") for line in added_lines):
        return True
    if source.bom and any(hunk.first_line == 1 and not hunk.old_lines for hunk in file.hunks):
        return True
    return source.encoding != "utf-8" and not all(line.isascii() for line in added_lines)


def _is_at_its_number(source: Source, hunk: Hunk) -> bool:
    """Returns whether the file has the hunk's old lines where its header says, white space apart."""
    if hunk.first_line is None or hunk.first_line > len(source.lines) + 1:
        return False
    written = [_decoded(source, line, "replace").strip() for line in hunk.old_lines]
    actual = source.lines[hunk.first_line - 1 : hunk.first_line - 1 + len(written)]
    return written == [line.strip() for line in actual]


def _can_tell_if_applied(files: Sequence[FilePatch]) -> bool:
    """Returns False if a hunk only removes lines and has no context, since its reverse applies to any file."""
    return all(hunk.new_lines or file.new_path is None for file in files for hunk in file.hunks)


def _applied_as_blocks(editor: Editor, file: FilePatch) -> Snapshot:
    """Applies a file that git does not. This forgives white space and wrong numbers, or names the cause."""
    snapshot = editor.snapshot
    if file.old_path is not None and file.old_path not in snapshot.entries:
        raise InputError(f"The diff is for {file.old_path}, which is not in the repository.")
    if file.new_path != file.old_path and file.new_path in snapshot.entries:
        raise InputError(f"The diff creates {file.new_path}, which exists already.")
    if file.binary_lines and file.binary_lines[0].startswith("Binary files"):
        raise InputError(f"The diff lacks the content of the binary file {file.path}. Make it with git diff --binary.")
    check_path(snapshot, file.old_path or file.path)
    if file.old_path is None or file.binary_lines:
        return _with_patch(snapshot, file)

    if file.hunks:
        snapshot = snapshot.with_files({file.old_path: _edited_content(editor, snapshot.source(file.old_path), file)})
    if file.new_path is None:
        says_what_it_deletes = bool(file.hunks or file.old_blob)
        if says_what_it_deletes and has_text(snapshot.source(file.old_path).lines):
            raise InputError(f"The diff deletes {file.path}, but the file has lines that the diff does not.")
        return snapshot.with_files({file.old_path: None})
    if file.move or file.changes_mode:
        return _with_patch(snapshot, replace(file, hunks=[]))
    return snapshot


def _with_patch(snapshot: Snapshot, file: FilePatch) -> Snapshot:
    try:
        return snapshot.with_patch(file.for_git())
    except GitError as error:
        raise InputError(f"git cannot apply the diff: {error}") from error


def _edited_content(editor: Editor, source: Source, file: FilePatch) -> bytes:
    """Returns the file with its hunks applied, in its own encoding and with its own line endings."""
    insertions: dict[int, list[str]] = {}
    for hunk in file.hunks:
        if not hunk.old_lines:
            insertions.setdefault(_insertion_index(source, hunk, file), []).extend(_new_text(source, hunk))
    for index in sorted(insertions, reverse=True):  # Inserting the last first keeps the indexes of the others valid.
        editor.insert(source.path, index, insertions[index])

    blocks = [_as_block(source, hunk) for hunk in file.hunks if hunk.old_lines]
    content = editor.apply(blocks).get(source.path, source.data)
    if any(hunk.lacks_final_newline("+") for hunk in file.hunks):
        return content.removesuffix(usual_newline(source.data))
    if any(hunk.lacks_final_newline("-") for hunk in file.hunks) and content and not content.endswith(b"\n"):
        return content + usual_newline(source.data)
    return content


def _insertion_index(source: Source, insertion: Hunk, file: FilePatch) -> int:
    """Returns where a hunk without context goes. Only its number can tell, so the other hunks' must be right."""
    if insertion.is_at_end or not source.lines:
        return len(source.lines)
    if insertion.first_line is None:
        raise InputError(f"A hunk adds lines to {source.path}, but has no context or line number that says where.")
    if not all(_is_at_its_number(source, hunk) for hunk in file.hunks if hunk.first_line is not None):
        raise InputError(f"A hunk adds lines to {source.path} with no context, and the line numbers do not fit it.")
    return insertion.first_line - 1


def _as_block(source: Source, hunk: Hunk) -> Block:
    search = [_decoded(source, line, "replace") for line in hunk.old_lines]
    block = Block.from_parts(source.path, search, _new_text(source, hunk))
    first_line = len(source.lines) - len(search) + 1 if hunk.is_at_end else hunk.first_line
    return replace(block, first_line=first_line, headings=hunk.headings, is_hunk=True)


def _new_text(source: Source, hunk: Hunk) -> list[str]:
    """Returns the hunk's new lines. Context reads as the file's own lines do, and an added line keeps every byte."""
    return [
        _decoded(source, line[1:], "surrogateescape" if line[0] == "+" else "replace")
        for line in hunk.lines
        if line[0] in " +"
    ]


def _decoded(source: Source, line: str, errors: str) -> str:
    """Returns a diff's line as text. A model writes UTF-8, whereas git copies the bytes of the file."""
    data = line.removeprefix("\ufeff").removesuffix("\r").encode(errors="surrogateescape")
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode(source.encoding, errors)
