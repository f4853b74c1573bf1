"""What every sandbox offers: one command in, one result out."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Protocol

MAX_OUTPUT_BYTES = 200_000
"""Of longer output, the start and the end are kept."""


class SandboxError(RuntimeError):
    """The sandbox itself cannot work. The message says what to do."""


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
    """Its whole environment, but for a home and a temporary folder. Nothing of the user's is inherited."""
    timeout: float = 600

    def environment(self) -> dict[str, str]:
        scratch = {"HOME": self.work / "home", "TMPDIR": self.work / "tmp"}
        for folder in scratch.values():
            folder.mkdir(exist_ok=True)
        basics = {"PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}
        return basics | {name: str(folder) for name, folder in scratch.items()} | dict(self.env)


@dataclass(frozen=True)
class Result:
    ended: Literal["exit", "timeout", "cancelled"]
    exit_code: int
    output: bytes
    """Standard output and standard error, interleaved."""
    seconds: float


class Sandbox(Protocol):
    name: str
    isolated: bool

    def problem(self) -> str | None:
        """Why it cannot be used on this machine."""

    def run(self, command: Command, cancelled: Callable[[], bool] = bool) -> Result:
        """When this returns, or the calling process dies, nothing that the command started is left running."""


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
