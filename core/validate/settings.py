"""How a run's candidates are tested."""

from pathlib import Path

from pydantic import Field, field_validator

from core.errors import InputError
from core.records import Record
from sandbox import SANDBOXES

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
    """Empty for the interpreter that runs Patchbay."""
    command: str = ""
    """A shell command; empty for pytest. `{junit}` in it stands for a JUnit XML file that it writes."""
    timeout: float = Field(900, gt=0)
    """Seconds for each test command."""
    parallel: int = Field(2, ge=1, le=64)
    excluded: tuple[str, ...] = ()
    """Tests that are excluded from the start."""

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
