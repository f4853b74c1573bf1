"""Running a sprint's tests and its start command, and marking the tasks by what they did."""

import re
from collections.abc import Collection, Sequence
from pathlib import PurePosixPath

from core.agents.output import shortened
from core.agents.shell import plain_output
from core.agents.workshop import Workshop, without_secrets
from core.repo.graph import dependency_graph
from core.repo.paths import is_test
from core.repo.snapshot import Snapshot
from core.sprints.context import SMALL_BYTES, reachable, source_bytes
from core.sprints.pool import Pool
from core.sprints.records import Failure, FileResult, Mark, Status, Task, TestPlan, TestReport
from core.sprints.scope import affected
from core.validate.commands import can_pick, narrowed
from core.validate.reports import Report
from core.validate.runner import Order
from core.validate.spectrum import coverage_in
from core.wording import count

START_SECONDS = 10
"""A program that is still running by then, as a server would be, has started."""
DETAILS = 30
_HOLDS_TESTS = re.compile(r"(^|/)(test[^/]*|[^/]*_tests?)\.py$")


def run_tests(workshop: Workshop, pool: Pool) -> TestReport:
    files, start = _test_files(pool), pool.all(TestPlan)[-1].start
    workshop.progress.report(f"Running {count(len(files), 'test file')}")
    report = _run(workshop, pool.snapshot, files)
    named = {test for targets in pool.tests_of.values() for target in targets for test in _tests_at(report, target)}
    excused = _failed_before(workshop, pool.start, report) - named
    failures = failures_in(report, files, excused)
    workshop.progress.report("Starting the program")
    result = workshop.shell.run_in_clean_folder(without_secrets(pool.snapshot), start, START_SECONDS)
    output = plain_output(result)
    crashed = "Traceback (most recent call last)" in output
    starts = not crashed and (result.ended == "timeout" or (result.ended == "exit" and not result.exit_code))
    broken = [each.test for each in failures if each.test not in named]
    objection = f"{broken[0]} fails" if broken else "" if starts else "the program does not start"
    return TestReport(
        files=tuple(_result_of(report, path) for path in files),
        failures=tuple(failures),
        suspicion=_suspicion(workshop, pool, files, failures),
        failed_before=tuple(test for test in report.failing if test in excused),
        problem=report.problem,
        output=report.output[-3000:] if report.problem else "",
        start=start,
        starts=starts,
        start_output=shortened(output, 3000),
        marks=tuple(
            _mark(task, targets, report, objection if task in pool.planned else "")
            for task, targets in pool.tests_of.items()
        ),
    )


def _test_files(pool: Pool) -> list[str]:
    """The affected ones, and those of every task so far, since a test that starts the program imports nothing."""
    snapshot = pool.snapshot
    named = {target.partition("::")[0] for targets in pool.tests_of.values() for target in targets}
    files = {path for path in affected(pool) if is_test(path) and _HOLDS_TESTS.search(path)} | named
    files &= snapshot.files.keys()
    return dependencies_first(snapshot, sorted(files)) if pool.terms.graph else sorted(files)


def dependencies_first(snapshot: Snapshot, tests: Sequence[str]) -> list[str]:
    """A test file comes after those that rest on less of the code. One that imports none of it comes last."""
    import networkx

    graph = dependency_graph(snapshot)
    reach = {path: len(networkx.descendants(graph, path)) for path in tests if path in graph}
    return sorted(tests, key=lambda path: reach.get(path) or len(graph))


def _run(workshop: Workshop, snapshot: Snapshot, files: Sequence[str], *, watched: bool = False) -> Report:
    command = workshop.plan.command
    picking = Order(command=narrowed(snapshot, command, files), files=tuple(files))
    order = Order(command=command) if not can_pick(command) else watching(snapshot, picking) if watched else picking
    return workshop.runner.run(without_secrets(snapshot), order)


def _suspicion(workshop: Workshop, pool: Pool, files: Sequence[str], failures: Sequence[Failure]) -> dict[str, float]:
    """From a run of its own, so that no verdict rests on watched code."""
    if not (failures and pool.terms.graph) or source_bytes(pool.snapshot) <= SMALL_BYTES:
        return {}
    workshop.progress.report("Watching which code the failing tests run")
    report = _run(workshop, pool.snapshot, files, watched=True)
    return coverage_in([report], [each.test for each in failures]).of_files()


def watching(snapshot: Snapshot, order: Order) -> Order:
    """Notes which branches each test takes, in the Python files that the tests can reach."""
    paths = [path for path in reachable(snapshot, order.files or ()) if path.endswith(".py") and not is_test(path)]
    return order.but(watched=dict.fromkeys(sorted(paths)))


def _failed_before(workshop: Workshop, start: Snapshot, report: Report) -> set[str]:
    """Where the runner tells only that something has failed, nothing can be excused."""
    old = [path for path in start.files if is_test(path) and _result_of(report, path).failed] if report.failing else []
    return set(_run(workshop, start, old).failing) if old else set()


def failures_in(report: Report, files: Sequence[str], excused: Collection[str]) -> list[Failure]:
    """In the order of the files."""
    file_of = {test: path for path in files for test in _tests_in(report, path)}
    order = {path: place for place, path in enumerate(files)}
    failing = sorted(
        (test for test in report.failing if test not in excused), key=lambda test: order.get(file_of.get(test, ""), -1)
    )
    return [
        Failure(test=test, file=file_of.get(test, ""), detail=report.details.get(test, "") * (place < DETAILS))
        for place, test in enumerate(failing)
    ]


def _tests_in(report: Report, path: str) -> Sequence[str]:
    """A file that cannot be imported counts as one failing test."""
    return report.files.get(path) or [test for test in report.failing if f"/{path}".endswith(f"/{test}")]


def _tests_at(report: Report, target: str) -> Sequence[str]:
    path, _, name = target.partition("::")
    if path in report.files:
        wanted = set(name.split("::")) - {""}
        return [test for test in report.files[path] if wanted <= _names_in(test, path)]
    tells_files = report.files or any(test.endswith(".py") for test in report.outcomes)
    return _tests_in(report, path) if tells_files else list(report.outcomes)


def _names_in(test: str, path: str) -> set[str]:
    """Its class and its function. Its module, which may have the name of a function, is left out."""
    names = re.split(r"::|[./]", test.partition("[")[0])
    module = PurePosixPath(path).stem
    return set(names[names.index(module) + 1 :] or names) if module in names else set(names)


def _result_of(report: Report, path: str) -> FileResult:
    outcomes = [report.outcomes[test] for test in _tests_in(report, path)]
    return FileResult(
        path=path, passed=outcomes.count("passed"), failed=outcomes.count("failed") + outcomes.count("error")
    )


def _mark(task: Task, targets: Sequence[str], report: Report, objection: str) -> Mark:
    def mark(status: Status, reason: str) -> Mark:
        return Mark(task=task, status=status, reason=reason)

    tests = {target: _tests_at(report, target) for target in targets}
    outcomes = {test: report.outcomes[test] for found in tests.values() for test in found}
    if failing := [test for test, outcome in outcomes.items() if outcome in ("failed", "error")]:
        return mark("failed", f"{len(failing)} of {count(len(outcomes), 'test')} failed: {failing[0]}")
    if report.problem:
        return mark("failed", report.problem)
    if unproven := [target for target, found in tests.items() if all(outcomes[test] != "passed" for test in found)]:
        return mark("open", f"No test of {unproven[0]} ran.")
    passed = f"{count(list(outcomes.values()).count('passed'), 'test')} passed"
    return mark("failed", f"{passed}, but {objection}.") if objection else mark("done", f"{passed}.")
