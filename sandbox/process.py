"""This module runs a program on this machine within its limits, and ends it with all its children."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import IO

import psutil

from sandbox.disk import DiskWatch, deleted_files_held_by
from sandbox.protocol import BYTES_PER_MB, Command, Ending, Limits, Output, Result

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"
CHECK_SECONDS = 0.25
"""The limits, and whether the command is cancelled, are checked this often."""
_KILL_IF_PATCHBAY_DIES = 'exec 3<&0 </dev/null; (read -r _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'
"""This script runs its arguments as a command, beside a subshell that waits on a pipe from Patchbay.

If Patchbay dies, the pipe closes, and the subshell kills the process group.
"""
_CHUNK_BYTES = 65_536
_MAX_CHUNKS_AFTER_EXIT = 32
"""This empties the pipe, and stops even if a process that escaped goes on writing to it."""


def run_process(argv: Sequence[str], command: Command, cancelled: Callable[[], bool]) -> Result:
    """Runs `argv` with the command's folder, environment and limits, and then kills whatever it left running."""
    started = time.monotonic()
    last_checked = started
    output = Output()
    process_tree: list[psutil.Process] = []
    stopped_by: Ending | None = None
    disk = DiskWatch(command, lambda: deleted_files_held_by(member.pid for member in process_tree))
    process = subprocess.Popen(
        ["/bin/sh", "-c", _KILL_IF_PATCHBAY_DIES, "sandbox", *argv],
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
            while stopped_by is None and process.poll() is None:
                if not _read_chunk(process.stdout, output, timeout=0.025):
                    time.sleep(0.002)  # A closed pipe returns at once, and the loop must not spin.
                if time.monotonic() - last_checked > CHECK_SECONDS:
                    last_checked = time.monotonic()
                    process_tree = _process_tree(process.pid) or process_tree
                    if cancelled():
                        stopped_by = "cancelled"
                    elif disk.is_exceeded():
                        stopped_by = "disk"
                    else:
                        stopped_by = _exceeded_limit(command.limits, last_checked - started, process_tree)
        finally:
            _kill_all(process.pid, process_tree)
        for _ in range(_MAX_CHUNKS_AFTER_EXIT):
            if not _read_chunk(process.stdout, output, timeout=0):
                break
    return Result(stopped_by or "exit", process.returncode, bytes(output), time.monotonic() - started)


def _process_tree(pid: int) -> list[psutil.Process]:
    """Returns a process and all its descendants, or nothing if it has ended."""
    try:
        root = psutil.Process(pid)
        return [root, *root.children(recursive=True)]
    except psutil.Error:
        return []


def _kill_all(process_group: int, process_tree: list[psutil.Process]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process_group, signal.SIGKILL)
    for process in process_tree:  # Some of these may have left the process group.
        with suppress(psutil.Error):
            process.kill()


def _exceeded_limit(limits: Limits, seconds: float, process_tree: list[psutil.Process]) -> Ending | None:
    """Returns the limit that the processes have exceeded together, if any.

    The kernel's own limits would not do: they hold for each process and not for the sum, and not for root.
    """
    if seconds > limits.seconds:
        return "timeout"
    if len(process_tree) > limits.processes:
        return "processes"
    if _exceeds_memory(process_tree, limits.memory_mb * BYTES_PER_MB):
        return "memory"
    return None


def _exceeds_memory(process_tree: list[psutil.Process], allowed_bytes: int) -> bool:
    """Returns whether the processes hold too much memory, with a page that several of them share counted once."""
    # Resident sizes count a shared page for each process, but are much quicker to read.
    if sum(map(_resident_bytes, process_tree)) <= allowed_bytes:
        return False
    # If processes end while the sum is taken, the shares of the others grow, so a second sum must agree.
    return all(sum(map(_proportional_bytes, process_tree)) > allowed_bytes for _ in range(2))


def _resident_bytes(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:
        return 0


def _proportional_bytes(process: psutil.Process) -> int:
    """Returns a process's share of the pages that it uses. Only Linux tells that; elsewhere, all of them count."""
    try:
        memory = process.memory_full_info()
    except psutil.Error:
        return _resident_bytes(process)
    return getattr(memory, "pss", memory.rss)


def _read_chunk(pipe: IO[bytes], output: Output, timeout: float) -> bool:
    """Adds one chunk from the pipe to the output, and returns whether one came in time."""
    with selectors.DefaultSelector() as selector:
        selector.register(pipe, selectors.EVENT_READ)
        chunk = os.read(pipe.fileno(), _CHUNK_BYTES) if selector.select(timeout) else b""
    output.add(chunk)
    return bool(chunk)
