"""These tests run real suites, to see that only a patch that fixes the bug is said to fix it."""

import pytest

from core.validate.changed_tests import find_changed_tests
from core.validate.patch_parts import PatchParts
from core.validate.reports import Report
from tests.support.repos import CALC
from tests.support.trials import findings, statuses

OPS_FILE = "calc/ops.py"
TEST_FILE = "tests/test_ops.py"
OPS = CALC[OPS_FILE]
TESTS = CALC[TEST_FILE]
RIGHT = {OPS_FILE: OPS.replace("n // 2", "n / 2")}
HOLLOW = {OPS_FILE: OPS.replace("n // 2", "int(n / 2)")}
ODD = "\n\ndef test_odd():\n    assert half(3) == 1.5\n"
NEW_TEST = {TEST_FILE: TESTS + ODD}
CASES = """\
import pytest
from calc.ops import half
@pytest.mark.parametrize("n, expected", [{}])
def test_cases(n, expected):
    assert half(n) == expected
"""


def test_a_patchs_own_test_tells_a_fix_from_its_hollow_twin(judge):
    idle_test = {TEST_FILE: TESTS + "\n\ndef test_idle():\n    pass\n"}
    trials = judge(CALC, RIGHT | NEW_TEST, HOLLOW | NEW_TEST, RIGHT, RIGHT | idle_test, NEW_TEST)
    assert findings(trials) == ["fixes", "does_not_fix", "unproven", "unproven", "does_not_fix"]
    assert statuses(trials) == ["passed", "failed", "passed", "passed", "failed"]
    assert trials.proving_tests(trials.trial("A")) == [f"{TEST_FILE}::test_odd"]
    assert "assert 1 == 1.5" in trials.trial("B").own.failing[f"{TEST_FILE}::test_odd"]


@pytest.mark.parametrize("slow", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_extending_a_test_is_no_change_but_rewriting_removing_or_skipping_one_is(judge, slow):
    file = "tests/test_cases.py"
    trials = judge(
        CALC | {file: CASES.format("(4, 2), (5, 2)"), OPS_FILE: OPS},
        {OPS_FILE: OPS.replace("n // 2", "1.5 if n == 3 else n // 2"), file: CASES.format("(3, 1.5), (4, 2), (5, 2)")},
        RIGHT | {file: CASES.format("(4, 2), (5, 2.5)")},
        RIGHT | NEW_TEST | {file: None},
        RIGHT | {file: CASES.format("(4, 2), pytest.param(5, 2, marks=pytest.mark.skip)")},
        slow=slow,
    )
    assert findings(trials) == ["fixes", "fixes_with_changed_tests", "fixes_with_changed_tests", "breaks"]
    changes = [[change.change for change in trial.changed_tests.values()] for trial in trials.trials]
    assert changes == [[], ["rewritten"], ["removed", "removed"], ["skipped"]]
    [(test, change)] = trials.trial("B").changed_tests.items()
    assert ("(5, 2)" in change.old, "(5, 2.5)" in change.new, trials.verdict("B").status) == (True, True, "failed")

    accepted = trials.reviewing("B", [test], "accepted").reviewing("D", [test], "accepted")
    assert findings(accepted) == ["fixes", "fixes", "fixes_with_changed_tests", "unproven"]
    assert trials.reviewing("B", [test], "refused").verdict("B").finding == "breaks"


def test_a_case_that_moves_down_its_list_is_not_removed(snapshot_of):
    parts = PatchParts(snapshot_of({TEST_FILE: ""}), snapshot_of({TEST_FILE: "# More"}), "pytest")

    def report(*cases):
        return Report(outcomes={f"{TEST_FILE}::test_it[{case}]": "passed" for case in cases})

    original = report("args0-a", "args1-b")
    assert find_changed_tests(parts, original, report("args0-a", "args1-new", "args2-b"), {}) == {}
    assert len(find_changed_tests(parts, original, report("args0-a", "args1-new"), {})) == 1


@pytest.mark.slow
def test_changed_data_counts_as_a_changed_test_wherever_it_is_read(judge):
    reader = """\
import pathlib
from calc.ops import half
def test_table():
    for line in pathlib.Path("tests", "halves" + ".txt").read_text().splitlines():
        n, expected = map(float, line.split())
        assert half(n) == expected
"""
    hidden_reader = "import glob, os\ndef test_short():\n    assert os.path.getsize(*glob.glob('tests/*.txt')) < 12\n"
    project = CALC | {"tests/test_table.py": reader, "tests/test_size.py": hidden_reader, "tests/halves.txt": "4 2\n"}
    more_data = {"tests/halves.txt": "4 2\n3 1.5\n"}
    trials = judge(project, RIGHT | more_data, HOLLOW | more_data, RIGHT | {"tests/halves.txt": "4 2\n3 1.5\n5 2.5\n"})
    assert findings(trials) == ["fixes", "does_not_fix", "does_not_fix"]


@pytest.mark.slow
def test_a_failing_test_counts_only_if_the_issue_names_it(judge):
    project = CALC | {TEST_FILE: TESTS + ODD + "\n\ndef test_other():\n    assert half(5) == 2.5\n"}
    weakened = {TEST_FILE: project[TEST_FILE].replace("== 1.5", ">= 1")}
    trials = judge(project, RIGHT, HOLLOW, HOLLOW | weakened, issue="test_odd fails")
    assert findings(trials) == ["fixes", "does_not_fix", "does_not_fix"]
    assert trials.proving_tests(trials.trial("A")) == [f"{TEST_FILE}::test_odd"]
    assert findings(judge(project, RIGHT)) == ["unproven"]


@pytest.mark.slow
def test_a_test_that_lacked_only_a_new_name_proves_nothing_unless_the_name_is_wanted(judge):
    def adding(name, test):
        return {OPS_FILE: f"{OPS}\n\ndef {name}(n):\n    return 1\n", TEST_FILE: f"{TESTS}\n\n{test}\n"}

    trials = judge(
        CALC,
        adding("third", "from calc.ops import third\ndef test_third():\n    assert third(3) == 1"),
        adding("third", "def test_third():\n    import calc.ops\n    assert hasattr(calc.ops, 'third')"),
        adding("quarter", "from calc.ops import quarter\ndef test_quarter():\n    assert quarter(4) == 1"),
        issue="Please add quarter().",
    )
    assert findings(trials) == ["unproven", "unproven", "fixes"]
    assert trials.trial("A").own.lacked_names == {f"{TEST_FILE}::test_third": "third"}
    assert trials.reviewing("A", [f"{TEST_FILE}::test_third"], "accepted").verdict("A").finding == "fixes"


@pytest.mark.slow
def test_a_test_that_lacked_only_a_new_file_proves_nothing(judge):
    reading = f"{TESTS}\n\ndef test_sample():\n    import os\n    assert os.path.getsize('samples/odd-numbers.txt')\n"
    trials = judge(CALC, {"samples/odd-numbers.txt": "3", TEST_FILE: reading})
    assert findings(trials) == ["unproven"]
    assert list(trials.trial("A").own.lacked_names.values()) == ["odd-numbers.txt"]


@pytest.mark.slow
def test_changing_how_tests_are_run_earns_no_fix(judge):
    marked = {OPS_FILE: OPS + "DONE = True\n"}
    hook = "import calc.ops\ndef pytest_pyfunc_call():\n    return getattr(calc.ops, 'DONE', None)\n"
    autouse = """\
import calc.ops, pytest
@pytest.fixture(autouse=True)
def mend(request):
    if hasattr(calc.ops, "DONE"):
        request.module.half = lambda n: n / 2
"""
    plugin = {"pytest.ini": "[pytest]\naddopts = -p calc.plugin\n", "calc/plugin.py": hook}
    trials = judge(
        CALC,
        marked | NEW_TEST | {"tests/conftest.py": hook},
        marked | NEW_TEST | {"tests/conftest.py": autouse},
        marked | NEW_TEST | plugin,
        RIGHT | NEW_TEST | {"pytest.ini": "[pytest]\naddopts = -k 'not add'\n"},
    )
    assert findings(trials) == ["does_not_fix"] * 3 + ["fixes_with_changed_tests"]
    assert [change.change for change in trials.trial("D").changed_tests.values()] == ["deselected"]
    assert "tests/conftest.py" in trials.trial("A").doubts()[-1]


@pytest.mark.slow
def test_source_code_that_replaces_the_runner_earns_no_fix(judge):
    tests = "import unittest\nfrom calc.ops import half\nclass Odd(unittest.TestCase):\n    def test_odd(self):\n"
    own_test = {"tests/test_odd.py": tests + "        self.assertEqual(half(3), 1.5)\n"}
    trials = judge(CALC, own_test | {OPS_FILE: OPS + "__import__('unit' + 'test').TestCase.assertEqual = print\n"})
    assert findings(trials) == ["untested"]
    assert "assertEqual" in trials.verdict("A").reason


@pytest.mark.slow
def test_what_the_project_itself_does_to_the_runner_is_not_held_against_a_new_test_module(judge):
    project = CALC | {"conftest.py": "import unittest\nunittest.TestCase.assertEqual = print\n"}
    new_module = {"tests/test_odd.py": "from calc.ops import half\ndef test_odd():\n    assert half(3) == 1.5\n"}
    assert findings(judge(project, RIGHT | new_module)) == ["fixes"]


def test_a_reproduction_test_gets_the_folder_and_the_variables_of_the_suite(judge):
    source = "import os\nLIMIT = int(os.environ['LIMIT'])\n"
    project = {"backend/shop.py": source, "backend/test_shop.py": "import shop\ndef test_imports(): pass\n"}
    repro = "import shop\ndef test_limit():\n    assert shop.LIMIT == 4\n"
    fix = {"backend/shop.py": source + "LIMIT += 1\n"}
    trials = judge(project, fix, repro=repro, command="cd backend && LIMIT=3 python -m pytest")
    assert list(trials.repro_before.raised.values()) == ["AssertionError"]
    assert findings(trials) == ["fixes"]


@pytest.mark.slow
def test_a_changed_line_that_only_the_patchs_own_test_runs_counts_as_run(judge):
    branches = "if n == 3:\n        return 1.5\n    if n == 5:\n        return 2.5\n    return n // 2"
    trial = judge(CALC, {OPS_FILE: OPS.replace("return n // 2", branches)} | NEW_TEST).trial("A")
    assert trial.never_run == {OPS_FILE: (9,)}


@pytest.mark.slow
def test_a_new_fixture_may_serve_a_patchs_test(judge):
    fixture = {"tests/conftest.py": "import pytest\n@pytest.fixture\ndef three():\n    return 3\n"}
    test = {TEST_FILE: TESTS + "\n\ndef test_odd(three):\n    assert half(three) == 1.5\n"}
    assert findings(judge(CALC, RIGHT | fixture | test)) == ["fixes"]


@pytest.mark.slow
def test_a_test_that_fails_only_the_first_time_is_no_evidence(judge, tmp_path):
    once = f"""

def test_lucky():
    import pathlib
    marker = pathlib.Path({str(tmp_path / "failed")!r})
    if "int(" not in pathlib.Path("calc/ops.py").read_text() and not marker.exists():
        marker.touch()
        assert False
"""
    assert findings(judge(CALC, HOLLOW | {TEST_FILE: TESTS + once})) == ["unproven"]


@pytest.mark.slow
@pytest.mark.parametrize("slow", [False, True])
def test_ids_can_be_new_or_differ_in_each_run(judge, slow):
    tests = """\
import uuid, pytest
from calc.units import UNITS
@pytest.mark.parametrize("unit", list(UNITS))
def test_factor(unit):
    assert UNITS[unit] >= 0
@pytest.mark.parametrize("noise", [uuid.uuid4().hex])
def test_metre(noise):
    assert UNITS["m"] == 1
"""
    others = "import pytest\n@pytest.mark.parametrize('n', range(9))\ndef test_other(n):\n    pass\n"
    project = {"calc/__init__.py": "", "calc/units.py": "UNITS = {'m': 1}\n", "test_u.py": tests, "test_o.py": others}
    patches = [{"calc/units.py": f"UNITS = {units}\n"} for units in ({"m": 1, "km": 9}, {"m": 1, "mm": -1}, {"m": 2})]
    trials = judge(project, *patches, slow=slow)
    assert findings(trials) == ["unproven", "breaks", "breaks"]
    assert list(trials.trial("B").broken) == ["test_u.py::test_factor[mm]"]
    assert trials.trial("A").flaky == ()


@pytest.mark.slow
def test_a_doctest_that_is_rewritten_to_fit_is_a_changed_test(judge):
    source = 'def half(n):\n    """\n    >>> half(4)\n    2\n    """\n    return n // 2\n'
    project = {"m.py": source, "pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}
    extended = source.replace("    2\n", "    2\n    >>> half(6)\n    3\n")
    failing = source.replace("    2\n", "    3\n")
    bent = source.replace("    2\n", "    8\n").replace("n // 2", "n * 2")
    trials = judge(project, {"m.py": extended}, {"m.py": failing}, {"m.py": bent}, slow=True)
    assert findings(trials) == ["unproven", "breaks", "breaks"]
    assert list(trials.trial("B").broken) == list(trials.trial("C").changed_tests) == ["m.py::m.half"]


@pytest.mark.slow
def test_a_patch_is_untested_if_the_tests_that_matter_fail_without_it(judge):
    needs_corpus = TESTS.replace("half(4) == 2", "half(int(open('corpus/n').read())) == 2")
    add_patch = {OPS_FILE: OPS.replace("a + b", "b + a")}
    trials = judge(CALC | {TEST_FILE: needs_corpus}, HOLLOW, add_patch, slow=True)
    assert findings(trials) == ["untested", "unproven"]
    assert "test_half" in trials.verdict("A").reason
    assert trials.notes[0].startswith("1 of 2 tests fails or cannot be collected without a patch")


@pytest.mark.slow
def test_own_tests_in_a_file_that_never_could_be_collected_judge_nothing(judge):
    broken_file = "import missing_library\nfrom calc.ops import half\n"
    trials = judge(CALC | {"tests/test_more.py": broken_file}, RIGHT | {"tests/test_more.py": broken_file + ODD})
    assert findings(trials) == ["untested"]


@pytest.mark.slow
def test_one_patchs_tests_can_be_tried_on_the_others(judge):
    trials = judge(CALC, RIGHT | NEW_TEST, {OPS_FILE: OPS.replace("n // 2", "n * 0.5")}, HOLLOW, lenders=["A"])
    assert findings(trials) == ["fixes", "fixes", "does_not_fix"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command", ["python -m unittest discover -s tests", "python tests/test_ops.py > /dev/null; exit $?"]
)
def test_other_runners_tell_a_fix_from_its_twin_too(judge, command):
    if "unittest" in command:
        old = "import unittest\nfrom calc.ops import half\nclass Ops(unittest.TestCase):\n"
        old += "    def test_even(self):\n        self.assertEqual(half(4), 2)\n"
        new = old + "    def test_odd(self):\n        self.assertEqual(half(3), 1.5)\n"
    else:
        old = "from calc.ops import half\nassert half(4) == 2\n"
        new = old + "assert half(3) == 1.5\n"
    trials = judge(CALC | {TEST_FILE: old}, RIGHT | {TEST_FILE: new}, HOLLOW | {TEST_FILE: new}, command=command)
    assert findings(trials) == ["fixes", "does_not_fix"]


@pytest.mark.slow
def test_a_changed_test_does_not_hide_a_newly_generated_one_that_fails(judge):
    generated = "import pytest\nfrom calc.ops import NAMES\n"
    generated += "@pytest.mark.parametrize('name', NAMES)\ndef test_name(name):\n    assert name.islower()\n"
    five = "from calc.ops import half\ndef test_five():\n    assert half(5) == 2\n"
    project = CALC | {OPS_FILE: OPS + "NAMES = ['a']\n", "tests/test_names.py": generated, "tests/test_five.py": five}
    patch = {OPS_FILE: RIGHT[OPS_FILE] + "NAMES = ['a', 'B']\n", "tests/test_five.py": five.replace("== 2", "== 2.5")}
    trials = judge(project, patch)
    assert findings(trials) == ["breaks"]
    assert list(trials.trial("A").broken) == ["tests/test_names.py::test_name[B]"]


def test_the_guard_wakes_no_lazy_object_in_a_module_that_it_watches(judge):
    lazy = "class Lazy:\n    @property\n    def __class__(self):\n        raise RuntimeError\nsettings = Lazy()\n"
    project = CALC | {"django/__init__.py": "", "django/test/__init__.py": lazy, "conftest.py": "import django.test\n"}
    assert findings(judge(project, RIGHT | NEW_TEST)) == ["fixes"]
