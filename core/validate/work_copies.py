"""A work copy is a folder in which tests run. It is reused, and only the files that differ are rewritten."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from core.environments.environment import Environment
from core.home import Home
from core.processes import is_alive
from core.repo.git import Git
from core.repo.snapshot import Snapshot

_GENERATED_FILES = ("*version*.py", "*.so")
"""Installing a project generates such files in its packages."""


class WorkCopy:
    """A WorkCopy holds one snapshot at a time in `root`, with what installing the project added to it."""

    def __init__(self, folder: Path, environment: Environment) -> None:
        self.work = folder / "work"
        """The sandbox may write only here, so it cannot change git's index, which lies beside this folder."""
        self.root = self.work / "repository"
        self._index = folder / "index"
        self._built_project = environment.built
        self._mounts = environment.within_project
        self._checked_out: Snapshot | None = None
        self._added_paths: list[Path] = []
        """These paths are in no snapshot, but stay when the work copy is cleaned."""

    @property
    def git(self) -> Git:
        """Returns a Git that works in this copy, and whose index holds the snapshot that was last checked out."""
        assert self._checked_out
        return self._git_for(self._checked_out)

    def _git_for(self, snapshot: Snapshot) -> Git:
        git = snapshot.git.working_in(self.root)
        return replace(git, env={**git.env, "GIT_INDEX_FILE": str(self._index)})

    def check_out(self, snapshot: Snapshot, *, keep_untracked: bool = False) -> None:
        """Checks out a snapshot, and undoes whatever the last command did.

        Untracked files are removed, apart from bytecode. With `keep_untracked`, those within `root` all stay.
        """
        self._remove_all_but_root()
        self.root.mkdir(parents=True, exist_ok=True)
        git = self._git_for(snapshot)
        rewritten = []
        if self._checked_out is not None:
            changed_by_last_command = git.names("diff-files", "-z", "--name-only")
            rewritten = changed_by_last_command + self._checked_out.changed(snapshot)
        git("read-tree", "-u", "--reset", snapshot.tree)
        if self._checked_out is None:
            if self._built_project is not None:
                self._copy_node_modules(self._built_project, snapshot)
                self._copy_generated_files(self._built_project, snapshot)
            self._add_mount_points()
        elif not keep_untracked:
            exclusions = [f"--exclude=/{path}" for path in self._added_paths]
            git.ask("clean", "-ffdxq", "--exclude=__pycache__/", *exclusions)
        self._remove_bytecode(rewritten)
        self._checked_out = snapshot

    def _remove_all_but_root(self) -> None:
        for leftover in self.work.glob("*"):
            if leftover.is_symlink() or not leftover.is_dir():
                leftover.unlink()
            elif leftover != self.root:
                shutil.rmtree(leftover, ignore_errors=True)

    def _remove_bytecode(self, paths: Iterable[str]) -> None:
        """Removes these files' bytecode. Python would reuse it after an edit of equal length in the same second."""
        python_files = [self.root / path for path in paths if path.endswith(".py")]
        for file in python_files:
            cache = file.parent / "__pycache__"
            if cache.resolve().is_relative_to(self.root):
                for compiled in cache.glob(f"{file.stem}.*"):
                    compiled.unlink()

    def _add_mount_points(self) -> None:
        """Creates the paths on which the sandbox mounts something, and keeps them from being cleaned away.

        Docker would create them as root, and a warm container loses a mount whose path is removed.
        """
        for path, source in self._mounts.items():
            mount_point = (self.root / path).resolve()
            if not mount_point.is_relative_to(self.root):
                continue
            mount_point.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                mount_point.mkdir(exist_ok=True)
            else:
                mount_point.touch(exist_ok=True)
            self._added_paths.append(path)

    def _copy_node_modules(self, built_project: Path, snapshot: Snapshot) -> None:
        for path in {Path("node_modules"), Path(snapshot.subfolder, "node_modules")}:
            if (built_project / path).is_dir() and self._may_copy(built_project, path):
                shutil.copytree(built_project / path, self.root / path, symlinks=True)
                self._added_paths.append(path)

    def _copy_generated_files(self, built_project: Path, snapshot: Snapshot) -> None:
        """Copies files such as `_version.py`, which git ignores but without which a package may not import."""
        # The user's checkout may be at a later revision, whose tracked files must not reach the tests of this one.
        tracked = []
        if (built_project / ".git").exists():
            tracked = (Git(built_project).ask("ls-files", "-z") or "").split("\0")
        packages = [path.rpartition("/")[0] for path in snapshot.entries if path.endswith("/__init__.py")]
        for package in packages:
            for pattern in _GENERATED_FILES:
                for file in (built_project / package).glob(pattern):
                    path = file.relative_to(built_project)
                    if file.is_file() and str(path) not in tracked and self._may_copy(built_project, path):
                        shutil.copy2(file, self.root / path)
                        self._added_paths.append(path)

    def _may_copy(self, built_project: Path, path: Path) -> bool:
        """Returns whether a path is no link out of the built project, and would replace nothing in the work copy."""
        stays_inside = (built_project / path).resolve().is_relative_to(built_project)
        return stays_inside and not os.path.lexists(self.root / path)


@contextmanager
def work_folder(home: Home) -> Iterator[Path]:
    """Yields a temporary folder. Its name starts with this process's id, for `clear_abandoned_work` to read."""
    with tempfile.TemporaryDirectory(
        prefix=f"{os.getpid()}-", dir=home.folder("work"), ignore_cleanup_errors=True
    ) as path:
        yield Path(path)


def clear_abandoned_work(home: Home) -> None:
    """Removes the work folders of processes that have died."""
    for folder in home.folder("work").iterdir():
        pid = folder.name.partition("-")[0]
        if pid.isdigit() and not is_alive(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)
