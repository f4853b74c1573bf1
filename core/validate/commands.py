"""This module says what can be done with a test command, whichever framework it runs."""

import re
from collections.abc import Iterable, Sequence

from core.repo.snapshot import Snapshot
from core.validate.frameworks import FRAMEWORKS, framework_for
from core.validate.frameworks.python_modules import module_name, module_names, source_roots
from core.validate.selection import nearest_files

__all__ = [
    "can_select_tests",
    "command_for_files",
    "ends_with_its_runner",
    "module_name",
    "module_names",
    "source_roots",
]

_COMMAND_SEPARATOR = re.compile(r"&&|[;\n]")


def can_select_tests(command: str) -> bool:
    """Returns whether a runner can be expected to run only some of a command's tests."""
    return framework_for(command).can_select_tests


def ends_with_its_runner(command: str) -> bool:
    """Returns whether the test runner comes last. A script or a Makefile may check more than the probe sees."""
    last_command = _COMMAND_SEPARATOR.split(command.strip())[-1]
    return can_select_tests(last_command)


def command_for_files(snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
    """Returns the command for just these test files, or the command as it is if no framework can narrow it.

    Several frameworks may recognise a command, as they do `pytest --junitxml={junit}`.
    """
    for framework in FRAMEWORKS:
        if framework.recognises(command):
            narrowed = framework.command_for_files(snapshot, command, files)
            if narrowed != command:
                return narrowed
    return command


def command_for_nearest_tests(snapshot: Snapshot, command: str, patched: Iterable[Snapshot]) -> str:
    """Returns the command for the test files that are nearest to any of these patches."""
    files = {file for one in patched for file in nearest_files(snapshot, one)}
    return command_for_files(snapshot, command, sorted(files))
