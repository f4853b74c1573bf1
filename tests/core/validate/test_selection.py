"""Running fewer tests must never change a verdict."""

import pytest

from core.progress import Progress
from core.validate.trial import Depth
from tests.support.trials import statuses

pytestmark = pytest.mark.slow
LIBRARY = """\
import functools
LIMIT = 3
def used(): return 1
def indirect(): return 1
def in_subprocess(): return 1
def in_set_up(): return 1
def unused(): return 1
def limit(): return LIMIT
@functools.cache
def cached(): return 1
def branch(x):
    if x:
        return 1
    return 1
"""
FILLER = "".join(f"    def test_filler_{n}(self): pass\n" for n in range(30))
PROJECT = {
    "pkg/__init__.py": "",
    "pkg/lib.py": LIBRARY,
    "pkg/front.py": "from pkg import lib\ndef call(name, *args): return getattr(lib, name[::-1])(*args)\n",
    "tests/__init__.py": "",
    "tests/test_near.py": "import unittest\nfrom pkg import lib\nclass T(unittest.TestCase):\n"
    "    def test_used(self): assert lib.used() == lib.branch(1) == 1 and lib.cached()\n",
    # Nothing in this file names what it tests, so only the marks can find it.
    "tests/test_wide.py": """\
import os, subprocess, sys, unittest
from pkg.front import call
class T(unittest.TestCase):
    def test_a(self): assert call("tceridni") == 1
    def test_b(self): assert call("timil") == 3
    def test_c(self): assert call("dehcac") == 1
    def test_d(self):
        code = "from pkg.front import call; assert call('ssecorpbus_ni') == 1"
        subprocess.run([sys.executable, "-c", code], check=True, env=os.environ | {"PYTHONPATH": "."})
class U(unittest.TestCase):
    @classmethod
    def setUpClass(cls): cls.value = call("pu_tes_ni")
    def test_e(self): pass
    def test_f(self): assert self.value == 1
""",
    "tests/test_far.py": f"import unittest\nclass T(unittest.TestCase):\n{FILLER}",
}
RUNNERS = ["python -m pytest", "python -m unittest discover"]


def changing(old, new):
    """Returns a patch that replaces this text in the library."""
    assert old in LIBRARY
    return {"pkg/lib.py": LIBRARY.replace(old, new)}


def returning(name, value):
    """Returns a patch that makes one of the library's functions return this expression."""
    return changing(f"def {name}(): return 1", f"def {name}(): return {value}")


def broken_names(trial):
    """Returns the function names of the broken tests, from pytest's ids or unittest's."""
    return [test.replace("::", ".").rpartition(".")[2] for test in trial.broken]


@pytest.mark.parametrize("command", RUNNERS)
def test_every_way_of_reaching_changed_code_is_found(judge, command):
    wrong = [returning(name, 2) for name in ("used", "indirect", "in_subprocess", "in_set_up", "cached")]
    trials = judge(
        PROJECT, returning("used", "0 + 1"), *wrong, changing("LIMIT = 3", "LIMIT = 4"), command=command, slow=True
    )
    expected = [[], ["test_used"], ["test_a"], ["test_d"], ["test_f"], ["test_c"], ["test_b"]]
    assert [broken_names(trial) for trial in trials.trials] == expected
    assert [trial.ran < 10 for trial in trials.trials] == [False] + [True] * 6


def test_only_the_leader_gets_the_whole_suite_and_lines_that_no_test_ran_are_named(judge):
    trials = judge(
        PROJECT,
        returning("used", "0 + 1"),
        changing("        return 1\n    return 1", "        return +1\n    return 2"),
        returning("unused", 2),
        slow=True,
    )
    assert statuses(trials) == ["passed"] * 3
    assert [trial.depth for trial in trials.trials] == [Depth.WHOLE, Depth.AFFECTED, Depth.AFFECTED]
    assert [trial.never_run for trial in trials.trials] == [{}, {"pkg/lib.py": (14,)}, {"pkg/lib.py": (7,)}]


def test_a_change_to_a_file_that_is_not_python_gets_every_test(judge):
    files = PROJECT | {
        "data.txt": "1",
        "tests/test_data.py": "import pathlib\ndef test_it(): assert pathlib.Path('data.txt').read_text() == '1'",
    }
    assert statuses(judge(files, returning("used", "0 + 1"), {"data.txt": "2"}, slow=True)) == ["passed", "failed"]


def test_cheap_evidence_is_shown_before_the_baseline_has_finished(judge):
    class Watching(Progress):
        first = None

        def report(self, text, done=0, total=0, so_far=None):
            if self.first is None and so_far and statuses(so_far) == ["untested", "failed", "failed"]:
                self.first = so_far

    slow_suite = PROJECT | {"tests/test_slow.py": "import time\ndef test_it(): time.sleep(8)"}
    watching = Watching()
    judge(
        slow_suite,
        returning("used", "0 + 1"),
        returning("used", 2),
        returning("used", "nowhere"),
        slow=True,
        progress=watching,
    )
    assert watching.first.baseline is None
    assert "undefined name nowhere" in watching.first.verdict("C").reason


def test_an_edit_of_equal_length_is_not_mistaken_for_the_one_before_in_a_warm_copy(judge):
    patches = [returning("used", value) for value in ("2-1", "2+1", "3-2", "3+2", "4-3", "4+3")]
    assert statuses(judge(PROJECT, *patches, command=RUNNERS[1])) == ["passed", "failed"] * 3


def test_what_one_run_leaves_behind_does_not_reach_the_next(judge):
    littering = "def test_it():\n    open('litter', 'x').close()\n    open('pkg/front.py', 'w').close()"
    patches = [returning("used", f"{n} // {n}") for n in (1, 2, 3)]
    assert statuses(judge(PROJECT | {"tests/test_z.py": littering}, *patches)) == ["passed"] * 3


@pytest.mark.parametrize("failing_runs", [(2,), (2, 3), (2, 3, 4, 5)])
def test_a_flaky_test_is_not_held_against_a_patch(judge, tmp_path, failing_runs):
    flaky = f"""\
import pathlib
def test_flaky():
    with open("{tmp_path}/runs", "a") as runs:
        runs.write("x")
    assert len(pathlib.Path("{tmp_path}/runs").read_text()) not in {failing_runs}
"""
    trials = judge(PROJECT | {"tests/test_flaky.py": flaky}, returning("used", "0 + 1"))
    assert (statuses(trials), trials.trial("A").flaky) == (["passed"], ("tests/test_flaky.py::test_flaky",))


def test_a_failure_that_needs_the_tests_before_it_is_not_taken_for_flaky(judge):
    later = "from pkg import lib\ndef test_later(): assert lib.LIMIT == 3"
    polluting = returning("used", "globals().update(LIMIT=0) or 1")
    trials = judge(PROJECT | {"tests/test_z.py": later}, polluting)
    assert "tests/test_z.py::test_later" in trials.trial("A").broken
    assert trials.trial("A").flaky == ()


def test_a_test_whose_id_changes_on_every_run_is_not_held_against_a_patch(judge):
    restless = "import os, pytest\n@pytest.mark.parametrize('x', [os.urandom(8).hex()])\ndef test_it(x): pass"
    assert statuses(judge(PROJECT | {"tests/test_restless.py": restless}, returning("used", "0 + 1"))) == ["passed"]


def test_a_change_to_a_branch_gets_only_the_tests_that_take_it_unless_it_acts_without_running(judge):
    files = PROJECT | {
        "pkg/fork.py": "def fork(x):\n    if x:\n        return len('a')\n    return len('bb')\n",
        "tests/test_ways.py": "import importlib\nf = getattr(importlib.import_module('pkg.fo' 'rk'), 'fo' 'rk')\n"
        "def test_left(): assert f(1) == 1\ndef test_right(): assert f(0) == 2\n",
    }
    bodies = ["return 1", "return 5", "len = 1\n        return 1", "yield 1"]
    patches = [{"pkg/fork.py": files["pkg/fork.py"].replace("return len('a')", body)} for body in bodies]
    trials = judge(files, returning("used", "0 + 1"), *patches, slow=True)
    assert [(trial.ran, sorted(broken_names(trial))) for trial in trials.trials[1:]] == [
        (1, []),
        (1, ["test_left"]),
        (2, ["test_right"]),
        (2, ["test_left", "test_right"]),
    ]


SLOW = PROJECT | {
    "tests/test_slow.py": """\
import time, unittest
from pkg import lib
class T(unittest.TestCase):
    def test_1(self): assert lib.unused() == 1
    def test_2(self): time.sleep(3.1 * (lib.unused() != 1))
    def test_3(self): assert lib.unused() == 1
"""
}


@pytest.mark.parametrize("command", RUNNERS)
def test_a_slow_run_stops_at_a_failure_that_settles_the_verdict(judge, command):
    trials = judge(SLOW, returning("used", "0 + 1"), returning("unused", 2), command=command, slow=True)
    assert broken_names(trials.trial("B")) == ["test_1"]
    assert statuses(trials) == ["passed", "failed"]


def test_a_run_that_stopped_at_an_excluded_test_is_carried_on(judge):
    excluded = ["tests/test_slow.py::T::test_1"]
    trials = judge(SLOW, returning("used", "0 + 1"), returning("unused", 2), slow=True, excluded=excluded)
    assert trials.breaks(trials.trial("B")) == ["tests/test_slow.py::T::test_3"]
