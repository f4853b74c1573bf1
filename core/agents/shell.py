"""Running a shell command on a snapshot, and reading what it has done to the files."""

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
from core.validate.reports import COLOURS
from core.validate.runner import command_in
from core.validate.work_copies import WorkCopy
from sandbox import Limits, Result

MAX_CHANGED_FILES = 500


@dataclass
class Changes:
    files: dict[str, bytes | None] = field(default_factory=dict)
    """None for a file that is gone."""
    others: list[str] = field(default_factory=list)
    """Links, and whatever is too large or too much to read."""


class Shell:
    """Between commands, its folder keeps what a build has made and what git ignores. All else is the snapshot's."""

    def __init__(self, folder: Path, environment: Environment, limits: Limits, progress: Progress) -> None:
        self._copy = WorkCopy(folder, environment)
        self._environment, self._limits, self._progress = environment, limits, progress
        self._made: set[str] = set()

    def close(self) -> None:
        self._environment.sandbox.release(self._copy.work)

    def run(self, snapshot: Snapshot, line: str, seconds: float, keeping: bool) -> tuple[Result, Changes]:
        copy = self._copy
        copy.show(snapshot, sparing_leftovers=True)
        self._made.update(self._untracked())
        command = command_in(self._environment, copy, snapshot, line, replace(self._limits, seconds=seconds))
        result = self._environment.sandbox.run(command, self._progress.cancelled)
        if result.ended == "cancelled":
            raise Cancelled("Cancelled.")
        result = replace(result, output=result.output.replace(bytes(copy.root) + b"/", b""))
        if copy.root.is_symlink() or not copy.root.is_dir():
            return result, Changes(others=["the whole folder"])
        _make_plain(copy.root)
        return result, self._changes(snapshot) if keeping else Changes()

    def run_afresh(self, snapshot: Snapshot, line: str, seconds: float) -> Result:
        """Without what earlier commands have left."""
        self._copy.show(snapshot)
        return self.run(snapshot, line, seconds, keeping=False)[0]

    def _untracked(self) -> list[str]:
        excludes = [f"--exclude={pattern}" for pattern in NEVER_SOURCE]
        return self._copy.git.names("ls-files", "-z", "--others", "--exclude-standard", *excludes)

    def _changes(self, snapshot: Snapshot) -> Changes:
        """New files are taken away. Those that the desk keeps come back with the next snapshot."""
        root, changes = self._copy.root, Changes()
        new = [path for path in self._untracked() if path not in self._made]
        self._copy.git.ask("update-index", "-q", "--refresh")
        paths = [*self._copy.git.names("diff-files", "-z", "--name-only", "--ignore-submodules"), *new]
        for path in paths:
            file = root / path
            if not os.path.lexists(file) and len(paths) <= MAX_CHANGED_FILES:
                changes.files[path] = None
            elif len(paths) > MAX_CHANGED_FILES or not _is_small_file(file, root):
                changes.others.append(path)
            elif (data := file.read_bytes()) != snapshot.read(path):
                changes.files[path] = data
        for path in new:
            with suppress(IsADirectoryError, PermissionError):  # Another repository, which git lists as a folder.
                (root / path).unlink()
        return changes


def printed(result: Result) -> str:
    return COLOURS.sub("", result.output.decode(errors="replace")).strip()


def _is_small_file(file: Path, root: Path) -> bool:
    """No link may make Patchbay read what the sandbox could not."""
    direct = os.path.realpath(file) == str(root.resolve() / file.relative_to(root))
    return direct and not file.is_symlink() and file.is_file() and file.stat().st_size <= MAX_FILE_BYTES


def _make_plain(folder: Path) -> None:
    """git would wait for ever on a pipe named .gitignore, and fail on what it may not read."""
    folder.chmod(0o755)
    for parent, folders, files in os.walk(folder):
        for path in (Path(parent, name) for name in folders + files):
            mode = path.lstat().st_mode
            needed = 0o700 if stat.S_ISDIR(mode) else 0o600 if stat.S_ISREG(mode) else 0
            if mode & needed != needed:
                path.chmod(mode | needed)
            elif not needed and not stat.S_ISLNK(mode):
                path.unlink()
