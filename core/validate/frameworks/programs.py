"""CTest and Meson run programs that have names, and belong to no source file. This module has what the two share.

A test's id is the project's build file and its name, as in `CMakeLists.txt::parse`. No source counts as a test module,
so a patch's tests are found by running the whole suite: they are the new ones, and those whose result its tests change.
"""

import re
import shlex
from abc import abstractmethod
from collections.abc import Sequence
from pathlib import PurePosixPath

from core.repo.source import Source
from core.validate.frameworks.base import Framework, Invocation, compile_errors
from core.validate.frameworks.compiler_output import from_first_error
from core.validate.frameworks.junit import numbered_cases
from core.validate.reports import FAILURE_DETAIL_KEPT, Event, Outcome, readable_output
from sandbox import Result

NamedResult = tuple[str, Outcome, str]
"""This holds a test's name, its outcome, and what it printed."""

_COMPILED_MARK = "compiled"
_COMMAND_NOT_FOUND = 127
_ENDS_BY_COMPILING = re.compile(r"\b(cmake --build|meson compile|make|ninja)\b[^;|\n]*&&\s*\Z")


class ProgramRunner(Framework):
    """A ProgramRunner is the last command of a line. It starts only once the project has been compiled."""

    build_file: str
    runner: re.Pattern[str]
    """This finds the runner with its arguments, at the end of a command."""

    @abstractmethod
    def compile_command(self, runner: str) -> str:
        """Returns the command that brings the runner's build folder up to date."""

    @abstractmethod
    def further_arguments(self, invocation: Invocation) -> list[str]:
        """Returns the arguments with which the runner writes its results, and selects tests."""

    @abstractmethod
    def results(self, invocation: Invocation) -> list[NamedResult] | None:
        """Returns the result of each test, or None if the runner has not finished."""

    def recognises(self, command: str) -> bool:
        return self.runner.search(command.strip()) is not None

    def shell_line(self, invocation: Invocation) -> str:
        command = invocation.command.strip()
        found = self.runner.search(command)
        assert found
        runner = found["runner"]
        steps = command.removesuffix(runner)
        if not _ENDS_BY_COMPILING.search(steps):  # Or the programs of the unpatched code would be tested.
            steps += f"{self.compile_command(runner)} && "
        mark = shlex.quote(str(invocation.work / _COMPILED_MARK))
        return f"{steps}echo yes > {mark} && {runner} {shlex.join(self.further_arguments(invocation))}"

    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        if not invocation.read(_COMPILED_MARK):
            return [] if result.exit_code == _COMMAND_NOT_FOUND else self.compile_failure(invocation, result)
        results = self.results(invocation)
        if results is None:
            return [Event(event="start")]
        a_test_fails = any(outcome in ("failed", "error") for _, outcome, _ in results)
        if result.exit_code and not a_test_fails:
            return [Event(event="start")]
        return [Event(event="start"), *self._test_events(invocation, results), Event(event="finish")]

    def compile_failure(self, invocation: Invocation, result: Result) -> list[Event]:
        output = from_first_error(readable_output(result, invocation.root))
        return [Event(event="start"), *compile_errors([self.file_of(invocation)], output), Event(event="finish")]

    def file_of(self, invocation: Invocation) -> str:
        return str(PurePosixPath(invocation.snapshot.subfolder, self.build_file))

    def _test_events(self, invocation: Invocation, results: Sequence[NamedResult]) -> list[Event]:
        file = self.file_of(invocation)
        ids = numbered_cases([f"{file}::{name}" for name, _, _ in results])
        return [
            Event(event="test", id=test, file=file, outcome=outcome, detail=output[-FAILURE_DETAIL_KEPT:])
            for test, (_, outcome, output) in zip(ids, results, strict=True)
            if invocation.asks_for(test) or not self.can_select_tests
        ]

    def is_test_module(self, path: str) -> bool:
        return False

    def test_definitions(self, source: Source) -> dict[str, str]:
        return {}
