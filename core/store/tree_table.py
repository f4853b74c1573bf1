"""The table `held_trees` lists the git trees that stored records name, so that cleaning keeps them.

A feature declares such a tree by giving the record's field the type `TreeId`. The modules that store records pass
those trees on to here, and a row goes when its run or its job is deleted.
"""

from collections.abc import Iterable

from core.home import Home
from core.store.database import open_store


def hold_for_run(home: Home, run_id: str, trees: Iterable[str]) -> None:
    for tree in trees:
        open_store(home).rows("INSERT OR IGNORE INTO held_trees (tree, run) VALUES (?, ?)", tree, run_id)


def hold_for_job(home: Home, job_id: int, trees: Iterable[str]) -> None:
    for tree in trees:
        open_store(home).rows("INSERT OR IGNORE INTO held_trees (tree, job) VALUES (?, ?)", tree, job_id)


def all_held(home: Home) -> set[str]:
    return set(open_store(home).column("SELECT DISTINCT tree AS value FROM held_trees"))
