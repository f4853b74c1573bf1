"""This back end runs a command with no isolation."""

from collections.abc import Callable
from pathlib import Path

from sandbox.process import run_process
from sandbox.protocol import Command, Result


class Local:
    """A command runs as the user, with clean environment variables and limits on time, memory and processes."""

    name = "local"
    isolated = False
    image: str | None = None

    def problem(self) -> None:
        return None

    def run(self, command: Command, cancelled: Callable[[], bool] = bool) -> Result:
        return run_process(command.argv, command, cancelled)

    def release(self, work: Path) -> None:
        pass
