"""Every test runner follows this interface: it turns a request into a line of shell, and the result into events."""

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from core.files import has_no_link
from core.repo.paths import is_python_test_module
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from core.validate.identifiers import function_id, id_pattern
from core.validate.reports import DOES_NOT_COMPILE, FAILURE_DETAIL_KEPT, Event, without_root
from sandbox import Result

MAX_REPORT_BYTES = 200_000_000
NO_SHELL_OPERATORS = r"[^;&|<>\n]*"
"""This part of a regular expression matches text that stays within one command of a line of shell."""


@dataclass(frozen=True)
class Invocation:
    """An Invocation says which tests to run, and where. `RunnerRequest` explains the fields that it shares."""

    snapshot: Snapshot
    command: str
    work: Path
    """The test runner may write its results in this folder."""
    root: Path
    """The command sees the snapshot in this folder. Only the sandbox may have it at that path."""
    probe: Path
    """The command can read a copy of `core/validate/probe` here."""
    files: tuple[str, ...] | None = None
    tests: tuple[str, ...] | None = None
    left_out: tuple[str, ...] = ()

    def asks_for_function(self, file: str, test: str) -> bool:
        """Returns whether a test is to be reported. To ask for one case of a test is to ask for all its cases."""
        if self.files is not None and file not in self.files:
            return False
        if self.tests is not None and function_id(test) not in self._test_functions:
            return False
        return test not in self.left_out

    @cached_property
    def _test_functions(self) -> set[str]:
        return {function_id(test) for test in self.tests or ()}

    def read(self, name: str) -> bytes:
        """Returns a file that the command wrote in `work`, with the work copy's path removed from its text.

        Returns nothing for a link or a pipe, with which the tests could make Patchbay read what they cannot.
        """
        path = self.work / name
        if not has_no_link(path, self.work) or not path.is_file():
            return b""
        with path.open("rb") as file:
            return without_root(file.read(MAX_REPORT_BYTES), self.root)

    def read_folder(self, name: str, suffix: str) -> dict[str, bytes]:
        """Returns the files with this suffix in a folder of `work` and below, by their paths from that folder."""
        folder = self.work / name
        if not has_no_link(folder, self.work):
            return {}
        paths = [Path(parent, file) for parent, _, files in os.walk(folder) for file in files if file.endswith(suffix)]
        return {str(path.relative_to(folder)): self.read(str(path.relative_to(self.work))) for path in sorted(paths)}

    def asks_for(self, test: str) -> bool:
        """Returns whether `tests` and `left_out` let the test with this id run."""
        return test not in self.left_out and (self.tests is None or test in self.tests)


class Framework(ABC):
    """A Framework knows one test runner. By default, the command runs as it is given, with all its tests.

    Outside Python, a test's id is `path::name`, with the path of its file from the repository's root. Each further
    case of the same test has the id `path::name[case]`. A file that cannot be loaded is an error whose id is its path.
    """

    can_select_tests = False
    """If this is set, only the files and tests that an invocation asks for are reported."""
    how_to_write_a_test = ""
    """Outside Python, this tells a model what kind of file a reproduction test must be."""

    @abstractmethod
    def recognises(self, command: str) -> bool:
        """Returns whether the command runs this test runner."""

    def command_for_files(self, snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
        """Returns a command that a person could type to run just these test files, or else the command as it is."""
        return command

    def shell_line(self, invocation: Invocation) -> str:
        """Returns the line of shell to run."""
        return invocation.command

    def variables(self, invocation: Invocation) -> dict[str, str]:
        """Returns the environment variables that the line needs."""
        return {}

    @abstractmethod
    def events(self, invocation: Invocation, result: Result) -> list[Event]:
        """Returns what the tests did, with an id of its own for each test. Returns nothing if they did not start."""

    def is_test_module(self, path: str) -> bool:
        """Returns whether the file holds tests, and is not merely a helper, a fixture or data for them."""
        return is_python_test_module(path)

    def test_modules_using(self, snapshot: Snapshot, path: str) -> set[str]:
        """Outside Python, returns the test modules that are known to use a file, such as a helper or a snapshot."""
        return set()

    def test_definitions(self, source: Source) -> dict[str, str]:
        """Returns the text of each test and helper function in a file, by its name."""
        functions = [element for element in source.outline.elements if element.kind == "function"]
        return {function.name: "\n".join(source.lines[function.start - 1 : function.end]) for function in functions}

    def id_pattern(self, path: str, name: str) -> re.Pattern[str]:
        """Returns a pattern that finds the ids of the test which `test_definitions` has under this name."""
        return id_pattern(path, name)

    def changes_setup(self, path: str, old: bytes | None, new: bytes | None) -> bool:
        """Returns whether a change to a file can alter which tests run, or what is reported. It is then undone."""
        return False

    def files_named_as_setup(self, snapshot: Snapshot, command: str) -> set[str]:
        """Returns the files that steer the runner because the command or its settings name them."""
        return set()

    def describe_new_test(self, snapshot: Snapshot, near: Sequence[str]) -> str:
        """Returns `how_to_write_a_test`, with whatever else the writer must know of this project."""
        return self.how_to_write_a_test

    def path_for_new_test(self, snapshot: Snapshot, content: bytes, near: Sequence[str]) -> str | None:
        """Returns a free path at which the runner finds a new test file of the source files `near`, if there is one."""
        return None

    def is_test_support(self, snapshot: Snapshot, path: str) -> bool:
        """Returns whether only the tests use a file whose path is not that of a test."""
        return False

    def test_modules_built_with(self, snapshot: Snapshot, path: str) -> set[str]:
        """Returns the test modules that share their code with a test file, because they are compiled as one."""
        return set()

    def swap_inline_tests(self, path: str, code: bytes, tests: bytes) -> bytes:
        """Returns the source file `code` with the inline tests of `tests`, its other version, in place of its own."""
        return code

    def changed_inseparable_tests(
        self, unpatched: Snapshot, patched: Snapshot, tests: Sequence[str]
    ) -> dict[str, tuple[str, str]]:
        """Returns the old and new text of each inline test that the patch may change, and that cannot be swapped."""
        return {}


def selection_not_loaded(invocation: Invocation, output: str) -> list[Event]:
    """Returns the events of a build tool that stopped before it compiled anything, as for a manifest that is missing.

    Selected files get an error, since tests that need the patch's manifest have shown no fault of the old code.
    """
    if not invocation.files:
        return []
    return [Event(event="start"), *compile_errors(invocation.files, output), Event(event="finish")]


def compile_errors(test_files: Sequence[str], output: str) -> list[Event]:
    """Returns an error for each of the test files that cannot run because something does not compile."""
    detail = f"{DOES_NOT_COMPILE}\n{output[:FAILURE_DETAIL_KEPT]}"
    return [Event(event="test", id=path, outcome="error", detail=detail) for path in test_files]
