"""This framework is pytest, into which the probe is loaded as a plugin."""

import posixpath
import re
import shlex
from collections.abc import Sequence

from core.repo.snapshot import Snapshot
from core.validate.frameworks.base import NO_SHELL_OPERATORS
from core.validate.frameworks.probed import ProbedFramework
from core.validate.frameworks.python_modules import CHANGE_OF_FOLDER

_PYTEST = re.compile(r"\b(pytest|py\.test|patchbay_one_file)\b")
"""The probe's own program `patchbay_one_file` runs a file with pytest, if that is installed."""
_SINGLE_COMMAND = re.compile(rf"{CHANGE_OF_FOLDER}{NO_SHELL_OPERATORS}\b(pytest|py\.test)\b{NO_SHELL_OPERATORS}")
"""This matches a single command that runs pytest, such as `python -m pytest -q`."""


class Pytest(ProbedFramework):
    """Only the probe's report is believed, and never the exit code alone."""

    can_select_tests = True

    def recognises(self, command: str) -> bool:
        return _PYTEST.search(command) is not None

    def command_for_files(self, snapshot: Snapshot, command: str, files: Sequence[str]) -> str:
        match = _SINGLE_COMMAND.fullmatch(command)
        if not files or not match:
            return command
        folder = posixpath.join(snapshot.subfolder, match["folder"] or "").rstrip("/")
        if match["folder"] and not all(path.startswith(f"{folder}/") for path in files):
            return command
        paths = ["./" + path.removeprefix(f"{folder}/") for path in files]
        return f"{command} {shlex.join(paths)}"
