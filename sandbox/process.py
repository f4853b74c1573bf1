"""Running a program on this machine under a time limit, and ending it with all its children."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO, Literal

from sandbox.protocol import Command, Output, Result

# Standard input is a pipe from Patchbay. If Patchbay dies it closes, and the watcher kills the process group.
_WATCHED = 'exec 3<&0 </dev/null; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'


def run_process(argv: Sequence[str], command: Command, cancelled: Callable[[], bool]) -> Result:
    started, output = time.monotonic(), Output()
    ended: Literal["exit", "timeout", "cancelled"] = "exit"
    process = subprocess.Popen(
        ["/bin/sh", "-c", _WATCHED, "sandbox", *argv],
        cwd=command.cwd,
        env=command.environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    with process:
        assert process.stdout
        try:
            while ended == "exit" and process.poll() is None:
                if not _read(process.stdout, output, 0.05):
                    time.sleep(0.005)
                if cancelled():
                    ended = "cancelled"
                elif time.monotonic() - started > command.timeout:
                    ended = "timeout"
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
        for _ in range(32):  # What is still in the pipe, and no more.
            if not _read(process.stdout, output, 0):
                break
    return Result(ended, process.returncode, bytes(output), time.monotonic() - started)


def _read(pipe: IO[bytes], output: Output, wait: float) -> bool:
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        chunk = os.read(pipe.fileno(), 1 << 16) if selector.select(wait) else b""
    output.add(chunk)
    return bool(chunk)
