"""A snapshot is a git tree in Patchbay's own object store, which holds no commits and so no history."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError
from core.home import Home
from core.repo.git import Git, GitError
from core.repo.paths import is_secret
from core.repo.source import Source

MAX_FILE_BYTES = 2_000_000
"""Larger files reach the tests, but are not listed, ranked or edited."""
READ_AT_ONCE = 200
EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
_AS_THEY_ARE = b"* -filter -ident -working-tree-encoding -export-ignore -export-subst !diff\n"


class Entry(NamedTuple):
    mode: str
    blob: str
    size: int

    @property
    def is_file(self) -> bool:
        """False for a symbolic link and a submodule."""
        return self.mode.startswith("100")


def object_store(home: Home) -> Git:
    """The store reads no configuration of the user's, so no filter or diff driver changes a byte."""
    path = home.path / "objects.git"
    git = Git(home.path, {"GIT_DIR": str(path), "GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"})
    attributes = path / "info" / "attributes"
    if not attributes.exists() or attributes.read_bytes() != _AS_THEY_ARE:
        with home.lock("objects"):
            git("init", "--bare", "--template=", "--object-format=sha1")
            attributes.parent.mkdir(exist_ok=True)
            attributes.write_bytes(_AS_THEY_ARE)
    return git


@dataclass(frozen=True)
class Snapshot:
    """One state of a repository. Paths count from its root, also when `subfolder` narrows the listing."""

    home: Home
    tree: str
    subfolder: str = ""

    @cached_property
    def git(self) -> Git:
        return object_store(self.home)

    @property
    def entries(self) -> Mapping[str, Entry]:
        return _entries(self)

    @property
    def files(self) -> Mapping[str, Entry]:
        """What may be shown to a model and edited."""
        return _files(self)

    def read(self, path: str) -> bytes | None:
        try:
            return self.git("cat-file", "blob", f"{self.tree}:{path}")
        except GitError:
            return None

    def source(self, path: str) -> Source:
        return _source(self, path)

    def sources(self, paths: Iterable[str]) -> Iterator[Source]:
        """Leaving out the binary files."""
        return (Source(path, data) for path, data in self.contents(paths) if b"\0" not in data)

    def contents(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes]]:
        """Of many files, quickly."""
        wanted, entries = list(paths), self.entries
        for first in range(0, len(wanted), READ_AT_ONCE):
            batch = wanted[first : first + READ_AT_ONCE]
            asked = "".join(f"{entries[path].blob}\n" for path in batch)
            output, at = self.git("cat-file", "--batch=", stdin=asked.encode()), 0
            for path in batch:
                data = output[at + 1 : at + 1 + entries[path].size]
                at += len(data) + 2
                yield path, data

    def with_files(self, files: Mapping[str, bytes | None]) -> "Snapshot":
        """A snapshot in which these files are written, or for None deleted. Modes are kept."""
        rows = []
        for path, data in files.items():
            if data is None:
                rows.append(f"0 {'0' * 40}\t{path}\0")
            else:
                blob = self.git.text("hash-object", "-w", "--stdin", "--no-filters", stdin=data)
                rows.append(f"{self.entries[path].mode if path in self.entries else '100644'} {blob}\t{path}\0")
        return self._after("update-index", "-z", "--index-info", stdin=os.fsencode("".join(rows)))

    def with_patch(self, patch: bytes, *options: str) -> "Snapshot":
        return self._after("apply", "--cached", "--whitespace=nowarn", *options, stdin=patch)

    def _after(self, *command: str, stdin: bytes) -> "Snapshot":
        with self.git.staging(self.tree) as staged:
            staged(*command, stdin=stdin)
            return replace(self, tree=staged.text("write-tree"))

    def diff(self, other: "Snapshot") -> bytes:
        """The patch from this snapshot to the other, as `git apply` takes it."""
        return self.git("diff-tree", "-r", "-p", "--binary", "--no-renames", self.tree, other.tree)

    def changed(self, other: "Snapshot") -> list[str]:
        return self.git.names("diff-tree", "-r", "-z", "--name-only", "--no-renames", self.tree, other.tree)

    def check_out(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with self.git.working_in(folder).staging(self.tree) as staged:
            staged("checkout-index", "--all", "--force")


@lru_cache(maxsize=16)
def _entries(snapshot: Snapshot) -> dict[str, Entry]:
    entries = {}
    for row in snapshot.git.names("ls-tree", "-r", "-l", "-z", snapshot.tree):
        about, _, path = row.partition("\t")
        mode, _, blob, size = about.split()
        entries[path] = Entry(mode, blob, int(size) if size.isdigit() else 0)
    return entries


@lru_cache(maxsize=16)
def _files(snapshot: Snapshot) -> dict[str, Entry]:
    prefix = f"{snapshot.subfolder}/".lstrip("/")
    return {
        path: entry
        for path, entry in snapshot.entries.items()
        if path.startswith(prefix) and path.isprintable() and not is_secret(path)
        if entry.is_file and entry.size <= MAX_FILE_BYTES
    }


@lru_cache(maxsize=256)
def _source(snapshot: Snapshot, path: str) -> Source:
    data = snapshot.read(path)
    if data is None:
        raise InputError(f"There is no file {path}.")
    if b"\0" in data:
        raise InputError(f"{path} is not a text file.")
    return Source(path, data)
