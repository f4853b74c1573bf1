"""Work copies that are kept warm: going from one patch to the next rewrites only the files that differ."""

import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from core.environments.environment import Environment
from core.home import Home
from core.processes import is_alive
from core.repo.git import Git
from core.repo.snapshot import Snapshot

_BUILT = ("*version*.py", "*.so")


class WorkCopy:
    def __init__(self, folder: Path, environment: Environment) -> None:
        self.work = folder / "work"
        """The sandbox may write here, and so not to git's index beside it."""
        self.root = self.work / "repository"
        self._index, self._built, self._mounted = folder / "index", environment.built, environment.within_project
        self._shown: Snapshot | None = None
        self._extras: list[Path] = []

    @property
    def git(self) -> Git:
        """With the index of what was last shown."""
        assert self._shown
        return self._git(self._shown)

    def _git(self, snapshot: Snapshot) -> Git:
        git = snapshot.git.working_in(self.root)
        return replace(git, env={**git.env, "GIT_INDEX_FILE": str(self._index)})

    def show(self, snapshot: Snapshot, *, sparing_leftovers: bool = False) -> None:
        """Hold just this snapshot, whatever the last command did. Of leftovers only bytecode stays, unless spared."""
        for leftover in self.work.glob("*"):
            if leftover.is_symlink() or not leftover.is_dir():
                leftover.unlink()
            elif leftover != self.root:
                shutil.rmtree(leftover, ignore_errors=True)
        self.root.mkdir(parents=True, exist_ok=True)
        git = self._git(snapshot)
        touched = git.names("diff-files", "-z", "--name-only") + self._shown.changed(snapshot) if self._shown else []
        git("read-tree", "-u", "--reset", snapshot.tree)
        if self._shown is None:
            self._add_built_files(snapshot)
            self._add_mount_points()
        elif not sparing_leftovers:
            git.ask("clean", "-ffdxq", "--exclude=__pycache__/", *(f"--exclude=/{path}" for path in self._extras))
        # Python would take an edit of the same length, within the same second, for the file that it had compiled.
        for file in (self.root / path for path in touched if path.endswith(".py")):
            if (cache := file.parent / "__pycache__").resolve().is_relative_to(self.root):
                for compiled in cache.glob(f"{file.stem}.*"):
                    compiled.unlink()
        self._shown = snapshot

    def _add_mount_points(self) -> None:
        """A warm container loses what is mounted on a path that is removed, and would make the path as root."""
        for path, source in self._mounted.items():
            if (point := (self.root / path).resolve()).is_relative_to(self.root):
                point.parent.mkdir(parents=True, exist_ok=True)
                (point.mkdir if source.is_dir() else point.touch)(exist_ok=True)
                self._extras.append(path)

    def _add_built_files(self, snapshot: Snapshot) -> None:
        """Git ignores them, but a package may not import without them."""
        if self._built is None:
            return
        for path in {Path("node_modules"), Path(snapshot.subfolder, "node_modules")}:
            modules = self._built / path
            if (
                modules.is_dir()
                and modules.resolve().is_relative_to(self._built)
                and not os.path.lexists(self.root / path)
            ):
                shutil.copytree(modules, self.root / path, symlinks=True)
                self._extras.append(path)
        packages = [path.rpartition("/")[0] for path in snapshot.entries if path.endswith("/__init__.py")]
        # The user's checkout may stand at a later revision, whose files must not reach the tests of this one.
        tracked = (Git(self._built).ask("ls-files", "-z") or "").split("\0") if (self._built / ".git").exists() else []
        for built in (file for package in packages for name in _BUILT for file in (self._built / package).glob(name)):
            path = built.relative_to(self._built)
            if (
                built.is_file()
                and str(path) not in tracked
                and built.resolve().is_relative_to(self._built)
                and not os.path.lexists(self.root / path)
            ):
                shutil.copy2(built, self.root / path)
                self._extras.append(path)


@contextmanager
def work_folder(home: Home) -> Iterator[Path]:
    """Named after this process, so that `clear_abandoned_work` can tell when it has died."""
    with tempfile.TemporaryDirectory(
        prefix=f"{os.getpid()}-", dir=home.folder("work"), ignore_cleanup_errors=True
    ) as path:
        yield Path(path)


def clear_abandoned_work(home: Home) -> None:
    for folder in home.folder("work").iterdir():
        if (pid := folder.name.partition("-")[0]).isdigit() and not is_alive(int(pid)):
            shutil.rmtree(folder, ignore_errors=True)
