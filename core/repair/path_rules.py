"""Decides which paths an edit may touch."""

import re
from pathlib import PurePosixPath

from core.errors import InputError
from core.repo.paths import is_secret
from core.repo.snapshot import Snapshot

SUBMODULE_MODE = "160000"
_DRIVE_OR_HOME = re.compile(r"[A-Za-z]:|~")  # The start of "C:\a.py" or of "~/a.py".


def check_path(snapshot: Snapshot, written: str) -> None:
    """Raises unless a regular file may be written at this path."""
    check_path_name(written)
    path = PurePosixPath(written.replace("\\", "/"))
    entry = snapshot.entries.get(str(path))
    # A snapshot has no entries for folders, so a parent that has one is a link, a submodule or a file.
    has_non_folder_parent = any(str(parent) in snapshot.entries for parent in path.parents)
    if has_non_folder_parent or (entry and not entry.is_file):
        raise _refusal(written, "leads through a symbolic link, a submodule or a file")
    if any(other.startswith(f"{path}/") for other in snapshot.entries):
        raise _refusal(written, "is a folder")


def check_changed_path(snapshot: Snapshot, patched: Snapshot, path: str) -> None:
    """Raises if a patch may not change this path. Unlike a block, a diff may replace a link, or a file by a folder."""
    check_path_name(path)
    entries = [side.entries[path] for side in (snapshot, patched) if path in side.entries]
    if any(entry.mode == SUBMODULE_MODE for entry in entries):
        raise _refusal(path, "is a submodule, whose files a patch does not hold")


def check_path_name(written: str) -> None:
    """Raises if a path leads out of the repository, into git's own files or to a secret."""
    path = PurePosixPath(written.replace("\\", "/"))
    if path.is_absolute() or ".." in path.parts or _DRIVE_OR_HOME.match(written):
        raise _refusal(written, "leads outside the repository")
    if any(part.lower() == ".git" for part in path.parts):
        raise _refusal(written, "leads into .git")
    if is_secret(str(path)):
        raise _refusal(written, "may hold secrets")
    if not written.isprintable():
        raise _refusal(written, "holds a control character")


def _refusal(written: str, problem: str) -> InputError:
    return InputError(f"The path {written} is refused: it {problem}.")
