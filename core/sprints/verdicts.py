"""This module reads a runner's report: which tests belong to a file or a task, and what status that gives the task."""

import re
from collections.abc import Sequence
from pathlib import PurePosixPath

from core.sprints.records import BacklogTask, FileResult, TaskVerdict
from core.validate.reports import Report
from core.wording import count


def judge_task(task: BacklogTask, targets: Sequence[str], report: Report, other_fault: str = "") -> TaskVerdict:
    """Returns a task's verdict, by the first rule that applies.

    `targets` are the task's own tests. `other_fault` fails it even if those pass, as "the program does not start" does.
    """
    tests_by_target = {target: tests_of_target(report, target) for target in targets}
    outcomes = {test: report.outcomes[test] for tests in tests_by_target.values() for test in tests}
    failing = [test for test, outcome in outcomes.items() if outcome in ("failed", "error")]
    passed = {test for test, outcome in outcomes.items() if outcome == "passed"}

    if failing:
        reason = f"{len(failing)} of {count(len(outcomes), 'test')} failed: {failing[0]}"
        return TaskVerdict(task=task, status="failed", reason=reason)
    if report.problem:
        return TaskVerdict(task=task, status="failed", reason=report.problem)
    for target, tests in tests_by_target.items():
        if passed.isdisjoint(tests):
            return TaskVerdict(task=task, status="open", reason=f"No test of {target} ran.")
    summary = f"{count(len(passed), 'test')} passed"
    if other_fault:
        return TaskVerdict(task=task, status="failed", reason=f"{summary}, but {other_fault}.")
    return TaskVerdict(task=task, status="done", reason=f"{summary}.")


def result_of_file(report: Report, path: str) -> FileResult:
    outcomes = [report.outcomes[test] for test in tests_in_file(report, path)]
    failed = outcomes.count("failed") + outcomes.count("error")
    return FileResult(path=path, passed=outcomes.count("passed"), failed=failed)


def tests_in_file(report: Report, path: str) -> Sequence[str]:
    """Returns the ids of a file's tests. A file that cannot be imported is one failing test, whose id is its path."""
    if tests := report.files.get(path):
        return tests
    return [test for test in report.failing if f"/{path}".endswith(f"/{test}")]


def tests_of_target(report: Report, target: str) -> Sequence[str]:
    """Returns the ids of the tests that a target, `file` or `file::name`, stands for.

    If the runner does not say which file a test is in, as with `npm test`, every target stands for all the tests.
    """
    path, _, name = target.partition("::")
    if path in report.files:
        wanted_names = {part for part in name.split("::") if part}
        return [test for test in report.files[path] if wanted_names <= _class_and_function_names(test, path)]
    runner_names_files = report.files or any(test.endswith(".py") for test in report.outcomes)
    if runner_names_files:
        return tests_in_file(report, path)
    return list(report.outcomes)


def _class_and_function_names(test: str, path: str) -> set[str]:
    """Returns the names in a test's id that come after its module, which may have the same name as a function."""
    without_parameters = test.partition("[")[0]
    names = re.split(r"::|[./]", without_parameters)
    module = PurePosixPath(path).stem
    if module not in names:
        return set(names)
    after_module = names[names.index(module) + 1 :]
    return set(after_module or names)
