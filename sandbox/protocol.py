"""What every sandbox offers: one command in, one result out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

MAX_OUTPUT_BYTES = 200_000
"""Of longer output, the start and the end are kept."""

Ending = Literal["exit", "timeout", "cancelled", "memory", "processes"]


class SandboxError(RuntimeError):
    """The sandbox itself cannot work. The message says what to do."""


@dataclass(frozen=True)
class Limits:
    seconds: float = 600
    memory_mb: int = 4096
    processes: int = 512
    network: bool = False


@dataclass(frozen=True)
class Command:
    """Every path is the same inside the sandbox as outside."""

    argv: tuple[str, ...]
    work: Path
    """The only folder that the command may write to."""
    cwd: Path
    readable: tuple[Path, ...] = ()
    """What it may read beside the system's programs."""
    env: Mapping[str, str] = field(default_factory=dict)
    """Its environment, beside a path, a home and a temporary folder. Nothing of the user's is inherited."""
    limits: Limits = Limits()
    aliases: Mapping[Path, Path] = field(default_factory=dict)
    """Further paths at which an isolated sandbox shows a part of `work`."""

    def environment(self) -> dict[str, str]:
        scratch = {"HOME": self.work / "home", "TMPDIR": self.work / "tmp"}
        for folder in scratch.values():
            folder.mkdir(exist_ok=True)
        return {"LANG": "C.UTF-8"} | {name: str(folder) for name, folder in scratch.items()} | dict(self.env)

    def mounts(self) -> list[tuple[Path, Path, bool]]:
        """Source, target and whether it is writable; outer targets first, so that none hides another."""
        mounts = [(path, path, False) for path in dict.fromkeys(self.readable) if path.exists()]
        mounts += [(self.work, self.work, True), *((source, alias, True) for alias, source in self.aliases.items())]
        return sorted(mounts, key=lambda mount: len(mount[1].parts))


@dataclass(frozen=True)
class Result:
    ended: Ending
    exit_code: int
    output: bytes
    """Standard output and standard error, interleaved."""
    seconds: float


class Sandbox(Protocol):
    name: str
    isolated: bool
    image: str | None
    """Where its programs come from, if not from this machine."""

    def problem(self) -> str | None:
        """Why it cannot be used on this machine."""

    def run(self, command: Command, cancelled: Callable[[], bool] = bool) -> Result:
        """When this returns, or the calling process dies, nothing that the command started is left running."""

    def release(self, work: Path) -> None:
        """Give up whatever was kept warm for further commands in this folder."""


def limits_in_force(sandbox: Sandbox, limits: Limits) -> list[str]:
    network = "network allowed" if limits.network or not sandbox.isolated else "no network"
    return [
        "writes only its work copy" if sandbox.isolated else "can read and write all your files",
        network,
        f"{limits.seconds:g} s",
        f"{limits.memory_mb:,} MB",
        f"{limits.processes} processes",
        f"{MAX_OUTPUT_BYTES // 1000} kB of output",
        "none of your environment",
    ]


class Output:
    """Collects a stream in bounded memory."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._dropped = 0

    def add(self, chunk: bytes) -> None:
        self._kept += chunk
        if (excess := len(self._kept) - MAX_OUTPUT_BYTES) > 0:
            del self._kept[MAX_OUTPUT_BYTES // 4 : MAX_OUTPUT_BYTES // 4 + excess]
            self._dropped += excess

    def __bytes__(self) -> bytes:
        gap = b"\n[%d bytes left out]\n" % self._dropped if self._dropped else b""
        return bytes(self._kept[: MAX_OUTPUT_BYTES // 4] + gap + self._kept[MAX_OUTPUT_BYTES // 4 :])
