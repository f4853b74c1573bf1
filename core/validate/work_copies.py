"""A work copy is a folder in which tests run. It is reused, and only the files that differ are rewritten."""

import os
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from core.environments.environment import SOURCE_TIME, Environment
from core.files import Stamp, has_no_link, is_real_folder, make_empty_folder, remove_path, stamp_of
from core.repo.git import Git
from core.repo.snapshot import Snapshot
from core.repo.stand_in_repository import pack_objects, write_stand_in_repository
from core.repo.submodules import with_submodules
from core.validate.bytecode import BYTECODE_FOLDER, KeptBytecode
from core.validate.generated_files import generated_paths
from core.validate.restored_copies import RestoredCopies


class WorkCopy:
    """A WorkCopy holds one snapshot at a time in `root`, with what installing the project added to it."""

    def __init__(self, folder: Path, environment: Environment) -> None:
        self.work = folder / "work"
        """The sandbox may write only here, so it cannot change git's index, which lies beside this folder."""
        self.root = self.work / "repository"
        self.cache = self.work / "cache"
        """This is the work copy's own copy of the compilers' cache."""
        self.git_objects = folder / "objects"
        """The stand-in repository reads the objects of the unpatched code here."""
        self._index = folder / "index"
        self._environment = environment
        self._checked_out: Snapshot | None = None
        self._ran_trusted_code = False
        self._stamps: dict[str, Stamp | None] = {}
        self._products: list[str] | None = None
        self._copies = RestoredCopies()
        self.bytecode = KeptBytecode(self.root)

    @property
    def git(self) -> Git:
        """Returns a Git that works in this copy, and whose index holds the snapshot that was last checked out."""
        assert self._checked_out
        return self._git_for(self._checked_out)

    def _git_for(self, snapshot: Snapshot) -> Git:
        git = snapshot.git.working_in(self.root)
        return replace(git, env={**git.env, "GIT_INDEX_FILE": str(self._index)})

    @property
    def runs_where_built(self) -> bool:
        """Whether commands see this copy at the paths of the build, so that they compile only what has changed."""
        return self._environment.runs_where_built and self._environment.sandbox.isolated

    @property
    def root_in_sandbox(self) -> Path:
        if self.runs_where_built and self._environment.installed_at:
            return self._environment.installed_at
        return self.root

    @property
    def cache_in_sandbox(self) -> Path:
        if self._environment.sandbox.isolated and self._environment.cache:
            return self._environment.cache
        return self.cache

    @property
    def aliases(self) -> dict[Path, Path]:
        """Returns the folders of this copy that an isolated sandbox shows in the place of the build's own."""
        environment = self._environment
        if not environment.sandbox.isolated or environment.installed_at is None:
            return {}
        aliases = {environment.installed_at: self.root}
        if environment.cache:
            aliases[environment.cache] = self.cache
        for number, path in enumerate(environment.products.scratch if environment.products else ()):
            aliases[environment.installed_at / path] = self.work / f"scratch-{number}"
        return aliases

    def check_out(self, snapshot: Snapshot, *, keep_untracked: bool = False) -> None:
        """Checks out a snapshot, and undoes whatever the last command did.

        With `keep_untracked`, the cache and the untracked files within `root` stay as that command left them.
        """
        is_trusted = snapshot.tree == self._environment.trusted_tree
        if origin := self._environment.origin:
            snapshot = with_submodules(snapshot, origin.submodules)
        is_first = self._checked_out is None
        self._clear_work_folder()
        self._write_tracked_files(snapshot)
        if is_first or not keep_untracked:
            self._reset_untracked_files(snapshot)
        self._add_mount_points()
        self._write_repository(snapshot)
        self._checked_out = snapshot
        self._ran_trusted_code = is_trusted

    def _clear_work_folder(self) -> None:
        """Removes all but the project and the cache. Mounted folders stay, since a warm container would lose them."""
        self.work.mkdir(parents=True, exist_ok=True)
        self.work.chmod(0o755)
        kept = {self.root, self.cache}
        emptied = set(self.aliases.values()) - kept
        for leftover in set(self.work.iterdir()) - kept - emptied:
            remove_path(leftover)
        for folder in (*kept, *emptied):
            if folder in emptied or not is_real_folder(folder):
                make_empty_folder(folder)
        remove_path(self.root / ".git")

    def _write_tracked_files(self, snapshot: Snapshot) -> None:
        git = self._git_for(snapshot)
        # git compares whole seconds, so it would miss a quick change that kept a file's size and time.
        root = str(self.root)  # To make a Path for each file would take longer than to ask the system about it.
        touched = [path for path, stamp in self._stamps.items() if stamp_of(f"{root}/{path}") != stamp]
        if touched:
            forgotten = "".join(f"0 {'0' * 40}\t{path}\0" for path in touched)
            git("update-index", "-z", "--index-info", stdin=os.fsencode(forgotten))
        git("read-tree", "-u", "--reset", snapshot.tree)
        rewritten = [*touched, *self._checked_out.changed(snapshot)] if self._checked_out else list(snapshot.entries)
        if self._checked_out:
            self.bytecode.remove_for(rewritten)
        if self.runs_where_built:
            self._date_back_unchanged_files(snapshot, rewritten)
        for path in rewritten:
            self._stamps.pop(path, None)
            if path in snapshot.entries:
                self._stamps[path] = stamp_of(self.root / path)

    def _date_back_unchanged_files(self, snapshot: Snapshot, paths: Iterable[str]) -> None:
        """Gives the files that the build has compiled their time from then. All others are newer than its results."""
        built_blobs = self._environment.products.blobs if self._environment.products else {}
        for path in paths:
            if path in snapshot.entries and snapshot.entries[path].blob == built_blobs.get(path):
                os.utime(self.root / path, (SOURCE_TIME, SOURCE_TIME), follow_symlinks=False)
        self._git_for(snapshot).ask("update-index", "-q", "--refresh")

    def _reset_untracked_files(self, snapshot: Snapshot) -> None:
        """Leaves only the build's products, as the build made them, and bytecode that can be trusted."""
        environment = self._environment
        products = self._with_room_in(snapshot, self.product_paths(snapshot))
        if self._checked_out:
            git = self._git_for(snapshot)
            kept = [f"--exclude=/{_literal_pattern(str(path))}" for path in (*products, *environment.within_project)]
            git.ask("clean", "-ffdxq", f"--exclude={BYTECODE_FOLDER}/", *kept)
            if self._ran_trusted_code:
                self.bytecode.trust_all(git)
            elif snapshot.tree != self._checked_out.tree:
                self.bytecode.remove_untrusted(git, snapshot)
        for path in products:
            assert environment.built
            if has_no_link((self.root / path).parent, self.root):
                (self.root / path).parent.mkdir(parents=True, exist_ok=True)
                self._copies.restore(environment.built / path, self.root / path)
        if environment.cache and self._may_use_compiled_files:
            self._copies.restore(environment.cache, self.cache)
        else:
            make_empty_folder(self.cache)

    @property
    def _may_use_compiled_files(self) -> bool:
        products = self._environment.products
        return self._environment.sandbox.isolated or products is None or products.can_move

    def product_paths(self, snapshot: Snapshot) -> list[str]:
        """Returns the paths that are copied from the built project."""
        if self._products is None:
            built = self._environment.built
            products = self._environment.products
            if built is None or not self._may_use_compiled_files:
                self._products = []
            elif products is None:
                self._products = generated_paths(built, snapshot)
            else:
                mounts_libraries = self._environment.sandbox.isolated
                paths = products.copied if mounts_libraries else (*products.copied, *products.libraries)
                self._products = [path for path in paths if os.path.lexists(built / path)]
        return self._products

    def _with_room_in(self, snapshot: Snapshot, products: list[str]) -> list[str]:
        """Leaves out a product if the snapshot has a file at its path, below it, or in the place of its folder."""
        if not products:
            return []
        folders = set(snapshot.git.names("ls-tree", "-r", "-d", "-z", "--name-only", snapshot.tree))
        with_room = []
        for product in products:
            path = Path(product)
            is_taken = product in folders or any(str(place) in snapshot.entries for place in (path, *path.parents))
            if not is_taken:
                with_room.append(product)
        return with_room

    def _add_mount_points(self) -> None:
        """Creates the paths on which the sandbox mounts something. Docker would create them as root."""
        for path, source in self._environment.within_project.items():
            mount_point = self.root / path
            if not has_no_link(mount_point.parent, self.root):
                continue
            if mount_point.is_symlink():
                mount_point.unlink()
            mount_point.parent.mkdir(parents=True, exist_ok=True)
            if source.is_dir():
                make_empty_folder(mount_point)
            else:
                mount_point.touch(exist_ok=True)

    def _write_repository(self, snapshot: Snapshot) -> None:
        """Makes the copy a git repository, if the user's folder is one."""
        origin = self._environment.origin
        if origin is None or origin.commit is None:
            return
        trusted = replace(snapshot, tree=self._environment.trusted_tree)
        if not self.git_objects.exists():
            pack_objects(trusted, self.git_objects)
        write_stand_in_repository(self.root, snapshot, origin.tag, self.git_objects, trusted.tree)


def _literal_pattern(path: str) -> str:
    """Escapes the characters that have a meaning in a gitignore pattern."""
    return "".join(f"\\{character}" if character in "\\*?[ " else character for character in path)
