"""This module decides where a reproduction test lies in the project, and runs it there."""

import posixpath
import re
import shlex
from collections.abc import Sequence
from pathlib import PurePosixPath

from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.frameworks import framework_for
from core.validate.reports import Report
from core.validate.runner import RunnerRequest, RunsTests
from core.validate.settings import Repro

_TEST_FUNCTION = re.compile(r"(^|\.)test")
"""This finds the dotted name of a test function, such as `test_half` or `Ops.test_half`."""
_TEST_FOLDERS = ("tests", "test", "testing")
_FOLDER_AND_VARIABLES = re.compile(
    r"""
    (cd[ ](?P<folder>[\w./-]+)[ ]&&[ ])?
    ( (?!PYTHONPATH=(?!"\$PYTHONPATH))   # A new PYTHONPATH would lose the probe.
      \w+=('[^']*'|[^\s';&|]*)[ ]
    )*
    (?=py)
    """,
    re.VERBOSE,
)
"""This matches what precedes `python` in `cd backend && DEBUG=1 python -m pytest`."""
_JAVASCRIPT_TEST = re.compile(rb"^\s*(describe|it|test)[.(]", re.M)


def placed_in_suite(snapshot: Snapshot, repro: Repro, command: str, near: Sequence[str]) -> Repro:
    """Gives a path among the project's tests to a test that cannot run alone. `near` are the files with the bug."""
    needs_a_javascript_runner = (
        repro.runs_with == "node" and _JAVASCRIPT_TEST.search(repro.content) and b"node:test" not in repro.content
    )
    if not repro.needs_the_suite and not needs_a_javascript_runner:
        return repro
    framework = framework_for(command)
    if _has_own_path(snapshot, repro) and framework.is_test_module(repro.name):
        return repro.but(suite_path=repro.name)
    return repro.but(suite_path=framework.path_for_new_test(snapshot, repro.content, near) or "")


def _has_own_path(snapshot: Snapshot, repro: Repro) -> bool:
    return "/" in repro.name and PurePosixPath(repro.name).is_relative_to(snapshot.subfolder)


def run_repro(runner: RunsTests, snapshot: Snapshot, repro: Repro, request: RunnerRequest) -> Report:
    """Adds the reproduction test to the snapshot and runs it. The request's command is that of the project's suite."""
    path = repro_path(snapshot, repro)
    with_test = snapshot.with_files({path: repro.content})
    if repro.suite_path:
        return _only_tests_of(path, runner.run(with_test, request.but(files=[path])))
    if repro.needs_the_suite:
        return Report(problem=f"The test command cannot run {repro.name}. Give a shell script that builds and runs it.")
    return runner.run(with_test, request.but(command=_command_for_script(snapshot, repro, path, request.command)))


def start_of_python_command(snapshot: Snapshot, suite_command: str) -> tuple[str, str]:
    """Returns what precedes `python` in the suite's command, and the folder to which that leads, such as `/backend`."""
    start = _FOLDER_AND_VARIABLES.match(suite_command)
    folder = posixpath.join("/", snapshot.subfolder, (start["folder"] or "") if start else "")
    return (start[0] if start else ""), folder


def _command_for_script(snapshot: Snapshot, repro: Repro, path: str, suite_command: str) -> str:
    """A Python test gets the suite's folder and variables, without which an application may not even import."""
    start, folder = start_of_python_command(snapshot, suite_command if repro.is_python else "")
    argument = shlex.quote("./" + posixpath.relpath(f"/{path}", folder))
    if repro.runs_with:
        return f"{repro.runs_with} {argument}"
    command = f"{start}python -m patchbay_one_file {argument}"
    return command if _has_test_functions(Source(path, repro.content)) else f"{command} --script"


def _only_tests_of(path: str, report: Report) -> Report:
    """A runner may run more than the file that it was asked for, and no other test may stand in for that file's."""
    outcomes = {test: outcome for test, outcome in report.outcomes.items() if test.partition("::")[0] == path}
    details = {test: detail for test, detail in report.details.items() if test in outcomes}
    problem = report.problem or ("" if outcomes else f"The test command found no test in {path}.")
    return report.but(outcomes=outcomes, details=details, problem=problem)


def _has_test_functions(source: Source) -> bool:
    functions = [element for element in source.outline.elements if element.kind == "function"]
    return any(_TEST_FUNCTION.search(function.name) for function in functions)


def repro_path(snapshot: Snapshot, repro: Repro) -> str:
    """Returns the test's own path in the repository, or else one in the tests' folder, whose fixtures it may use."""
    if repro.suite_path:
        return repro.suite_path
    if _has_own_path(snapshot, repro):
        return repro.name
    return str(folder_of_tests(snapshot) / repro.usual_name)


def folder_of_tests(snapshot: Snapshot) -> PurePosixPath:
    """Returns the project's folder of tests, or else its root."""
    root = PurePosixPath(snapshot.subfolder)
    for name in _TEST_FOLDERS:
        if any(path.startswith(f"{root / name}/") for path in snapshot.files):
            return root / name
    return root
