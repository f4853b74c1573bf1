"""Deleting runs, and clearing what Patchbay can make again."""

import re
import shutil
from collections.abc import Collection
from pathlib import Path

from core.errors import InputError
from core.home import Home
from core.repo.snapshot import object_store
from core.runs.store import Store, open_store

CACHES = {
    "environments": "Built environments",
    "clones": "Clones of git URLs",
    "index": "The index of files and commits",
    "reports": "Test reports",
    "snapshots": "Snapshots of deleted runs",
}
_FRESH = "1.hour.ago"
"""A snapshot that was just taken may not be in the store yet."""


def delete_run(home: Home, key: str) -> None:
    """Also a conversation. Its job ends as if cancelled. Its snapshot goes with the caches."""
    store = open_store(home)
    with store.transaction():
        if store.rows("SELECT 1 FROM batch_items WHERE run = ?", key):
            raise InputError("This run belongs to a batch, whose report rests on it.")
        store.rows("UPDATE inbox SET state = 'open' WHERE run = ?", key)
        handed = "kind = 'conversation' AND json_extract(setup, '$.handed_from[0]') = ?"
        store.rows(f"UPDATE runs SET setup = json_remove(setup, '$.handed_from') WHERE {handed}", key)
        if not store.rows("DELETE FROM runs WHERE id = ? RETURNING id", key):
            raise InputError("There is no such run.")


def cache_sizes(home: Home) -> dict[str, int]:
    """In bytes. For snapshots, of those in use too."""
    reports = open_store(home).rows("SELECT coalesce(sum(length(data)), 0) FROM reports")[0][0]
    folders = {name: home.path / name for name in CACHES} | {"snapshots": home.path / "objects.git"}
    return {name: _size(folder) for name, folder in folders.items()} | {"reports": reports}


def clear_caches(home: Home, names: Collection[str] = CACHES) -> None:
    store = open_store(home)
    if unknown := [name for name in names if name not in CACHES]:
        raise InputError(f"There is no cache “{unknown[0]}”. Choose from {', '.join(CACHES)}.")
    jobs, items = "jobs WHERE state IN ('queued', 'running')", "batch_items WHERE state = 'running'"
    if store.rows(f"SELECT 1 FROM {jobs} UNION SELECT 1 FROM {items}"):
        raise InputError("Work is under way, which may need the caches. Wait for it, or cancel it.")
    if "reports" in names:
        store.rows("DELETE FROM reports")
    if "snapshots" in names:
        _prune_snapshots(store)
    with home.lock("index"):
        for name in {*names, *["index"] * ("snapshots" in names)} - {"reports", "snapshots"}:
            for mark in home.folder(name).glob("*.done"):  # First, so that nothing half gone counts as built.
                mark.unlink()
            shutil.rmtree(home.folder(name), ignore_errors=True)


def _prune_snapshots(store: Store) -> None:
    """git keeps what a reference leads to, so each tree that a record names gets one."""
    git, trees = object_store(store.home), set[str]()
    for table, column in (("proposals", "data"), ("steps", "data"), ("runs", "setup"), ("jobs", "so_far")):
        for row in store.column(f"SELECT rowid AS value FROM {table} WHERE {column} LIKE '%\"tree\"%'"):
            for (text,) in store.rows(f"SELECT {column} FROM {table} WHERE rowid = ?", row):
                trees.update(re.findall(r'"tree":"([0-9a-f]{40})"', text or ""))
    with store.home.lock("pruning"):
        before = set(git.text("for-each-ref", "--format=%(objectname)", "refs/kept").split())
        changes = [f"create refs/kept/{tree} {tree}\n" for tree in trees - before]
        changes += [f"delete refs/kept/{tree}\n" for tree in before - trees]
        git("update-ref", "--stdin", stdin="".join(changes).encode())
        git("-c", "gc.writeCommitGraph=false", "gc", "--quiet", f"--prune={_FRESH}")


def _size(folder: Path) -> int:
    return sum(path.lstat().st_size for path in folder.rglob("*") if not path.is_dir())
