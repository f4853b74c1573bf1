"""Some builds and tests call git. They get a repository whose only commit holds their files, and no history."""

import os
from pathlib import Path

from core.repo.git import Git
from core.repo.snapshot import EMPTY_TREE, Snapshot

_CONFIGURATION = """\
[core]
\trepositoryformatversion = 0
[user]
\tname = Patchbay
\temail = patchbay@localhost
"""
_FIXED_DATE = "2020-01-01T00:00:00Z"
"""With a fixed date, equal files get the same commit id in every run."""


def pack_objects(snapshot: Snapshot, objects: Path, known_tree: str = EMPTY_TREE) -> None:
    """Writes the snapshot's git objects into an object folder, apart from those that `known_tree` has too."""
    (objects / "pack").mkdir(parents=True, exist_ok=True)
    if snapshot.tree != known_tree:
        wanted = f"{snapshot.tree}\n^{known_tree}\n".encode()
        snapshot.git("pack-objects", "-q", "--revs", "--window=0", str(objects / "pack" / "pack"), stdin=wanted)


def write_stand_in_repository(
    folder: Path, snapshot: Snapshot, tag: str, shared_objects: Path | None = None, shared_tree: str = EMPTY_TREE
) -> None:
    """Writes `folder/.git`, which must not exist, for a snapshot that is checked out in the folder.

    `shared_objects` holds the objects of `shared_tree`, so that they need not be packed again.
    """
    git_folder = folder / ".git"
    for name in ("refs/heads", "refs/tags", "objects/info", "hooks", "info"):
        (git_folder / name).mkdir(parents=True)
    (git_folder / "HEAD").write_text("ref: refs/heads/main\n", encoding="ascii")
    (git_folder / "config").write_text(_CONFIGURATION, encoding="ascii")
    if shared_objects:
        (git_folder / "objects/info/alternates").write_bytes(os.fsencode(shared_objects) + b"\n")
    pack_objects(snapshot, git_folder / "objects", shared_tree)

    dates = {"GIT_AUTHOR_DATE": _FIXED_DATE, "GIT_COMMITTER_DATE": _FIXED_DATE}
    git = Git(folder, {**snapshot.git.env, **dates, "GIT_DIR": str(git_folder)})
    commit = git.text("commit-tree", "-m", "The code under test", snapshot.tree)
    (git_folder / "refs/heads/main").write_text(f"{commit}\n", encoding="ascii")
    git("read-tree", snapshot.tree)
    if tag:
        git.ask("tag", "--annotate", "--message=The last release", "--", tag)
