"""How a run's candidates are tested."""

from pathlib import Path

from pydantic import Field, field_validator

from core.errors import InputError
from core.records import Record
from sandbox import SANDBOXES, Limits

MAX_REPRO_BYTES = 1_000_000


class Repro(Record):
    """A test file that should fail before the fix and pass after it."""

    name: str
    """Its path from the repository's root if it lies inside, and otherwise its file name."""
    content: bytes


def repro_from(name: str, content: bytes) -> Repro:
    if not content.strip() or len(content) > MAX_REPRO_BYTES:
        raise InputError(f"The reproduction test {name} is empty, or over 1 MB.")
    return Repro(name=name, content=content)


class CheckSettings(Record):
    enabled: bool = True
    sandbox: str = "auto"
    """Naming `local` is the user's consent to running code without isolation."""
    python: str = ""
    image: str = ""
    command: str = ""
    """What is given here overrides what the environment stage works out from the repository."""
    timeout: float = Field(1800, gt=0)
    """Seconds for each test command."""
    memory_mb: int = Field(4096, ge=64)
    processes: int = Field(512, ge=8)
    network: bool = False
    parallel: int = Field(2, ge=1, le=64)
    excluded: tuple[str, ...] = ()
    """Tests that are excluded from the start."""

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.memory_mb, self.processes, self.network)

    @field_validator("sandbox")
    @classmethod
    def _exists(cls, name: str) -> str:
        if name.lower() not in ("auto", *SANDBOXES):
            raise ValueError(f"choose auto, {', '.join(SANDBOXES)}")
        return name.lower()

    @field_validator("python")
    @classmethod
    def _from_anywhere(cls, path: str) -> str:
        """Not resolved, since a virtual environment's interpreter is a link out of it."""
        path = path.strip()
        return str(Path(path).expanduser().absolute()) if "/" in path or (path and Path(path).exists()) else path
