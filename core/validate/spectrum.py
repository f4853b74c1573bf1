"""This module runs a failing test and similar passing tests, and records which branches each one takes.

Spectrum-based fault localization ranks the code by those records.
"""

from collections.abc import Collection, Sequence

from core.environments.build import prepare_environment, sandbox_for_plan
from core.errors import InputError
from core.home import Home
from core.issues.issue import Issue
from core.localize.coverage import Coverage
from core.localize.ranking import RankedFile, rank_files
from core.localize.search import Search
from core.repo.capture import Origin
from core.repo.paths import is_python_test_module
from core.repo.snapshot import Snapshot
from core.repo.suite_files import belongs_to_tests
from core.validate.commands import can_select_tests
from core.validate.reports import Report
from core.validate.repro_runs import repro_path, run_repro
from core.validate.runner import Runner, RunnerRequest, open_runner
from core.validate.settings import CheckSettings, Repro
from sandbox import choose_sandbox

SIMILAR_TEST_FILES = 2


def measure_coverage(
    snapshot: Snapshot, issue: Issue, ranking: Sequence[RankedFile], repro: Repro, runner: Runner, command: str
) -> Coverage:
    """Returns the branches that the reproduction test takes in the ranked Python files, and who else takes them."""
    python_files = sorted(file.path for file in ranking if file.path.endswith(".py"))
    python_files = [path for path in python_files if not belongs_to_tests(snapshot, path)]
    repro_report = run_repro(
        runner, snapshot, repro, RunnerRequest(command=command, watched=dict.fromkeys(python_files))
    )
    if repro_report.problem or not repro_report.failing:
        raise InputError(f"The reproduction test tells nothing of the place. {repro_report.problem or 'It passes.'}")
    branches_taken = coverage_from_reports([repro_report], repro_report.failing).branches
    if not branches_taken:
        raise InputError("The reproduction test fails before it runs any Python function of the repository.")

    reports = [repro_report]
    repro_file = repro_path(snapshot, repro)
    similar = [
        path for path in Search(snapshot, issue).similar_tests if is_python_test_module(path) and path != repro_file
    ]
    if similar and can_select_tests(command):
        files_reached = sorted({path for path, *_ in branches_taken})
        request = RunnerRequest(
            command=command, files=tuple(similar[:SIMILAR_TEST_FILES]), watched=dict.fromkeys(files_reached)
        )
        reports.append(runner.run(snapshot, request))
    return coverage_from_reports(reports, repro_report.failing)


def coverage_from_reports(reports: Sequence[Report], failing: Collection[str]) -> Coverage:
    """Returns each branch that a failing test took, with the numbers of failing and passing tests that took it.

    The reports are of runs that watched branches. The failing tests are in the first report.
    """
    failing_tests = set(failing)
    passing_tests_by_report = [set(report.passed) for report in reports]
    branches = []
    for mark, tests in reports[0].marks.items():
        path, _, position = mark.rpartition(":")
        is_branch = "." in position  # A branch's mark is `path:line.column`, and any other is `path:line`.
        failing_count = len(failing_tests.intersection(tests))
        if not is_branch or failing_count == 0:
            continue
        passing_count = 0
        for report, passing_tests in zip(reports, passing_tests_by_report, strict=True):
            passing_count += len(passing_tests.intersection(report.marks.get(mark, ())))
        line = int(position.partition(".")[0])
        branches.append((path, line, failing_count, passing_count))
    return Coverage(failing=len(failing_tests), branches=tuple(sorted(branches)))


def measure_coverage_without_run(
    home: Home, origin: Origin, issue: Issue, repro: Repro, checks: CheckSettings
) -> Coverage:
    """Prepares the environment and measures the coverage, for a caller that has no run."""
    snapshot = origin.snapshot(home)
    plan = checks.plan_for(snapshot, origin.repository)
    sandbox = sandbox_for_plan(plan, lambda: choose_sandbox(checks.sandbox))
    environment = prepare_environment(plan, origin, snapshot, sandbox)
    with open_runner(home, environment, checks.limits, parallel=1) as runner:
        return measure_coverage(snapshot, issue, rank_files(home, origin, issue), repro, runner, plan.command)
