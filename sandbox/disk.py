"""This module measures how much disk a running command has filled."""

import os
import re
import shutil
import stat
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from sandbox.protocol import BYTES_PER_MB, Command

LIST_OPEN_FILES = ("/bin/sh", "-c", "stat -L -c '%h %d:%i %b %F' /proc/[0-9]*/fd/* 2>/dev/null")
"""In a container, this prints the number of links, the identity, the blocks and the type of each open file."""
_DELETED_FILE = re.compile(rb"^0 (?P<identity>\d+:\d+) (?P<blocks>\d+) regular file$", re.MULTILINE)
"""This finds a line of that listing for a file that has no name left, such as `0 2049:131 4096 regular file`."""
_BYTES_PER_BLOCK = 512
_MIN_SECONDS_BETWEEN_MEASUREMENTS = 2
_PAUSE_PER_SECOND_OF_MEASURING = 50
"""This keeps the routine measurements of a large work copy to a fiftieth of the time."""


class DiskWatch:
    """A DiskWatch tells whether a command has exceeded its limit on disk. Make it just before the command starts.

    Measuring means a walk through the work folder. So that is done only now and then, and whenever the whole file
    system has filled up by enough to matter.
    """

    def __init__(self, command: Command, deleted_bytes: Callable[[], int]) -> None:
        """`deleted_bytes` returns the size of the files that the command holds open, but that are in no folder."""
        self._work = command.work
        self._limit_mb = command.limits.disk_mb
        self._deleted_bytes = deleted_bytes
        self._started = time.time()
        self._next_measurement = time.monotonic() + _MIN_SECONDS_BETWEEN_MEASUREMENTS
        self._free_when_measured = shutil.disk_usage(self._work).free

    def is_exceeded(self) -> bool:
        if self._limit_mb is None:
            return False
        allowed_bytes = self._limit_mb * BYTES_PER_MB
        now = time.monotonic()
        try:
            free = shutil.disk_usage(self._work).free
        except OSError:  # The command has removed its own folder.
            return False
        is_filling_up = self._free_when_measured - free > allowed_bytes / 4
        if not is_filling_up and now < self._next_measurement:
            return False

        written_files = (file for file in _files_under(self._work) if file.st_ctime >= self._started)
        used_bytes = _bytes_on_disk(written_files) + self._deleted_bytes()
        pause = (time.monotonic() - now) * _PAUSE_PER_SECOND_OF_MEASURING
        self._next_measurement = now + max(pause, _MIN_SECONDS_BETWEEN_MEASUREMENTS)
        self._free_when_measured = free
        return used_bytes > allowed_bytes


def deleted_files_held_by(pids: Iterable[int]) -> int:
    """Returns the bytes of the deleted files that these processes hold open. Without Linux's /proc, it returns 0."""
    open_files = []
    for pid in pids:
        with suppress(OSError):  # The process may have ended.
            for descriptor in Path(f"/proc/{pid}/fd").iterdir():
                with suppress(OSError):
                    open_files.append(descriptor.stat())
    return _bytes_on_disk(file for file in open_files if stat.S_ISREG(file.st_mode) and file.st_nlink == 0)


def deleted_files_in_listing(listing: bytes) -> int:
    """Returns the bytes of the deleted files in the output of `LIST_OPEN_FILES`."""
    blocks_by_file = {match["identity"]: int(match["blocks"]) for match in _DELETED_FILE.finditer(listing)}
    return sum(blocks_by_file.values()) * _BYTES_PER_BLOCK


def _files_under(folder: Path) -> Iterator[os.stat_result]:
    """Yields the status of everything under a folder. It follows no link, and skips what vanishes meanwhile."""
    folders = [str(folder)]
    while folders:
        with suppress(OSError), os.scandir(folders.pop()) as entries:
            for entry in entries:
                with suppress(OSError):
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
                    yield entry.stat(follow_symlinks=False)


def _bytes_on_disk(files: Iterable[os.stat_result]) -> int:
    """Adds up the files' blocks, so that a file with holes counts for less, and one with several names once."""
    blocks_by_file = {(file.st_dev, file.st_ino): file.st_blocks for file in files}
    return sum(blocks_by_file.values()) * _BYTES_PER_BLOCK
