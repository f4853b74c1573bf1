import os
import re

import pytest

from core import InputError
from core.jobs import queue
from core.jobs.job import Payload
from core.records import Record, TreeId
from core.repo.snapshot import object_store
from core.runs import Stage, actions, open_run
from core.runs.deleting import delete_run
from core.store import tree_table
from core.store.cleaning import cache_sizes, clear_caches
from core.store.database import open_store
from tests.support import sprints
from tests.support.agents import FIX, converse_on
from tests.support.repos import RIGHT, write_files
from tests.support.runs import calc_setup, run_until, work_off


def clear_caches_much_later(home):
    """Cleaning spares the git objects of the last hour."""
    for path in (home.path / "objects.git").rglob("*"):
        os.utime(path, (0, 0))
    clear_caches(home)


def git_type_of(home, name):
    return object_store(home).ask("cat-file", "-t", name)


def test_a_deleted_run_goes_with_its_snapshot_and_the_others_stay_whole(home):
    kept = run_until(home, None, setup=calc_setup(home, candidates=[RIGHT.encode()]))
    conversation = converse_on(home, FIX, "/stop")
    write_files(home.path.parent / "calc", {"private.py": "x = 1\n"})
    gone = run_until(home, Stage.FILES)
    blob = gone.snapshot.entries["private.py"].blob
    delete_run(home, gone.id)
    with pytest.raises(InputError, match="no such run"):
        open_run(home, gone.id)
    assert cache_sizes(home)["reports"] > 0

    queued = actions.ask_again(kept, Stage.TESTS)
    clear_caches_much_later(home)
    assert (git_type_of(home, blob), cache_sizes(home)["reports"]) == (None, 0)
    assert b"n / 2" in conversation.reloaded().patch
    assert work_off(queued).trials.verdict("A").status == "passed"


def test_a_field_of_any_name_and_depth_holds_its_tree(home, snapshot_of):
    class Range(Record):
        last_good: TreeId | None

    class BisectJob(Payload):
        kind = "bisect"
        ranges: dict[str, tuple[Range, ...]]

    held = snapshot_of({"held.py": ""}).tree
    unheld = snapshot_of({"unheld.py": ""}).tree
    never_made = "1" * 40
    ranges = [Range(last_good=tree) for tree in (held, never_made, None)]
    queue.enqueue(home, "bisect-1", BisectJob(ranges={"main": ranges}))
    clear_caches_much_later(home)
    assert (git_type_of(home, held), git_type_of(home, unheld)) == ("tree", None)


def test_no_feature_stores_a_tree_without_declaring_it(home):
    """Any 40 hexadecimal digits in the store that name a git tree must come from a field of the type `TreeId`."""
    run_until(home, Stage.TESTS, setup=calc_setup(home, candidates=[RIGHT.encode()]))
    converse_on(home, FIX, "/commit Divide", "/write note.txt\n```\nLater\n```", "/stop")
    sprints.develop(home, *sprints.BACKLOG, *sprints.sprint(1, "double", "2 * n", 4), *sprints.DELIVERY, max_sprints=1)
    store = open_store(home)
    tables = store.column("SELECT name AS value FROM sqlite_schema WHERE type = 'table' AND name != 'held_trees'")
    everything = str([tuple(row) for table in tables for row in store.rows(f"SELECT * FROM {table}")])
    trees = {name for name in set(re.findall(r"\b[0-9a-f]{40}\b", everything)) if git_type_of(home, name) == "tree"}
    assert len(trees) > 4
    assert trees == tree_table.all_held(home)
