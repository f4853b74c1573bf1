"""A snapshot holds only the commit id of each submodule. This module gets their files, which the tests may need."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from urllib.parse import urljoin

from core.errors import InputError
from core.progress import Progress
from core.records import Record, TreeId
from core.repo.clones import clone_of, fetch_commit
from core.repo.copying import copy_tree
from core.repo.git import Git
from core.repo.snapshot import Snapshot

MAX_DEPTH = 3
"""Submodules of submodules are followed this deep."""
_SUBMODULE_MODE = "160000"


class Submodule(Record):
    """A Submodule holds the files of one submodule, and of those within it."""

    path: str
    tree: TreeId


def submodule_commits(snapshot: Snapshot) -> dict[str, str]:
    """Returns the commit of each submodule, by its path."""
    return {path: entry.blob for path, entry in snapshot.entries.items() if entry.mode == _SUBMODULE_MODE}


def copy_submodules(snapshot: Snapshot, source: Path | str, progress: Progress, depth: int = 1) -> list[Submodule]:
    """Copies each submodule's files into the store. One that cannot be had is left out.

    `source` is the repository's folder, in which the submodules must be checked out, or else its URL.
    """
    copied = []
    for path, commit in submodule_commits(snapshot).items():
        with suppress(InputError):
            own_source = source / path if isinstance(source, Path) else _url_of(snapshot, path, source)
            git = _repository_with(snapshot, own_source, commit, progress)
            submodule = Snapshot(snapshot.home, copy_tree(git, commit, snapshot.git))
            if depth < MAX_DEPTH:
                submodule = with_submodules(submodule, copy_submodules(submodule, own_source, progress, depth + 1))
            copied.append(Submodule(path=path, tree=submodule.tree))
    return copied


def with_submodules(snapshot: Snapshot, submodules: Collection[Submodule]) -> Snapshot:
    """Returns the snapshot with these submodules' files in the place of their commit ids."""
    trees = {
        submodule.path: submodule.tree for submodule in submodules if submodule.path in submodule_commits(snapshot)
    }
    if not trees:
        return snapshot
    with snapshot.git.staging(snapshot.with_files(dict.fromkeys(trees)).tree) as staged:
        for path, tree in trees.items():
            staged("read-tree", "-i", f"--prefix={path}/", tree)
        return replace(snapshot, tree=staged.text("write-tree"))


def _repository_with(snapshot: Snapshot, source: Path | str, commit: str, progress: Progress) -> Git:
    if isinstance(source, str):
        fetch_commit(snapshot.home, source, commit, progress)
        return clone_of(snapshot.home, source)
    if source.is_symlink() or not (source / ".git").exists():
        raise InputError(f"The submodule {source} is not checked out.")
    return Git(source)


def _url_of(snapshot: Snapshot, path: str, own_url: str) -> str:
    """Returns a submodule's URL. It must be on the repository's own host, since it is fetched as the user."""
    settings = {}
    for row in snapshot.git.names("config", "-z", "--blob", f"{snapshot.tree}:.gitmodules", "--list"):
        name, _, value = row.partition("\n")
        settings[name] = value
    names = [name.removesuffix(".path") for name, value in settings.items() if name.endswith(".path") and value == path]
    stated = settings.get(f"{names[0]}.url", "") if names else ""
    url = urljoin(f"{own_url.rstrip('/')}/", stated) if stated.startswith(".") else stated
    if not own_url.startswith(("https://", "http://")) or not url.startswith(urljoin(own_url, "/")):
        raise InputError(f"The submodule {path} is on another host.")
    return url
