"""These steps find out whether a patch fixes the bug. Those in `steps.py` find out whether it breaks anything."""

from collections.abc import Sequence

from core.validate.blind_spots import find_blind_spot
from core.validate.bug_evidence import BugTests, ChangedTest
from core.validate.changed_tests import (
    describe_change,
    find_changed_doctests,
    find_changed_inseparable_tests,
    find_changed_tests,
    find_deselected_tests,
)
from core.validate.comparison import unreached_statements
from core.validate.own_tests import (
    OUTPUT_KEPT,
    OwnRuns,
    confirm_own_tests,
    confirmed_fail_to_pass,
    judge_own_tests,
    new_runner_changes,
    rerun_request,
)
from core.validate.patch_under_test import PatchUnderTest
from core.validate.reports import NOT_REBUILT, WHOLE_COMMAND, Report
from core.validate.runner import RunnerRequest, RunsTests
from core.validate.selection import nearest_files
from core.validate.trial import Break, Depth, Trial


def try_own_tests(runner: RunsTests, patch: PatchUnderTest, trial: Trial, issue_text: str) -> Trial:
    """Runs the tests that the patch adds or changes, without its source change and with it."""
    runs = patch.own_runs(runner)
    if runs is None:
        return trial
    if runs.after.problem.startswith(NOT_REBUILT):
        return trial.but(problem=runs.after.problem, output=runs.after.output)
    trial = trial.with_runner_changes(_runner_changes_of(runner, patch, runs))
    unreached = unreached_statements(patch, trial, runs.after)
    return trial.but(own=judge_own_tests(patch.parts, runs, issue_text), unreached=unreached)


def _runner_changes_of(runner: RunsTests, patch: PatchUnderTest, runs: OwnRuns) -> set[str]:
    """Returns the parts of the test runner that the patch replaces, and the project's own plugins do not."""
    changes = new_runner_changes(runs.after, runs.original)
    if not changes or runs.original.outcomes:
        return changes
    # All of the patch's test modules are new, so other old tests must show what the project does by itself.
    files = nearest_files(patch.unpatched, patch.patched) or None
    old_tests = runner.run(patch.unpatched, RunnerRequest(command=patch.command, files=files, guarded=True))
    return new_runner_changes(runs.after, old_tests)


def rerun_own_tests(runner: RunsTests, patch: PatchUnderTest, trial: Trial) -> Trial:
    runs = patch.own_runs(runner)
    return trial.but(own=confirm_own_tests(runner, patch.parts, runs, trial.own)) if runs else trial


def set_changed_tests_apart(runner: RunsTests, patch: PatchUnderTest, trial: Trial) -> Trial:
    """Takes the old tests that the patch changes out of the broken ones. It follows each run of old tests."""
    runs = patch.own_runs(runner)
    if runs is None or trial.runner_changes:
        return trial
    trial = _with_changed_tests(trial, find_changed_tests(patch.parts, runs.original, runs.after, trial.broken))
    # A test that the patch changes, and that fails in its new version too, is a failed test of the bug.
    failed_as_changed = {test for test in trial.own.failing if patch.parts.changed_function_of(test)}
    return trial.but(broken={test: how for test, how in trial.broken.items() if test not in failed_as_changed})


def _with_changed_tests(trial: Trial, changed: dict[str, ChangedTest]) -> Trial:
    still_broken = {test: how for test, how in trial.broken.items() if test not in changed}
    return trial.but(changed_tests=changed | trial.changed_tests, broken=still_broken)


def conclude(
    runner: RunsTests,
    patch: PatchUnderTest,
    trial: Trial,
    baseline: Report,
    named_tests: Sequence[str],
    issue_text: str,
) -> Trial:
    """Completes a trial once every test that the patch can affect has run."""
    if trial.problem or trial.runner_changes:
        return trial
    parts = patch.parts
    if trial.depth == Depth.WHOLE and parts.has_shared_test_files:
        trial = _run_all_own_tests(runner, patch, trial, baseline, issue_text)
    if trial.depth == Depth.WHOLE and parts.setup_files:
        trial = _run_with_own_setup(runner, patch, trial, baseline)
    # A doctest ran as the patch wrote it. If it has failed so, it stays broken.
    doctests = find_changed_doctests(parts, baseline) | find_changed_inseparable_tests(parts, baseline)
    passing_or_gone = {
        test: change for test, change in doctests.items() if test not in trial.broken or change.change == "removed"
    }
    trial = _with_changed_tests(trial, passing_or_gone)
    trial = _judge_named_tests(runner, patch, trial, baseline, named_tests)
    return trial.but(blind_spot=find_blind_spot(parts, baseline, trial.fixed))


def _run_all_own_tests(
    runner: RunsTests, patch: PatchUnderTest, trial: Trial, baseline: Report, issue_text: str
) -> Trial:
    """Runs the whole suite with the patch's data, fixtures and helpers, since any test may use those."""
    parts = patch.parts
    after = runner.run(parts.code_with_own_tests, patch.request())
    runs = OwnRuns(after=after, before=Report(), original=baseline)
    failing = judge_own_tests(parts, runs, issue_text).failing
    not_seen_yet = {test: output for test, output in failing.items() if test not in [*trial.broken, *trial.flaky]}
    confirmed = confirm_own_tests(runner, parts, runs, BugTests(failing=not_seen_yet))
    trial = trial.but(own=trial.own.but(failing=trial.own.failing | confirmed.failing))
    trial = trial.but(unreached=unreached_statements(patch, trial, after))
    return _with_changed_tests(trial, find_changed_tests(parts, baseline, after, trial.broken))


def _run_with_own_setup(runner: RunsTests, patch: PatchUnderTest, trial: Trial, baseline: Report) -> Trial:
    """Runs the whole patch as it was written. What passes so is not believed, but what fails or is left out counts."""
    as_written = runner.run(patch.parts.patched, patch.request())
    if as_written.problem and not as_written.found_no_tests:
        failure = Break(outcome="error", detail=f"{as_written.problem}\n{as_written.output[-OUTPUT_KEPT:]}")
        return trial.but(broken=trial.broken | {WHOLE_COMMAND: failure})
    known = {*baseline.failing, *trial.own.failing, *trial.own.unable_to_run, *trial.flaky}
    newly_failing = {
        test: Break(outcome="failed", detail=as_written.details.get(test, ""))
        for test in as_written.failing
        if test not in known
    }
    trial = trial.but(broken=newly_failing | trial.broken)
    return _with_changed_tests(trial, find_deselected_tests(patch.parts, baseline, as_written, trial.changed_tests))


def _judge_named_tests(
    runner: RunsTests, patch: PatchUnderTest, trial: Trial, baseline: Report, named_tests: Sequence[str]
) -> Trial:
    """Judges the failing tests that the issue names, as they were before the patch."""
    parts = patch.parts
    fixed = [test for test in named_tests if test in trial.fixed]
    if fixed:
        request = rerun_request(parts.command, fixed, baseline, baseline).but(guarded=True, attempt=1)
        with_fix = runner.run(parts.code_with_old_tests, request)
        trial = trial.with_runner_changes(new_runner_changes(with_fix, runner.run(parts.unpatched, request)))
        fixed = confirmed_fail_to_pass(
            runner, request, fixed, without_fix=parts.unpatched, with_fix=parts.code_with_old_tests
        )
    unfixed = [test for test in named_tests if test not in trial.fixed]
    rewritten = {test: describe_change(parts, test, "rewritten") for test in unfixed if test in trial.own.fail_to_pass}
    failing = {test: baseline.details.get(test, "")[-OUTPUT_KEPT:] for test in unfixed if test not in rewritten}
    return _with_changed_tests(trial, rewritten).but(named=BugTests(fail_to_pass=fixed, failing=failing))
