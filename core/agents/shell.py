"""The shell runs a command on a snapshot in the sandbox, and reads back what the command did to the files."""

import os
import stat
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from core.environments.environment import Environment
from core.errors import Cancelled
from core.progress import Progress
from core.repo.capture import NEVER_SOURCE
from core.repo.snapshot import MAX_FILE_BYTES, Snapshot
from core.repo.submodules import submodule_commits
from core.validate.reports import ANSI_ESCAPES
from core.validate.runner import shell_command_in_work_copy
from core.validate.work_copies import WorkCopy
from sandbox import Limits, Result

MAX_CHANGED_FILES = 500


@dataclass
class FileChanges:
    """FileChanges hold what one shell command did to the files."""

    files: dict[str, bytes | None] = field(default_factory=dict)
    """This maps each changed path to its new content, or to None if the file was deleted."""
    unreadable: list[str] = field(default_factory=list)
    """These paths changed but were not read: they are links or too large, or too many files changed."""


class Shell:
    """A Shell runs the commands of one conversation, all in the same folder.

    Between commands, the folder keeps what a build has made and what git ignores. All else is reset to the snapshot.
    """

    def __init__(self, folder: Path, environment: Environment, limits: Limits, progress: Progress) -> None:
        self._copy = WorkCopy(folder, environment)
        self._environment = environment
        self._limits = limits
        self._progress = progress
        self._leftovers: set[str] = set()
        """Earlier commands, such as builds, left these untracked files. They never count as changes."""

    def close(self) -> None:
        self._environment.sandbox.release(self._copy.work)

    def run(
        self, snapshot: Snapshot, line: str, seconds: float, *, collect_changes: bool
    ) -> tuple[Result, FileChanges]:
        """Runs a command line. Without `collect_changes`, the new files that it makes stay in the folder."""
        root = self._copy.root
        self._copy.check_out(snapshot, keep_untracked=True)
        self._leftovers.update(self._untracked_files())
        command = shell_command_in_work_copy(
            self._environment, self._copy, snapshot, line, replace(self._limits, seconds=seconds)
        )
        result = self._environment.sandbox.run(command, self._progress.cancelled)
        if result.ended == "cancelled":
            raise Cancelled("Cancelled.")
        output_with_relative_paths = result.output.replace(bytes(self._copy.root_in_sandbox) + b"/", b"")
        result = replace(result, output=output_with_relative_paths)
        if root.is_symlink() or not root.is_dir():
            return result, FileChanges(unreadable=["the whole folder"])
        _make_safe_for_git(root)
        changes = self._collect_changes(snapshot) if collect_changes else FileChanges()
        return result, changes

    def run_in_clean_folder(self, snapshot: Snapshot, line: str, seconds: float) -> Result:
        """Runs a command line after removing all that earlier commands have left."""
        self._copy.check_out(snapshot)
        result, _ = self.run(snapshot, line, seconds, collect_changes=False)
        return result

    def _untracked_files(self) -> list[str]:
        excludes = [f"--exclude={pattern}" for pattern in NEVER_SOURCE]
        return self._copy.git.names("ls-files", "-z", "--others", "--exclude-standard", *excludes)

    def _collect_changes(self, snapshot: Snapshot) -> FileChanges:
        """Returns the changes, and removes the new files. Those that the caller keeps return with the next snapshot."""
        new_paths = [path for path in self._untracked_files() if path not in self._leftovers]
        self._copy.git.ask("update-index", "-q", "--refresh")
        modified_paths = self._copy.git.names("diff-files", "-z", "--name-only", "--ignore-submodules")
        submodules = tuple(f"{path}/" for path in submodule_commits(snapshot))
        own_paths = [path for path in (*modified_paths, *new_paths) if not path.startswith(submodules)]
        changes = _read_changes(self._copy.root, own_paths, snapshot)
        for path in new_paths:
            with suppress(IsADirectoryError, PermissionError):  # git lists a nested repository as a folder.
                (self._copy.root / path).unlink()
        return changes


def plain_output(result: Result) -> str:
    """Returns what a command printed, as text without colour codes."""
    return ANSI_ESCAPES.sub("", result.output.decode(errors="replace")).strip()


def _read_changes(root: Path, paths: list[str], snapshot: Snapshot) -> FileChanges:
    if len(paths) > MAX_CHANGED_FILES:
        return FileChanges(unreadable=paths)
    changes = FileChanges()
    for path in paths:
        file = root / path
        if not os.path.lexists(file):
            changes.files[path] = None
        elif not _is_small_regular_file(file, root):
            changes.unreadable.append(path)
        elif (data := file.read_bytes()) != snapshot.read(path):
            changes.files[path] = data
    return changes


def _is_small_regular_file(file: Path, root: Path) -> bool:
    """Returns whether a file is safe to read. A link on its path could lead to what the sandbox may not see."""
    has_no_link_on_path = os.path.realpath(file) == str(root.resolve() / file.relative_to(root))
    return has_no_link_on_path and not file.is_symlink() and file.is_file() and file.stat().st_size <= MAX_FILE_BYTES


def _make_safe_for_git(folder: Path) -> None:
    """Restores the owner's permissions, and deletes special files such as pipes and sockets.

    git would fail on what it may not read, and would wait for ever on a pipe named .gitignore.
    """
    folder.chmod(0o755)
    for parent, folder_names, file_names in os.walk(folder):
        for name in folder_names + file_names:
            path = Path(parent, name)
            mode = path.lstat().st_mode
            if stat.S_ISDIR(mode):
                _add_permissions(path, mode, 0o700)
            elif stat.S_ISREG(mode):
                _add_permissions(path, mode, 0o600)
            elif not stat.S_ISLNK(mode):
                path.unlink()


def _add_permissions(path: Path, mode: int, permissions: int) -> None:
    if mode & permissions != permissions:
        path.chmod(mode | permissions)
