"""This framework is Django's test runner, which is built on unittest's."""

import re
import shlex
from collections.abc import Sequence

from core.repo.snapshot import Snapshot
from core.validate.frameworks.base import NO_SHELL_OPERATORS, Invocation
from core.validate.frameworks.exit_code import ExitCode
from core.validate.frameworks.python_modules import CHANGE_OF_FOLDER, module_name

_SINGLE_COMMAND = re.compile(
    rf"{CHANGE_OF_FOLDER}{NO_SHELL_OPERATORS}"
    rf"\b(runtests\.py|(manage\.py|django|django-admin) test)\b(?P<arguments>{NO_SHELL_OPERATORS})"
)
"""This matches a single command that runs Django's tests, such as `python manage.py test --parallel 1`."""
_OPTION = re.compile(r"\s-\S*=\S*|\s-\S+(\s+\d+\b)?")
"""This finds an option and its value, such as ` --settings=test`, ` --noinput` or ` --parallel 1`."""


class Django(ExitCode):
    """If the probe reports nothing, the exit code counts, since a `runtests.py` may be any script."""

    can_select_tests = True

    def recognises(self, command: str) -> bool:
        return _SINGLE_COMMAND.fullmatch(command) is not None

    def command_for_files(self, snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
        """Returns the command with these files' modules as its labels."""
        match = _SINGLE_COMMAND.fullmatch(command)
        if not files or not match:
            return command
        own_labels = _OPTION.sub("", match["arguments"]).strip()
        if own_labels:  # The command is narrow already, and more labels would widen it.
            return command
        return f"{command} {shlex.join(module_name(snapshot, path) for path in files)}"

    def shell_line(self, invocation: Invocation) -> str:
        """Adds labels. Without them, Django sets up every test's app before the probe can select the tests."""
        return self.command_for_files(invocation.snapshot, invocation.command, invocation.files or ())
