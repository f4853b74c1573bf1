"""Long work in a command's own process: printing its progress, and stopping it so that it can be resumed."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from types import FrameType

import typer

from cli.output import PrintedProgress, print_json, say
from core import Home
from core.jobs.commands import CommandOptions, save_command_options

_STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


class _CommandProgress(PrintedProgress):
    def __init__(self, options: CommandOptions) -> None:
        self._options = options
        self.subject: str | None = None
        self.stop_signal: int | None = None

    def job_started(self, subject: str) -> None:
        self.subject = subject
        save_command_options(Home.default(), subject, self._options)

    def cancelled(self) -> bool:
        return self.stop_signal is not None

    def stop(self, signal_number: int, frame: FrameType | None) -> None:
        """The exception stops the main thread, and `cancelled` stops the threads that it would wait for."""
        self.stop_signal = signal_number
        raise KeyboardInterrupt


@contextmanager
def resumable(options: CommandOptions) -> Iterator[PrintedProgress]:
    """Yields the progress to hand to the work. On Ctrl-C or SIGTERM, it says how to go on and ends the command."""
    progress = _CommandProgress(options)
    earlier_handlers = {number: signal.signal(number, progress.stop) for number in _STOP_SIGNALS}
    try:
        yield progress
    except KeyboardInterrupt:
        message = "Stopped before anything was started."
        if progress.subject:
            message = f"Stopped. What was paid for is kept. To go on: patchbay resume {progress.subject}"
        say(f"\n{message}")
        if options.as_json:
            print_json({"error": message, "run": progress.subject})
        raise typer.Exit(128 + (progress.stop_signal or signal.SIGINT)) from None
    finally:
        for number, handler in earlier_handlers.items():
            signal.signal(number, handler)
