"""These tests cover the rules that ask for test runs: which tests run, what is a failure, and what is flaky.

A scripted runner answers, so each test also shows exactly how many commands its rule runs.
"""

import pytest

from core.validate import Repro, steps
from core.validate.comparison import run_and_compare
from core.validate.flakiness import find_flaky_tests
from core.validate.patch_under_test import PatchUnderTest
from core.validate.reports import WHOLE_COMMAND, Report
from core.validate.trial import Break, Depth, Trial
from tests.support.trials import ScriptedRunner

CODE = "def half(n):\n    return n // 2\n"
PATCHED_CODE = "def half(n):\n    return n / 2\n"
NEAR_FILE = "tests/test_calc.py"
FAR_FILE = "tests/test_far.py"
NEAR_SOURCE = "from calc import half\ndef test_0(): assert half(4) == 2\n"
NEAR = [f"{NEAR_FILE}::test_{number}" for number in range(3)]
FAR = [f"{FAR_FILE}::test_{number}" for number in range(20)]
FIRST, SECOND, THIRD = NEAR
CRASH = Report(problem="It crashed.", exit_code=1)
TRIAL = Trial(group="A")


def report(passed=(), failed=(), skipped=(), **fields):
    outcomes = dict.fromkeys(passed, "passed") | dict.fromkeys(failed, "failed") | dict.fromkeys(skipped, "skipped")
    files = {}
    for test in outcomes:
        files.setdefault(test.partition("::")[0], []).append(test)
    return Report(outcomes=outcomes, files=files, **fields)


BASELINE = report(passed=NEAR + FAR)


def baseline_where_half_is_called_by(tests, baseline=BASELINE):
    return baseline.but(marks={"calc.py:0": [""], "calc.py:2.4": tests})


@pytest.fixture
def patch(snapshot_of):
    unpatched = snapshot_of({"calc.py": CODE, NEAR_FILE: NEAR_SOURCE, FAR_FILE: ""})
    return PatchUnderTest(unpatched, unpatched.with_files({"calc.py": PATCHED_CODE.encode()}), "python -m pytest")


@pytest.fixture
def patch_that_edits_a_test(patch):
    patched = patch.patched.with_files({NEAR_FILE: NEAR_SOURCE.replace("== 2", "== 2.0").encode()})
    return PatchUnderTest(patch.unpatched, patched, patch.command)


def sides(runner, patch):
    """Returns whether each call ran with the patch or without it."""
    names = {patch.with_original_tests: "with", patch.unpatched: "without"}
    return [names[call.snapshot] for call in runner.calls]


def selected_by(call):
    """Returns the tests of the baseline that a call asks for, or None if it asks for all."""
    request = call.request
    return request.files and tuple(sorted(BASELINE.tests_in(request.files) - set(request.left_out)))


def test_the_scripted_runner_raises_if_its_script_is_too_short_or_too_long(patch):
    with pytest.raises(AssertionError, match="no report for run 1"):
        ScriptedRunner().run(patch.patched, patch.request())
    with pytest.raises(AssertionError, match="1 more reports"), ScriptedRunner(CRASH):
        pass


# When a failure is flaky

PASSES = report(passed=[FIRST])
FAILS = report(failed=[FIRST])


def test_a_test_that_both_passes_and_fails_alone_is_flaky(patch):
    with ScriptedRunner(FAILS, PASSES, PASSES) as runner:
        assert find_flaky_tests(runner, patch, [FIRST], patch.request(), BASELINE) == [FIRST]
    assert sides(runner, patch) == ["with", "with", "without"]
    assert [call.request.attempt for call in runner.calls] == [1, 2, 1]
    assert {call.request.tests for call in runner.calls} == {(FIRST,)}


def test_a_test_that_fails_alone_with_the_patch_and_passes_without_it_is_not_flaky(patch):
    with ScriptedRunner(FAILS, FAILS, PASSES) as runner:
        assert find_flaky_tests(runner, patch, [FIRST], patch.request(), BASELINE) == []


def test_of_many_failures_five_are_rerun_once_and_one_confirmed_failure_confirms_all(patch):
    with ScriptedRunner(report(failed=FAR[:1], passed=FAR[1:5]), report(passed=FAR[:5])) as runner:
        assert find_flaky_tests(runner, patch, FAR, patch.request(), BASELINE) == []
    assert sides(runner, patch) == ["with", "without"]
    assert runner.calls[0].request.tests == tuple(FAR[:5])


def test_a_test_that_fails_in_the_same_selection_without_the_patch_does_not_count(patch):
    with ScriptedRunner(PASSES, PASSES, PASSES, FAILS) as runner:
        assert find_flaky_tests(runner, patch, [FIRST], patch.request([NEAR_FILE]), BASELINE) == [FIRST]
    assert sides(runner, patch)[-1] == "without"
    assert selected_by(runner.calls[-1]) == tuple(NEAR)


def test_a_test_that_fails_in_a_selection_only_with_the_patch_goes_to_the_whole_suite(patch):
    with ScriptedRunner(PASSES, PASSES, PASSES, PASSES, FAILS, PASSES) as runner:
        assert find_flaky_tests(runner, patch, [FIRST], patch.request([NEAR_FILE]), BASELINE) == []
    assert runner.calls[4].request == patch.request()


@pytest.mark.parametrize(
    ("whole_suite_runs", "flaky"),
    [
        ([PASSES], [FIRST]),
        ([FAILS, FAILS], [FIRST]),
        ([FAILS, PASSES], []),
        ([FAILS, CRASH], []),
        ([CRASH, PASSES], []),
    ],
    ids=["does not recur", "fails without the patch too", "confirmed", "control crashes", "patch crashes"],
)
def test_the_whole_suite_decides_about_a_test_that_passes_alone(patch, whole_suite_runs, flaky):
    with ScriptedRunner(PASSES, PASSES, PASSES, *whole_suite_runs) as runner:
        assert find_flaky_tests(runner, patch, [FIRST], patch.request(), BASELINE) == flaky
    assert sides(runner, patch)[3:] == ["with", "without"][: len(whole_suite_runs)]
    assert runner.calls[3].request == patch.request().but(attempt=1)


# What counts as a failure


def test_a_crash_is_the_patchs_fault_and_nothing_is_rerun_after_it(patch):
    with ScriptedRunner(CRASH) as runner:
        trial = run_and_compare(runner, patch, TRIAL, patch.request(), BASELINE)
    assert trial.problem == "It crashed."
    assert list(trial.broken) == NEAR + FAR


def test_a_selection_that_also_crashes_without_the_patch_shows_nothing(patch):
    with ScriptedRunner(CRASH, CRASH) as runner:
        assert run_and_compare(runner, patch, TRIAL, patch.request([NEAR_FILE]), BASELINE) is None
    assert sides(runner, patch) == ["with", "without"]
    with ScriptedRunner(CRASH, report(passed=NEAR)) as runner:
        assert run_and_compare(runner, patch, TRIAL, patch.request([NEAR_FILE]), BASELINE).problem == "It crashed."


def test_a_test_that_fails_or_is_skipped_or_missing_is_broken(patch):
    with_patch = report(passed=FAR, failed=[FIRST], skipped=[SECOND])
    with ScriptedRunner(with_patch, with_patch, BASELINE) as runner:
        trial = run_and_compare(runner, patch, TRIAL, patch.request(), BASELINE)
    outcomes = {test: broken.outcome for test, broken in trial.broken.items()}
    assert outcomes == {FIRST: "failed", SECOND: "skipped", THIRD: "not run"}


def test_a_test_that_failed_in_the_baseline_can_be_fixed_but_not_broken(patch):
    baseline = report(passed=[FIRST], failed=[SECOND, THIRD])
    with ScriptedRunner(report(passed=[FIRST, SECOND], failed=[THIRD])) as runner:
        trial = run_and_compare(runner, patch, TRIAL, patch.request(), baseline)
    assert (trial.broken, trial.fixed, trial.ran) == ({}, (SECOND,), 1)


def test_a_flaky_failure_does_not_count_and_is_checked_only_once(patch):
    with ScriptedRunner(FAILS, FAILS, PASSES, PASSES, FAILS) as runner:
        trial = run_and_compare(runner, patch, TRIAL, patch.request([NEAR_FILE], [SECOND, THIRD]), BASELINE)
        trial = run_and_compare(runner, patch, trial, patch.request([NEAR_FILE], [SECOND, THIRD]), BASELINE)
    assert (trial.broken, trial.flaky) == ({}, (FIRST,))


@pytest.mark.parametrize(("second_exit_code", "broken"), [(1, [WHOLE_COMMAND]), (0, [])])
def test_a_command_that_twice_exits_with_an_error_fails_although_its_tests_pass(patch, second_exit_code, broken):
    with ScriptedRunner(BASELINE.but(exit_code=1), BASELINE.but(exit_code=second_exit_code)) as runner:
        trial = run_and_compare(runner, patch, TRIAL, patch.request(), BASELINE)
    assert list(trial.broken) == broken
    assert runner.calls[1].request.attempt == 1


def test_the_original_tests_run_and_one_that_the_patch_rewrites_is_not_broken_if_it_still_passes(
    patch_that_edits_a_test,
):
    patch = patch_that_edits_a_test
    with ScriptedRunner(BASELINE) as runner:
        trial = steps.run_whole_suite(runner, patch, TRIAL, BASELINE)
    assert runner.calls[0].snapshot.read(NEAR_FILE) == NEAR_SOURCE.encode()
    assert trial.broken == {}


# Which tests run


def test_the_reproduction_test_runs_with_the_patch(patch):
    repro = Repro(name="repro.py", content=b"def test_bug(): pass")
    with ScriptedRunner(FAILS) as runner:
        trial = steps.run_reproduction_test(runner, patch, TRIAL, repro, without_patch=FAILS)
    assert (trial.depth, trial.repro) == (Depth.REPRODUCTION, FAILS)
    assert runner.calls[0].snapshot.read("calc.py") == PATCHED_CODE.encode()


def test_the_nearest_files_get_a_baseline_of_their_own_while_the_whole_one_runs(patch):
    with ScriptedRunner(report(passed=NEAR), report(passed=NEAR)) as runner:
        trial = steps.run_nearest_tests(runner, patch, TRIAL, baseline=None)
    assert sides(runner, patch) == ["without", "with"]
    assert {call.request.files for call in runner.calls} == {(NEAR_FILE,)}
    assert (trial.depth, trial.ran) == (Depth.NEAREST, 3)


def test_no_nearest_test_runs_if_the_command_cannot_select_tests_or_the_baseline_crashed(patch):
    under_make = PatchUnderTest(patch.unpatched, patch.patched, "make test")
    with ScriptedRunner() as runner:
        assert steps.run_nearest_tests(runner, under_make, TRIAL, baseline=None) == TRIAL.but(depth=Depth.NEAREST)
        assert steps.run_nearest_tests(runner, patch, TRIAL, CRASH) == TRIAL.but(depth=Depth.NEAREST)


@pytest.mark.parametrize(
    ("callers", "tests_run", "depth"),
    [
        (NEAR + FAR, tuple(NEAR), Depth.NEAREST),
        (FAR[:10], tuple(FAR[:10]), Depth.AFFECTED),
        ([FIRST, *FAR[:9]], (FIRST, *FAR[:9]), Depth.AFFECTED),
        ([FIRST, *FAR[:10]], (FIRST,), Depth.NEAREST),
    ],
    ids=["all are affected", "no nearest test is", "few others are", "many others are"],
)
def test_the_nearest_step_depends_on_which_tests_are_affected(patch, callers, tests_run, depth):
    with ScriptedRunner(BASELINE) as runner:
        trial = steps.run_nearest_tests(runner, patch, TRIAL, baseline_where_half_is_called_by(callers))
    assert (selected_by(runner.calls[0]), trial.depth) == (tests_run, depth)


def test_a_patch_that_affects_most_tests_gets_the_whole_suite(patch):
    with ScriptedRunner(BASELINE) as runner:
        trial = steps.run_affected_tests(runner, patch, TRIAL, baseline_where_half_is_called_by(FAR))
    assert (runner.calls[0].request.files, trial.depth) == (None, Depth.WHOLE)


def test_an_affected_test_is_left_out_if_it_has_a_result_or_the_baseline_skipped_it(patch):
    baseline = baseline_where_half_is_called_by([*NEAR, FAR[0]], report(passed=[FIRST, SECOND, *FAR], skipped=[THIRD]))
    patch.passed_tests.add(FIRST)
    with ScriptedRunner(report(passed=FAR[:1])) as runner:
        trial = steps.run_affected_tests(runner, patch, TRIAL.but(broken={SECOND: Break(outcome="failed")}), baseline)
    assert (selected_by(runner.calls[0]), trial.depth) == ((FAR[0],), Depth.AFFECTED)


def test_a_run_that_stops_at_a_failure_does_not_finish_the_step_and_the_next_run_may_not_stop(patch):
    baseline = baseline_where_half_is_called_by(NEAR)
    with ScriptedRunner(FAILS.but(stopped=True), FAILS, FAILS, PASSES) as runner:
        trial = steps.run_affected_tests(runner, patch, TRIAL, baseline)
    assert runner.calls[0].request.tolerated == ()
    assert (list(trial.broken), trial.depth) == ([FIRST], TRIAL.depth)
    with ScriptedRunner(report(passed=[SECOND, THIRD])) as runner:
        trial = steps.run_affected_tests(runner, patch, trial, baseline)
    assert runner.calls[0].request.tolerated is None
    assert (trial.ran, trial.depth) == (3, Depth.AFFECTED)


def test_affected_tests_that_cannot_run_by_themselves_give_way_to_the_whole_suite(patch):
    with ScriptedRunner(CRASH, CRASH, BASELINE) as runner:
        trial = steps.run_affected_tests(runner, patch, TRIAL, baseline_where_half_is_called_by(NEAR))
    assert (trial.depth, trial.problem, trial.ran) == (Depth.WHOLE, "", 23)


def test_when_no_test_is_affected_unreached_lines_are_still_noted(patch_that_edits_a_test):
    with ScriptedRunner() as runner:
        trial = steps.run_affected_tests(runner, patch_that_edits_a_test, TRIAL, baseline_where_half_is_called_by([]))
    assert (list(trial.broken), trial.never_run) == ([], {"calc.py": (2,)})
