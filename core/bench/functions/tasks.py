"""What each study asks for, and how what comes back is judged: that one file alone, in a new work copy."""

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

CODE, TESTS = "solution.py", "test_solution.py"
PYTEST = "python -m pytest"


@dataclass(frozen=True)
class SolutionVerdict:
    passed: bool
    reason: str = ""
    tests_pass: bool | None = None
    calls: bool | None = None
    coverage: float | None = None
    """Of the function's statements."""


class StudyTask(Protocol):
    file: str
    """The one that is to be written."""
    writable: tuple[str, ...]

    def files(self, problem: FunctionProblem) -> dict[str, str]: ...

    def goal(self, problem: FunctionProblem, *, one_shot: bool) -> str: ...

    def from_code(self, problem: FunctionProblem, code: str) -> str:
        """The file, given the code in a single answer."""

    def reference(self, problem: FunctionProblem) -> str: ...

    def empty(self, problem: FunctionProblem) -> str: ...

    def judge(self, problem: FunctionProblem, start: Snapshot, written: bytes, runner: Runner) -> SolutionVerdict: ...


class WriteCode:
    file = CODE
    writable: tuple[str, ...] = ("*.py",)

    def files(self, problem: FunctionProblem) -> dict[str, str]:
        """The docstring's examples, where they are doctests, give the agents something to run."""
        return {CODE: self.empty(problem), "pytest.ini": "[pytest]\naddopts = --doctest-modules\n"}

    def goal(self, problem: FunctionProblem, *, one_shot: bool) -> str:
        return render("bench/functions/code.jinja", problem=problem, file=CODE, one_shot=one_shot)

    def from_code(self, problem: FunctionProblem, code: str) -> str:
        return code if re.search(rf"^def {problem.function}\b", code, re.M) else problem.stub + code

    def reference(self, problem: FunctionProblem) -> str:
        return problem.solution

    def empty(self, problem: FunctionProblem) -> str:
        return problem.stub

    def judge(self, problem: FunctionProblem, start: Snapshot, written: bytes, runner: Runner) -> SolutionVerdict:
        hidden = render("bench/functions/hidden.jinja", stub=repr(problem.stub), tests=repr(problem.tests), file=CODE)
        judged = start.with_files({CODE: written, "hidden.py": hidden.encode()})
        report = runner.run(judged, RunnerRequest(command="python -m unittest hidden"))
        return SolutionVerdict(_passes(report), _reason(report))


class WriteTests:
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
        lines = _statements(problem)
        report = runner.run(
            start.with_files({TESTS: written}), RunnerRequest(command=f"{PYTEST} {TESTS}", watched={CODE: lines})
        )
        reached = sum(f"{CODE}:{line}" in report.marks for line in lines)
        reason = _reason(report) or f"No test calls {problem.function}." * (not reached)
        return SolutionVerdict(not reason, reason, _passes(report), reached > 0, reached / len(lines))


def _passes(report: Report) -> bool:
    return bool(report.passed) and not report.failing and not report.problem


def _reason(report: Report) -> str:
    if _passes(report):
        return ""
    details = [line for detail in report.details.values() for line in detail.splitlines() if line.strip()]
    raised = [line.removeprefix("E ").strip() for line in details if line.startswith("E ")]
    return report.problem or next(iter(raised or details[-1:]), "No test passed.")[:200]


def _statements(problem: FunctionProblem) -> tuple[int, ...]:
    """The lines on which the statements of the function's body start."""
    try:
        defined = [each for each in ast.parse(problem.solution).body if isinstance(each, ast.FunctionDef)]
        function = [each for each in defined if each.name == problem.function][-1]
    except (SyntaxError, ValueError, IndexError) as error:
        raise InputError(f"The solution of {problem.id} does not define {problem.function}.") from error
    statements = (node for each in function.body for node in ast.walk(each) if isinstance(node, ast.stmt))
    return tuple(
        sorted(
            {
                each.lineno
                for each in statements
                if not isinstance(getattr(each, "value", None), ast.Constant) or not isinstance(each, ast.Expr)
            }
        )
    )


TASKS: dict[str, StudyTask] = {"code": WriteCode(), "tests": WriteTests()}
