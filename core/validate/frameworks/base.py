"""Every test runner follows this interface: it turns a request into a line of shell, and the result into events."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from core.repo.snapshot import Snapshot
from core.validate.reports import Event, without_root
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
    """The snapshot is checked out in this folder."""
    files: tuple[str, ...] | None = None
    tests: tuple[str, ...] | None = None
    left_out: tuple[str, ...] = ()

    def read(self, name: str) -> bytes:
        """Returns a file that the command wrote in `work`, with the work copy's path removed from its text.

        Returns nothing for a link or a pipe, with which the tests could make Patchbay read what they cannot.
        """
        path = self.work / name
        if path.is_symlink() or not path.is_file():
            return b""
        with path.open("rb") as file:
            return without_root(file.read(MAX_REPORT_BYTES), self.root)


class Framework(ABC):
    """A Framework knows one test runner. By default, the command runs as it is given, with all its tests."""

    can_select_tests = False
    """If this is set, only the files and tests that an invocation asks for are run."""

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
