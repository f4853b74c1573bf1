"""These rules decide whether a test that failed with a patch is flaky. A flaky failure does not count."""

from dataclasses import dataclass

from core.validate.patch_under_test import PatchUnderTest
from core.validate.reports import Report
from core.validate.runner import RunnerRequest, RunsTests

MAX_TESTS_RERUN = 5
"""Only the first few failures are rerun alone. If one of those is confirmed, the others are believed."""
MAX_FAILURES_RERUN_TWICE = 2
"""Up to this many failures are rerun twice with the patch. When there are more, one rerun is enough."""


@dataclass(frozen=True)
class _Reruns:
    """A _Reruns holds the reports of running a few failed tests alone, apart from the rest of the suite."""

    with_patch: list[Report]
    without_patch: Report

    def always_passes(self, test: str) -> bool:
        """Returns whether the test passed in every rerun with the patch."""
        return all(report.has_passed(test) for report in self.with_patch)

    def always_fails(self, test: str) -> bool:
        """Returns whether the test passed in no rerun with the patch."""
        return not any(report.has_passed(test) for report in self.with_patch)

    def is_inconsistent(self, test: str) -> bool:
        return not self.always_passes(test) and not self.always_fails(test)

    def confirms_failure(self, test: str) -> bool:
        return self.always_fails(test) and self.without_patch.has_passed(test)


def find_flaky_tests(
    runner: RunsTests, patch: PatchUnderTest, failures: list[str], first_request: RunnerRequest, baseline: Report
) -> list[str]:
    """Returns those of the failures that are not the patch's fault. In doubt, a failure is the patch's fault.

    `failures` are tests that passed in `baseline`, and did not pass when `first_request` was run with the patch.
    """
    sample = failures[:MAX_TESTS_RERUN]
    attempts = 2 if len(failures) <= MAX_FAILURES_RERUN_TWICE else 1
    reruns = _rerun_alone(runner, patch, sample, attempts, baseline)

    # Rule 1: a test that both passes and fails with the same code is flaky. If the whole sample is, no more is rerun.
    inconsistent = [test for test in sample if reruns.is_inconsistent(test)]
    if inconsistent == sample:
        return inconsistent

    # Rule 2: if one test fails alone with the patch and passes alone without it, all other failures count too.
    if any(reruns.confirms_failure(test) for test in sample):
        return inconsistent

    # Rule 3: tests that pass alone, and that fail in the same selection of tests without the patch, do not count.
    # This can hold only if all the failures were in the sample.
    all_pass_alone = all(reruns.always_passes(test) for test in failures)
    if all_pass_alone and _selection_fails_without_patch(runner, patch, failures, first_request):
        return failures

    # Rule 4: the failures depend on earlier tests or on chance. They count if the whole suite confirms them.
    unexplained = [test for test in failures if test not in inconsistent]
    confirmed = _confirmed_by_whole_suite(runner, patch, unexplained, first_request)
    return [test for test in failures if test not in confirmed]


def _rerun_alone(
    runner: RunsTests, patch: PatchUnderTest, tests: list[str], attempts: int, baseline: Report
) -> _Reruns:
    """Runs the tests `attempts` times with the patch and once without it."""
    files = baseline.files_holding(tests)
    if files:
        request = RunnerRequest(command=patch.command, files=tuple(files), tests=tuple(tests))
    else:  # The report names no files, so this runner cannot select tests.
        request = RunnerRequest(command=patch.command)
    with_patch = [
        runner.run(patch.with_original_tests, request.but(attempt=attempt)) for attempt in range(1, attempts + 1)
    ]
    without_patch = runner.run(patch.unpatched, request.but(attempt=1))
    return _Reruns(with_patch, without_patch)


def _selection_fails_without_patch(
    runner: RunsTests, patch: PatchUnderTest, failures: list[str], first_request: RunnerRequest
) -> bool:
    """Returns whether the first run was of only some tests, and has the same failures on the unpatched code."""
    if not first_request.files:
        return False
    same_selection = first_request.but(changed=(), watched={})  # Those two fields describe the patch.
    report = runner.run(patch.unpatched, same_selection)
    return set(report.failing).issuperset(failures)


def _confirmed_by_whole_suite(
    runner: RunsTests, patch: PatchUnderTest, failures: list[str], first_request: RunnerRequest
) -> list[str]:
    """Returns the failures that recur in the whole suite with the patch, and not in a fresh run without it."""
    # If the first run was the whole suite already, a new attempt number keeps its cached report from being reused.
    first_run_was_whole = first_request.files is None
    attempt = 1 if first_run_was_whole else 0
    with_patch = runner.run(patch.with_original_tests, patch.request().but(attempt=attempt))
    recurring = [test for test in failures if not with_patch.has_passed(test)]
    if not recurring:
        return []
    without_patch = runner.run(patch.unpatched, RunnerRequest(command=patch.command, attempt=1))
    if without_patch.problem:
        return recurring
    return [test for test in recurring if without_patch.has_passed(test)]
