import os

import pytest

from core import InputError
from core.repo.snapshot import object_store
from core.runs import Stage, actions, open_run
from core.runs.cleaning import cache_sizes, clear_caches, delete_run
from tests.support.agents import FIX, converse_on
from tests.support.repos import RIGHT, write_files
from tests.support.runs import calc_setup, run_until, work_off


def test_a_deleted_run_goes_with_its_snapshot_and_the_others_stay_whole(home):
    kept, talk = (
        run_until(home, None, setup=calc_setup(home, candidates=[RIGHT.encode()])),
        converse_on(home, FIX, "/stop"),
    )
    write_files(home.path.parent / "calc", {"private.py": "x = 1\n"})
    gone = run_until(home, Stage.FILES)
    blob = gone.snapshot.entries["private.py"].blob
    delete_run(home, gone.id)
    with pytest.raises(InputError, match="no such run"):
        open_run(home, gone.id)
    for path in (home.path / "objects.git").rglob("*"):
        os.utime(path, (0, 0))
    assert cache_sizes(home)["reports"] > 0
    clear_caches(home)
    assert (object_store(home).ask("cat-file", "-t", blob), cache_sizes(home)["reports"]) == (None, 0)
    assert b"n / 2" in talk.reloaded().patch
    again = actions.ask_again(kept, Stage.TESTS)
    with pytest.raises(InputError, match="under way"):
        clear_caches(home)
    assert work_off(again).trials.verdict("A").status == "passed"
