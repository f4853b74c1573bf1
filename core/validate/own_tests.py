"""These rules judge the tests of the bug: those that a patch adds or changes, and failing ones that the issue names.

Such a test is evidence of a fix only if it fails without the source change and passes with it, every time.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from core.repo.snapshot import Snapshot
from core.validate.bug_evidence import BugTests
from core.validate.identifiers import cases_of, count_passing_cases, failure_in, passes_in
from core.validate.new_names import lacked_name
from core.validate.patch_parts import PatchParts
from core.validate.reports import WHOLE_COMMAND, Report
from core.validate.runner import RunnerRequest, RunsTests

RERUNS_WITHOUT_THE_FIX = 2
"""With the first run and two runs with the fix, a test that tosses a coin counts as evidence once in 32 times."""
OUTPUT_KEPT = 3000

PlannedRun = tuple[Snapshot, RunnerRequest]


@dataclass(frozen=True)
class OwnRuns:
    """OwnRuns holds three runs of the test modules that a patch changes."""

    after: Report
    """The patch's tests ran on the patched source."""
    before: Report
    """The patch's tests ran on the unpatched source."""
    original: Report
    """The old tests ran on the unpatched source."""


def new_runner_changes(with_patch: Report, without_patch: Report) -> set[str]:
    """Returns the parts of the test runner that only the patch replaces. Both runs must have been guarded."""
    return set(with_patch.runner_changes).difference(without_patch.runner_changes)


def planned_own_runs(parts: PatchParts) -> list[PlannedRun | None]:
    """Returns the runs of `OwnRuns` in its order. A run is None if its snapshot has none of the modules."""
    return [
        _planned_run(parts, parts.code_with_own_tests, source_of=parts),
        _planned_run(parts, parts.own_tests_alone),
        _planned_run(parts, parts.unpatched),
    ]


def _planned_run(parts: PatchParts, snapshot: Snapshot, source_of: PatchParts | None = None) -> PlannedRun | None:
    """Plans a run of the patch's test modules. `source_of` is the patch whose source change the snapshot has."""
    request = RunnerRequest(command=parts.command, guarded=True)
    if source_of:
        request = request.but(changed=source_of.code_files, watched=source_of.changed_statements)
    if parts.own_test_modules is None:
        return snapshot, request
    files = [path for path in parts.own_test_modules if path in snapshot.entries]
    return (snapshot, request.but(files=files)) if files else None


def run_own_tests(runner: RunsTests, parts: PatchParts) -> OwnRuns:
    after, before, original = (runner.run(*run) if run else Report() for run in planned_own_runs(parts))
    return OwnRuns(after, before, original)


def judge_own_tests(parts: PatchParts, runs: OwnRuns, issue_text: str) -> BugTests:
    # Rule 1: a crash of the patch's tests is their failure, unless the old tests do not run either.
    if runs.after.problem and not runs.after.found_no_tests:
        if runs.original.problem and not runs.original.found_no_tests:
            return BugTests(unable_to_run=[WHOLE_COMMAND])
        return BugTests(failing={WHOLE_COMMAND: f"{runs.after.problem}\n{runs.after.output[-OUTPUT_KEPT:]}"})

    # Rule 2: a test that fails with the patch speaks against it, unless that test never worked here.
    failing = {}
    unable_to_run = []
    for test in runs.after.failing:
        if not _never_worked(test, runs.original):
            failing[test] = runs.after.details.get(test, "")[-OUTPUT_KEPT:]
        elif _is_added_or_changed(test, parts, runs) or test in parts.test_files:
            unable_to_run.append(test)

    # Rule 3: a test of the patch's own that fails without the source change, and passes with it, is evidence.
    fail_to_pass = []
    lacked_names = {}
    for test in runs.after.passed:
        failure = failure_in(test, runs.before)
        if failure is None or not _is_own_test(test, parts, runs):
            continue
        fail_to_pass.append(test)
        # Rule 4: one that failed only for lack of a new name is noted as such, unless the issue mentions that name.
        name = lacked_name(failure, parts.new_names)
        if name and not re.search(rf"\b{re.escape(name)}\b", issue_text):
            lacked_names[test] = name
    return BugTests(fail_to_pass=fail_to_pass, failing=failing, lacked_names=lacked_names, unable_to_run=unable_to_run)


def _never_worked(test: str, original: Report) -> bool:
    """Tells whether the old version fails with no patch. A new case goes by the old cases of its function."""
    if test in original.outcomes:
        return test in original.failing
    has_failing_cases = any(case in original.failing for case in cases_of(test, original))
    return has_failing_cases and count_passing_cases(test, original) == 0


def _is_added_or_changed(test: str, parts: PatchParts, runs: OwnRuns) -> bool:
    is_new = test not in runs.original.outcomes and failure_in(test, runs.original) is None
    return is_new or parts.changed_function_of(test) is not None


def _is_own_test(test: str, parts: PatchParts, runs: OwnRuns) -> bool:
    """An old test whose function stays is the patch's own if the patch's data, fixtures or helpers make it fail."""
    is_changed_through_others = runs.original.has_passed(test) and test in runs.before.outcomes
    return is_changed_through_others or _is_added_or_changed(test, parts, runs)


def confirm_own_tests(runner: RunsTests, parts: PatchParts, runs: OwnRuns, own: BugTests) -> BugTests:
    """Reruns the patch's tests, and drops the results that came by chance."""
    fail_to_pass = list(own.fail_to_pass)
    if fail_to_pass:
        fail_to_pass = confirmed_fail_to_pass(
            runner,
            rerun_request(parts.command, fail_to_pass, runs.after, runs.before),
            fail_to_pass,
            # A crash or a time-out is not repeated, since it can take as long as the limit.
            without_fix=None if runs.before.problem else parts.own_tests_alone,
            with_fix=parts.code_with_own_tests,
        )
    # A test that the patch brings must pass at once. An old one that merely shares its file may be flaky.
    old_failing = [
        test for test in own.failing if runs.original.has_passed(test) and not parts.changed_function_of(test)
    ]
    failing = dict(own.failing)
    if old_failing:
        rerun = runner.run(
            parts.code_with_own_tests, _whole_files(parts.command, old_failing, runs.after).but(attempt=1)
        )
        failing = {
            test: output for test, output in failing.items() if test not in old_failing or not rerun.has_passed(test)
        }
    lacked_names = {test: name for test, name in own.lacked_names.items() if test in fail_to_pass}
    return own.but(fail_to_pass=fail_to_pass, failing=failing, lacked_names=lacked_names)


def rerun_request(command: str, tests: Sequence[str], first: Report, second: Report) -> RunnerRequest:
    """Returns a request for just these tests, or for their whole files if the two runs differ in their ids."""
    request = _whole_files(command, tests, first)
    has_stable_ids = all(test in second.outcomes for test in tests)
    return request.but(tests=tests) if request.files and has_stable_ids else request


def _whole_files(command: str, tests: Sequence[str], report: Report) -> RunnerRequest:
    return RunnerRequest(command=command, files=report.files_holding(tests) or None)


def confirmed_fail_to_pass(
    runner: RunsTests, request: RunnerRequest, tests: Sequence[str], *, without_fix: Snapshot | None, with_fix: Snapshot
) -> list[str]:
    """Returns those of the tests that pass again with the fix, and fail again without it."""
    passing_again = runner.run(with_fix, request.but(attempt=1))
    confirmed = [test for test in tests if passes_in(test, passing_again)]
    for attempt in range(1, RERUNS_WITHOUT_THE_FIX + 1):
        if confirmed and without_fix:
            failing_again = runner.run(without_fix, request.but(attempt=attempt))
            confirmed = [test for test in confirmed if failure_in(test, failing_again) is not None]
    return confirmed


def try_borrowed_tests(runner: RunsTests, lender: PatchParts, tests: Sequence[str], patch: PatchParts) -> BugTests:
    """Runs the tests that prove one patch on another patch's source."""
    planned = _planned_run(lender, lender.own_tests_on(patch), source_of=patch)
    report = runner.run(*planned) if planned else Report()
    failing = {}
    for test in tests:
        failure = failure_in(test, report)
        # Another patch need not choose the lender's names, so a test that needs one says nothing of it.
        if failure is not None and lacked_name(failure, lender.new_names) is None:
            failing[test] = failure[-OUTPUT_KEPT:]
    if report.problem or new_runner_changes(report, run_own_tests(runner, lender).after):
        return BugTests(failing=failing)
    passing = [test for test in tests if passes_in(test, report)]
    return BugTests(fail_to_pass=passing, failing=failing)
