"""No isolation: the command runs as the user, with only a clean environment and a time limit."""

from collections.abc import Callable

from sandbox.process import run_process
from sandbox.protocol import Command, Result


class Local:
    name = "local"
    isolated = False

    def problem(self) -> None:
        return None

    def run(self, command: Command, cancelled: Callable[[], bool] = bool) -> Result:
        return run_process(command.argv, command, cancelled)
