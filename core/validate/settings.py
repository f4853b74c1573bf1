"""How a run's candidates are tested."""

from pathlib import Path

from pydantic import Field, field_validator

from core.environments.plan import Plan, propose_plan
from core.errors import InputError
from core.home import expanded
from core.records import Record
from core.repo.languages import is_code
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from sandbox import SANDBOXES, Limits

MAX_REPRO_BYTES = 1_000_000
FILE_NAME = "test_reproduction_of_issue.py"
_PROGRAMS = {".sh": "sh"} | dict.fromkeys((".js", ".mjs", ".cjs", ".ts"), "node")


class Repro(Record):
    """A test file that should fail before the fix and pass after it."""

    name: str
    """Its path from the repository's root if it lies inside, and otherwise its file name."""
    content: bytes

    @property
    def runs_with(self) -> str | None:
        """The program, unless it is Python."""
        return _PROGRAMS.get(Path(self.name).suffix.lower())

    @property
    def usual_name(self) -> str:
        return str(Path(FILE_NAME).with_suffix(Path(self.name).suffix.lower())) if self.runs_with else FILE_NAME


def repro_from(name: str, content: bytes) -> Repro:
    if not content.strip() or len(content) > MAX_REPRO_BYTES:
        raise InputError(f"The reproduction test {name} is empty, or over 1 MB.")
    repro = Repro(name=name, content=content)
    if is_code(name) and not repro.runs_with and not name.endswith(".py"):
        raise InputError(f"Patchbay cannot run {name} by itself. Give a shell script that builds and runs it.")
    source = Source(repro.usual_name, content)
    # The tests' own Python may know newer syntax than this one, but none knows a stray character.
    if (error := source.language.new_syntax_error(b"", content)) and (
        "character" in error or not source.outline.parses
    ):
        raise InputError(f"The reproduction test {name} has a syntax error: {error}.")
    return repro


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
    nearest_only: bool = False
    """Take the test files nearest to the patches for the whole suite."""

    @property
    def limits(self) -> Limits:
        return Limits(self.timeout, self.memory_mb, self.processes, self.network)

    def plan_for(self, snapshot: Snapshot) -> Plan:
        return propose_plan(snapshot, python=self.python, image=self.image, command=self.command)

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
        return str(expanded(path).absolute()) if "/" in path or (path and Path(path).exists()) else path
