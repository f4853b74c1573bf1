"""Running a program on this machine within its limits, and ending it with all its children."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

import psutil

from sandbox.protocol import Command, Ending, Limits, Output, Result

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
CHECK_SECONDS = 0.25
# Standard input is a pipe from Patchbay. If Patchbay dies it closes, and the watcher kills the process group.
_WATCHED = 'exec 3<&0 </dev/null; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'


def run_process(argv: Sequence[str], command: Command, cancelled: Callable[[], bool]) -> Result:
    started = checked = time.monotonic()
    output, family = Output(), list[psutil.Process]()
    ended: Ending | None = None
    process = subprocess.Popen(
        ["/bin/sh", "-c", _WATCHED, "sandbox", *argv],
        cwd=command.cwd,
        env={"PATH": SYSTEM_PATH} | command.environment(),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    )
    with process:
        assert process.stdout
        try:
            while not ended and process.poll() is None:
                if not _read(process.stdout, output, 0.025):
                    time.sleep(0.002)
                if time.monotonic() - checked > CHECK_SECONDS:
                    checked, family = time.monotonic(), _family(process.pid) or family
                    ended = "cancelled" if cancelled() else _limit_passed(command.limits, checked - started, family)
        finally:
            with suppress(ProcessLookupError, PermissionError):
                os.killpg(process.pid, signal.SIGKILL)
            for member in family:  # Those that have left the process group.
                with suppress(psutil.Error):
                    member.kill()
        for _ in range(32):  # What is still in the pipe, and no more.
            if not _read(process.stdout, output, 0):
                break
    return Result(ended or "exit", process.returncode, bytes(output), time.monotonic() - started)


def _family(pid: int) -> list[psutil.Process]:
    try:
        return [psutil.Process(pid), *psutil.Process(pid).children(recursive=True)]
    except psutil.Error:
        return []


def _limit_passed(limits: Limits, seconds: float, family: list[psutil.Process]) -> Ending | None:
    """Watched, since the kernel's own limits hold for each process and not for their sum, and not for root."""
    if seconds > limits.seconds:
        return "timeout"
    if len(family) > limits.processes:
        return "processes"
    memory = 0
    for member in family:
        with suppress(psutil.Error):
            memory += member.memory_info().rss
    return "memory" if memory > limits.memory_mb << 20 else None


def _read(pipe: IO[bytes], output: Output, wait: float) -> bool:
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        chunk = os.read(pipe.fileno(), 1 << 16) if selector.select(wait) else b""
    output.add(chunk)
    return bool(chunk)
