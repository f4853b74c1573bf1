"""This module runs a sprint's tests and its start command, and writes the report that gives each task its status."""

from collections.abc import Collection, Sequence

from core.agents.output import shortened
from core.agents.runtime import AgentRuntime, without_secrets
from core.agents.shell import plain_output
from core.repo.graph import dependency_graph
from core.repo.paths import is_python_test_module, is_test
from core.repo.snapshot import Snapshot
from core.sprints.fix_context import ALWAYS_ALLOWED_BYTES, import_distances, source_bytes
from core.sprints.history import ProjectHistory
from core.sprints.records import FailedTest, TestPlan, TestReport
from core.sprints.scope import affected_files
from core.sprints.verdicts import judge_task, result_of_file, tests_in_file, tests_of_target
from core.validate.commands import can_select_tests, command_for_files
from core.validate.reports import Report
from core.validate.runner import RunnerRequest
from core.validate.spectrum import coverage_from_reports
from core.wording import count
from sandbox import Result

START_SECONDS = 10
"""A program that is still running after this long, as a server would be, counts as started."""
MAX_STORED_TRACEBACKS = 30
STORED_OUTPUT_CHARACTERS = 3000
"""This matches `test_cart.py` and `cart_test.py`, but not `conftest.py` or other support files among the tests."""


def run_tests(runtime: AgentRuntime, history: ProjectHistory) -> TestReport:
    """Runs the tests and the start command on the current files, and judges every task that has tests."""
    runtime.use_packaging(history.transcript.state.packaging_tree)
    files = _test_files_to_run(history)
    runtime.progress.report(f"Running {count(len(files), 'test file')}")
    report = _run_files(runtime, history.snapshot, files)
    task_tests = {test for target in _task_targets(history) for test in tests_of_target(report, target)}
    excused = _failing_at_project_start(runtime, history.start, report) - task_tests
    failures = failures_in(report, files, excused)

    runtime.progress.report("Starting the program")
    start_command = history.all(TestPlan)[-1].start
    start_result = runtime.shell.run_in_clean_folder(without_secrets(history.snapshot), start_command, START_SECONDS)
    starts = _has_started(start_result)

    # Only this sprint's tasks are blamed for a fault that belongs to no task.
    general_fault = _fault_outside_tasks(failures, task_tests, starts=starts)
    verdicts = [
        judge_task(task, targets, report, other_fault=general_fault if task in history.planned else "")
        for task, targets in history.tests_of.items()
    ]
    return TestReport(
        files=tuple(result_of_file(report, path) for path in files),
        failures=tuple(failures),
        suspicion=_measure_suspicion(runtime, history, files, failures),
        failed_before=tuple(test for test in report.failing if test in excused),
        problem=report.problem,
        output=report.output[-STORED_OUTPUT_CHARACTERS:] if report.problem else "",
        start=start_command,
        starts=starts,
        start_output=shortened(plain_output(start_result), STORED_OUTPUT_CHARACTERS),
        marks=tuple(verdicts),
    )


def _has_started(result: Result) -> bool:
    if "Traceback (most recent call last)" in plain_output(result):
        return False
    if result.ended == "timeout":
        return True
    return result.ended == "exit" and not result.exit_code


def _fault_outside_tasks(failures: Sequence[FailedTest], task_tests: Collection[str], *, starts: bool) -> str:
    """Returns what is wrong apart from the tasks' own tests, or an empty string."""
    for failure in failures:
        if failure.test not in task_tests:
            return f"{failure.test} fails"
    return "" if starts else "the program does not start"


def _task_targets(history: ProjectHistory) -> list[str]:
    """Returns all that the Tester has named for the tasks, each as `file` or as `file::name`."""
    return [target for targets in history.tests_of.values() for target in targets]


def _test_files_to_run(history: ProjectHistory) -> list[str]:
    """Returns the affected test files and those of every task so far, in the order in which to run them.

    The graph alone would miss a test that starts the program as a process, since that imports nothing.
    """
    affected = {path for path in affected_files(history) if is_test(path) and is_python_test_module(path)}
    of_tasks = {target.partition("::")[0] for target in _task_targets(history)}
    snapshot = history.snapshot
    files = sorted(path for path in affected | of_tasks if path in snapshot.files)
    return dependencies_first(snapshot, files) if history.terms.graph else files


def dependencies_first(snapshot: Snapshot, tests: Sequence[str]) -> list[str]:
    """Sorts test files by how many files they depend on, fewest first. One that imports no project file comes last."""
    import networkx

    graph = dependency_graph(snapshot)
    dependency_counts = {path: len(networkx.descendants(graph, path)) for path in tests if path in graph}
    return sorted(tests, key=lambda path: dependency_counts.get(path) or len(graph))


def _run_files(runtime: AgentRuntime, snapshot: Snapshot, files: Sequence[str], *, coverage: bool = False) -> Report:
    """Runs these test files, or the whole suite if the project's test command cannot select files."""
    command = runtime.plan.command
    if can_select_tests(command):
        request = RunnerRequest(command=command_for_files(snapshot, command, files), files=tuple(files))
        if coverage:
            request = with_coverage(snapshot, request)
    else:
        request = RunnerRequest(command=command)
    return runtime.runner.run(without_secrets(snapshot), request)


def _measure_suspicion(
    runtime: AgentRuntime, history: ProjectHistory, files: Sequence[str], failures: Sequence[FailedTest]
) -> dict[str, float]:
    """Scores the source files by the failing tests' coverage, unless the program is small enough to show whole.

    The tests run a second time for this, so that no verdict rests on instrumented code.
    """
    if not failures or not history.terms.graph:
        return {}
    if source_bytes(history.snapshot) <= ALWAYS_ALLOWED_BYTES:
        return {}
    runtime.progress.report("Watching which code the failing tests run")
    report = _run_files(runtime, history.snapshot, files, coverage=True)
    return coverage_from_reports([report], [failure.test for failure in failures]).of_files()


def with_coverage(snapshot: Snapshot, request: RunnerRequest) -> RunnerRequest:
    """Returns a request that also records each test's branch coverage, in the Python files that the tests can reach."""
    reachable = import_distances(snapshot, request.files or ())
    paths = [path for path in reachable if path.endswith(".py") and not is_test(path)]
    return request.but(watched=dict.fromkeys(sorted(paths)))


def _failing_at_project_start(runtime: AgentRuntime, start: Snapshot, report: Report) -> set[str]:
    """Runs the failing test files on the project's original code, and returns the tests that fail there too.

    It returns none if the runner does not say which files fail.
    """
    if not report.failing:
        return set()
    failing_files = [path for path in start.files if is_test(path) and result_of_file(report, path).failed]
    if not failing_files:
        return set()
    return set(_run_files(runtime, start, failing_files).failing)


def failures_in(report: Report, files: Sequence[str], excused: Collection[str]) -> list[FailedTest]:
    """Returns the failing tests that are not excused, in the order of `files`. Those of no known file come first."""
    file_of_test = {test: path for path in files for test in tests_in_file(report, path)}
    position_of_file = {path: position for position, path in enumerate(files)}
    failing = [test for test in report.failing if test not in excused]
    failing.sort(key=lambda test: position_of_file[file_of_test[test]] if test in file_of_test else -1)
    failures = []
    for index, test in enumerate(failing):
        traceback = report.details.get(test, "") if index < MAX_STORED_TRACEBACKS else ""
        failures.append(FailedTest(test=test, file=file_of_test.get(test, ""), detail=traceback))
    return failures
