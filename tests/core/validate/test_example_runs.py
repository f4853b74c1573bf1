import pytest

from core.environments.build import prepare_environment
from core.environments.plan import Plan
from core.issue_examples.statements import statements_of, written_example
from core.repo.capture import capture, find_repository
from core.validate.example_claims import meets_expected, shows_all_reported, why_it_does_not_run
from core.validate.example_runs import CRASH_ERROR, TIMEOUT_ERROR, run_example
from core.validate.runner import open_runner
from sandbox import Limits
from tests.support.components import working_sandbox
from tests.support.interpreter import plain_python
from tests.support.repos import write_files

CALC = """\
import warnings
def half(number):
    return number // 2
def old():
    warnings.warn("use half")
def broken():
    return undefined
"""


@pytest.fixture
def run(home, tmp_path):
    """Returns a function that runs a script on a small project, and returns the example and its run."""
    origin = capture(home, find_repository(str(write_files(tmp_path / "project", {"backend/calc.py": CALC}))))
    snapshot = origin.snapshot(home)
    plan = Plan(kind="python", python=plain_python())
    environment = prepare_environment(plan, origin, snapshot, working_sandbox("bubblewrap"))
    with open_runner(home, environment, Limits(seconds=120), parallel=1) as runner:

        def run(script, files=None, calc=CALC, **options):
            example = written_example(script, files=files)
            version = snapshot.with_files({"backend/calc.py": calc.encode()})
            return example, run_example(runner, version, example, "cd backend && MODE=on pytest", **options)

        yield run


def results(run):
    return [observation.result for observation in run.observations.values()]


def test_each_statement_has_its_result_whatever_the_earlier_ones_did(run):
    expected = {
        "import calc, os, pickle, sys": "no result",
        "calc.half(3)": "1",
        "rows = (row for row in open('data/rows.txt'))": "<generator>",
        "list(rows)": "['é']",
        "a, b = 1, os.environ['MODE']": "(1, 'on')",
        "calc.half('a')": "raises TypeError: unsupported operand type(s) for //: 'str' and 'int'",
        "calc.old()": "prints UserWarning: use half",
        "os.system('echo child')": "prints child\n0",
        "sys.exit(3)": "raises SystemExit: 3",
        "input()": "raises EOFError: EOF when reading a line",
        "class Pen: pass": "no result",
        "pickle.loads(pickle.dumps(Pen()))": "<__main__.Pen object at …>",
        "calc.__file__, os.path.abspath('a')": "('backend/calc.py', 'a')",
        "for n in (2, 4): calc.half(n)": "1\n2",
        "sys.displayhook = lambda value: print('pretty', value)": "no result",
        "calc.half(8)": "prints pretty 4\n4",
        "while True: print('x' * 1000)": "raises OverflowError: the statement printed too much",
        "os._exit(1)": f"raises {CRASH_ERROR}",
    }
    _, seen = run("\n".join(expected), files={"data/rows.txt": "é"})
    assert {each.input: each.result for each in seen.observations.values()} == expected
    assert [each.raised_at for each in seen.observations.values() if each.raised_at] == ["backend/calc.py:half"]


def test_a_patch_that_only_shifts_lines_changes_no_result(run):
    script = "import calc, traceback\ncalc.old()\ntry: calc.broken()\nexcept NameError: traceback.print_exc()"
    assert run(script)[1].observations == run(script, calc="\n\n" + CALC)[1].observations


def test_an_example_whose_right_results_alone_are_seen_does_not_show_all_that_was_reported(run):
    script = "import calc\ncalc.half(4)\n# reported: 2\ncalc.half(3)\n# reported: 1"
    assert shows_all_reported(*run(script))
    assert not shows_all_reported(*run(script, calc=CALC.replace("number // 2", "-(-number // 2)")))


def test_a_hang_is_a_result_and_the_next_statement_runs(run):
    _, seen = run("while True:\n    try: sum(range(9))\n    except Exception: pass\n1 + 1", statement_seconds=0.5)
    assert results(seen) == [f"raises {TIMEOUT_ERROR}", "2"]


def test_tests_meet_their_assertions_only_with_the_fix_and_a_skipped_one_says_nothing(run):
    script = """\
import calc, pytest, unittest
@pytest.fixture
def odd(): return 3
def test_odd(odd): assert calc.half(odd) == 1.5
class Half(unittest.TestCase):
    def test_odd(self):
        with self.subTest(): self.assertEqual(calc.half(3), 1.5)
    @unittest.skip("later")
    def test_later(self): self.assertTrue(calc.half(1))
run_test("test_odd")
run_test("Half.test_odd")
run_test("Half.test_later")
"""

    def verdicts(example, seen):
        return [meets_expected(each, seen.observations[each.key]) for each in statements_of(example)[-3:]]

    assert verdicts(*run(script)) == [False, False, None]
    assert verdicts(*run(script, calc=CALC.replace("//", "/"))) == [True, True, None]


def test_an_example_runs_only_if_it_reaches_the_project_and_lacks_nothing(run):
    def reason(script):
        return why_it_does_not_run(*run(script))

    assert reason("import calc, not_installed\ncalc.broken()") == ""
    assert reason("import calc\ncalc.half(3)\n# reported: 1\nremark") == ""
    assert reason("import calc\ncalc.half(size)") == "`calc.half(size)` raises NameError: name 'size' is not defined."
    assert reason("import calc\n1 + 1") == "The example runs none of the project's code."
    assert reason("import os\nos._exit(0)\n1") == "The example's process ended at `os._exit(0)`."
