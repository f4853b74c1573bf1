"""This module copies the files of a commit into Patchbay's object store."""

import os
from collections.abc import Collection

from core.errors import InputError
from core.repo.git import Git

MAX_FILES = 200_000
_SHA1_LENGTH = 40


def copy_tree(git: Git, commit: str, store: Git) -> str:
    """Copies a commit's files into the store, and returns their tree. Files that a partial clone lacks are left out."""
    tree = git.text("rev-parse", f"{commit}^{{tree}}")
    if len(tree) != _SHA1_LENGTH:
        raise InputError("Repositories in git's SHA-256 format are not supported.")
    rows = git.names("ls-tree", "-r", "-t", "-z", "--full-tree", tree)
    check_file_count(rows)
    object_of_path = {}
    for row in rows:
        _mode, kind, object_id, path = row.split(maxsplit=3)
        if kind != "commit":  # A submodule's commit lies in another repository.
            object_of_path[path] = object_id

    needed = _missing_objects(store, {tree, *object_of_path.values()})
    unavailable = _missing_objects(git, needed)
    if to_copy := needed - unavailable:
        request = "".join(f"{object_id}\n" for object_id in to_copy)
        pack = git("pack-objects", "--stdout", "--window=0", stdin=request.encode())
        store("index-pack", "--stdin", stdin=pack)
    if not unavailable:
        return tree
    # In git's index, mode 0 removes a path.
    removals = [f"0 {object_id}\t{path}\0" for path, object_id in object_of_path.items() if object_id in unavailable]
    with store.staging(tree) as staged:
        staged("update-index", "-z", "--index-info", stdin=os.fsencode("".join(removals)))
        return staged.text("write-tree")


def _missing_objects(git: Git, objects: set[str]) -> set[str]:
    rows = git.text("cat-file", "--batch-check", stdin="\n".join(objects).encode()).splitlines()
    return {row[:_SHA1_LENGTH] for row in rows if row.endswith("missing")}


def check_file_count(files: Collection[object]) -> None:
    if len(files) > MAX_FILES:
        raise InputError(f"The repository has over {MAX_FILES:,} files. Is this the right folder?")
