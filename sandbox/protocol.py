"""Every sandbox follows this protocol: it takes a Command, and returns a Result."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

BYTES_PER_MB = 1024 * 1024
MAX_OUTPUT_BYTES = 200_000
"""Longer output is cut in the middle."""
_HEAD_BYTES = MAX_OUTPUT_BYTES // 4
"""This much of the start of long output is kept. The rest of what is kept comes from its end."""

Ending = Literal["exit", "timeout", "cancelled", "memory", "processes", "disk"]


class SandboxError(RuntimeError):
    """The sandbox itself cannot work. The message says what to do."""


@dataclass(frozen=True)
class Limits:
    """Limits hold for a command together with all its children. Their `repr` is part of a report's cache key."""

    seconds: float = 600
    memory_mb: int = 4096
    processes: int = 512
    network: bool = False
    disk_mb: int | None = None
    """The files that the command writes may take this much, with those that are deleted but open. None is no limit."""


@dataclass(frozen=True)
class Command:
    """A Command says what to run, and what it may touch. Every path is the same inside the sandbox as outside."""

    argv: tuple[str, ...]
    work: Path
    """The command may write to this folder, and to no other but those in `writable`."""
    cwd: Path
    readable: tuple[Path, ...] = ()
    """The command may read these paths, beside the system's programs."""
    env: Mapping[str, str] = field(default_factory=dict)
    """The command gets these variables beside PATH, LANG, HOME and TMPDIR. It inherits none of the user's."""
    limits: Limits = Limits()
    aliases: Mapping[Path, Path] = field(default_factory=dict)
    """An isolated sandbox shows each value, which is a folder within `work`, at its key's path too."""
    writable: tuple[Path, ...] = ()

    def environment(self) -> dict[str, str]:
        """Returns the command's environment variables, and creates its home and temporary folders."""
        scratch = {"HOME": self.work / "home", "TMPDIR": self.work / "tmp"}
        for folder in scratch.values():
            folder.mkdir(exist_ok=True)
        return {"LANG": "C.UTF-8"} | {name: str(folder) for name, folder in scratch.items()} | dict(self.env)

    def mounts(self) -> list[tuple[Path, Path, bool]]:
        """Returns each mount as `(source, target, writable)`. Outer targets come first, so that none hides another."""
        mounts = [(path, path, False) for path in dict.fromkeys(self.readable) if path.exists()]
        mounts += [(path, path, True) for path in (self.work, *self.writable)]
        mounts += [(source, alias, True) for alias, source in self.aliases.items()]
        return sorted(mounts, key=_depth_of_target)


def _depth_of_target(mount: tuple[Path, Path, bool]) -> int:
    _, target, _ = mount
    return len(target.parts)


@dataclass(frozen=True)
class Result:
    """A Result says how a command ended, and what it printed."""

    ended: Ending
    exit_code: int
    output: bytes
    """This holds standard output and standard error, interleaved."""
    seconds: float


class Sandbox(Protocol):
    """A Sandbox runs commands within their limits. An isolated one also keeps them from the user's files."""

    name: str
    isolated: bool
    image: str | None
    """The sandbox's programs come from this image. With None, they are this machine's."""

    def problem(self) -> str | None:
        """Returns why the sandbox cannot be used on this machine, or None if it can."""

    def run(self, command: Command, cancelled: Callable[[], bool] = bool) -> Result:
        """Runs a command until it exits, exceeds a limit, or `cancelled()` is true. The default, `bool()`, never is.

        When this returns, or the calling process dies, nothing that the command started is left running.
        """

    def release(self, work: Path) -> None:
        """Frees whatever was kept running for further commands in this folder."""


def limits_in_force(sandbox: Sandbox, limits: Limits) -> list[str]:
    """Returns phrases that tell the user what a command in this sandbox can and cannot do."""
    network = "network allowed" if limits.network or not sandbox.isolated else "no network"
    disk = [] if limits.disk_mb is None else [f"{limits.disk_mb:,} MB of disk"]
    return [
        "writes only its work copy" if sandbox.isolated else "can read and write all your files",
        network,
        f"{limits.seconds:g} s",
        f"{limits.memory_mb:,} MB",
        f"{limits.processes} processes",
        *disk,
        f"{MAX_OUTPUT_BYTES // 1000} kB of output",
        "none of your environment",
    ]


class Output:
    """An Output collects a stream in bounded memory, by dropping the middle of a long one."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        excess = len(self._kept) - MAX_OUTPUT_BYTES
        if excess > 0:
            del self._kept[_HEAD_BYTES : _HEAD_BYTES + excess]
            self._dropped += excess

    def __bytes__(self) -> bytes:
        gap = b"\n[%d bytes left out]\n" % self._dropped if self._dropped else b""
        return bytes(self._kept[:_HEAD_BYTES] + gap + self._kept[_HEAD_BYTES:])
