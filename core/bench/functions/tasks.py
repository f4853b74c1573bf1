"""This module defines what each kind of study asks for, and how it judges the result.

Only the one file that was asked for is judged, in a new work copy.
"""

import ast
import re
from dataclasses import dataclass
from typing import Protocol

from core.bench.functions.problems import FunctionProblem
from core.errors import InputError
from core.llm.prompts import render
from core.repo.snapshot import Snapshot
from core.validate.reports import Report
from core.validate.runner import Runner, RunnerRequest

CODE = "solution.py"
TESTS = "test_solution.py"
PYTEST = "python -m pytest"


@dataclass(frozen=True)
class SolutionVerdict:
    """A SolutionVerdict says whether a written file is correct. Only a file of tests has the last three fields."""

    passed: bool
    reason: str = ""
    tests_pass: bool | None = None
    calls: bool | None = None
    """This is true if the tests call the function."""
    coverage: float | None = None
    """This is the share of the function's statements that the tests reach."""


class StudyTask(Protocol):
    """A StudyTask is one kind of study: it sets up each problem, and judges the file that was written for it."""

    file: str
    """This is the name of the file that is to be written."""
    writable: tuple[str, ...]
    """These are the patterns of the paths that agents may write."""

    def files(self, problem: FunctionProblem) -> dict[str, str]:
        """Returns the files that the work starts from, by their paths."""

    def goal(self, problem: FunctionProblem, *, one_shot: bool) -> str:
        """Returns the prompt for a single answer, or else the goal for agents."""

    def from_code(self, problem: FunctionProblem, code: str) -> str:
        """Returns the file's text, given the code in a single answer."""

    def reference(self, problem: FunctionProblem) -> str:
        """Returns the file as the published solution or tests would have it, which should pass."""

    def empty(self, problem: FunctionProblem) -> str:
        """Returns a file that does no work, which should fail."""

    def judge(self, problem: FunctionProblem, start: Snapshot, written: bytes, runner: Runner) -> SolutionVerdict:
        """Runs the tests on the starting files together with the written one."""


class WriteCode:
    """WriteCode asks for a function's body, and judges it by the problem's hidden tests."""

    file = CODE
    writable: tuple[str, ...] = ("*.py",)

    def files(self, problem: FunctionProblem) -> dict[str, str]:
        """Returns the stub with doctests switched on, so that its examples give the agents something to run."""
        return {CODE: self.empty(problem), "pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}

    def goal(self, problem: FunctionProblem, *, one_shot: bool) -> str:
        return render("bench/functions/code.jinja", problem=problem, file=CODE, one_shot=one_shot)

    def from_code(self, problem: FunctionProblem, code: str) -> str:
        defines_function = re.search(rf"^def {problem.function}\b", code, re.MULTILINE)
        return code if defines_function else problem.stub + code

    def reference(self, problem: FunctionProblem) -> str:
        return problem.solution

    def empty(self, problem: FunctionProblem) -> str:
        return problem.stub

    def judge(self, problem: FunctionProblem, start: Snapshot, written: bytes, runner: Runner) -> SolutionVerdict:
        hidden = render("bench/functions/hidden.jinja", stub=repr(problem.stub), tests=repr(problem.tests), file=CODE)
        judged = start.with_files({CODE: written, "hidden.py": hidden.encode()})
        report = runner.run(judged, RunnerRequest(command="python -m unittest hidden"))
        return SolutionVerdict(_passes(report), _failure_reason(report))


class WriteTests:
    """WriteTests asks for tests of the published solution. They are correct if they call it and pass."""

    file = TESTS
    writable: tuple[str, ...] = (f"/{TESTS}",)

    def files(self, problem: FunctionProblem) -> dict[str, str]:
        return {CODE: problem.solution}

    def goal(self, problem: FunctionProblem, *, one_shot: bool) -> str:
        return render("bench/functions/tests.jinja", problem=problem, file=TESTS, code=CODE, one_shot=one_shot)

    def from_code(self, problem: FunctionProblem, code: str) -> str:
        return code

    def reference(self, problem: FunctionProblem) -> str:
        return f"import solution\n\ndef test_published():\n    exec({problem.tests!r}, dict(vars(solution)))\n"

    def empty(self, problem: FunctionProblem) -> str:
        return "def test_nothing():\n    pass\n"

    def judge(self, problem: FunctionProblem, start: Snapshot, written: bytes, runner: Runner) -> SolutionVerdict:
        lines = _statement_lines(problem)
        request = RunnerRequest(command=f"{PYTEST} {TESTS}", watched={CODE: lines})
        report = runner.run(start.with_files({TESTS: written}), request)
        reached = sum(f"{CODE}:{line}" in report.marks for line in lines)
        reason = _failure_reason(report)
        if not reason and not reached:
            reason = f"No test calls {problem.function}."
        return SolutionVerdict(
            passed=not reason,
            reason=reason,
            tests_pass=_passes(report),
            calls=reached > 0,
            coverage=reached / len(lines),
        )


def _passes(report: Report) -> bool:
    return bool(report.passed) and not report.failing and not report.problem


def _failure_reason(report: Report) -> str:
    """Returns one line that says why the tests did not pass. It is empty if they did."""
    if _passes(report):
        return ""
    if report.problem:
        return report.problem
    lines = [line for detail in report.details.values() for line in detail.splitlines() if line.strip()]
    for line in lines:
        if line.startswith("E "):  # This is how pytest marks the lines of an exception.
            return line.removeprefix("E ").strip()[:200]
    return lines[-1][:200] if lines else "No test passed."


def _statement_lines(problem: FunctionProblem) -> tuple[int, ...]:
    """Returns the lines on which the statements of the function's body start, apart from docstrings."""
    lines = set()
    for statement in _solution_function(problem).body:
        for node in ast.walk(statement):
            is_bare_constant = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
            if isinstance(node, ast.stmt) and not is_bare_constant:
                lines.add(node.lineno)
    return tuple(sorted(lines))


def _solution_function(problem: FunctionProblem) -> ast.FunctionDef:
    """Returns the last definition of the problem's function in its solution."""
    refusal = f"The solution of {problem.id} does not define {problem.function}."
    try:
        module = ast.parse(problem.solution)
    except (SyntaxError, ValueError) as error:
        raise InputError(refusal) from error
    for node in reversed(module.body):
        if isinstance(node, ast.FunctionDef) and node.name == problem.function:
            return node
    raise InputError(refusal)


TASKS: dict[str, StudyTask] = {"code": WriteCode(), "tests": WriteTests()}
