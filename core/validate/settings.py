"""These settings say how a run's candidates are tested, and with which reproduction test."""

from functools import lru_cache
from pathlib import Path

from pydantic import Field, field_validator

from core.environments.plan import Plan
from core.environments.planning import propose_plan
from core.environments.remembered_plans import remembered_plan
from core.errors import InputError
from core.home import expanded
from core.records import Record
from core.repo.capture import Repository
from core.repo.languages import is_code
from core.repo.snapshot import Snapshot
from core.repo.source import Source
from sandbox import SANDBOXES, Limits

MAX_REPRO_BYTES = 1_000_000
REPRO_FILE_NAME = "test_reproduction_of_issue.py"
_PROGRAM_BY_SUFFIX = {".sh": "sh", ".js": "node", ".mjs": "node", ".cjs": "node", ".ts": "node"}
_SUFFIXES_OF_SUITES = (".go", ".java", ".jsx", ".rs", ".tsx")


class Repro(Record):
    """A Repro is a reproduction test: a file that should fail before the fix and pass after it."""

    name: str
    """This is the file's path from the repository's root if it lies inside, and otherwise its bare name."""
    content: bytes
    suite_path: str = ""
    """If this is set, the test is no script of its own. The project's test command runs it, at this path."""

    @property
    def is_python(self) -> bool:
        return self.runs_with is None and not self.needs_the_suite

    @property
    def needs_the_suite(self) -> bool:
        """Whether only the project's test command can run the file."""
        return Path(self.name).suffix.lower() in _SUFFIXES_OF_SUITES

    @property
    def runs_with(self) -> str | None:
        """Returns the program that runs the file, or None if the file is Python or needs the suite."""
        return _PROGRAM_BY_SUFFIX.get(Path(self.name).suffix.lower())

    @property
    def usual_name(self) -> str:
        """Returns the file name that the test gets if it has no path of its own in the repository."""
        if self.is_python:
            return REPRO_FILE_NAME
        suffix = Path(self.name).suffix.lower()
        return str(Path(REPRO_FILE_NAME).with_suffix(suffix))


def repro_from_file(name: str, content: bytes) -> Repro:
    """Returns a person's file as a reproduction test. Raises InputError if it could not be run."""
    if not content.strip() or len(content) > MAX_REPRO_BYTES:
        raise InputError(f"The reproduction test {name} is empty, or over 1 MB.")
    repro = Repro(name=name, content=content)
    if is_code(name) and repro.is_python and not name.endswith(".py"):
        raise InputError(f"Patchbay cannot run {name} by itself. Give a shell script that builds and runs it.")
    source = Source(repro.usual_name, content)
    error = source.language.new_syntax_error(b"", content)
    # The tests' own Python may accept newer syntax than this one does, but no version accepts a stray character.
    if error and ("character" in error or not source.outline.parses):
        raise InputError(f"The reproduction test {name} has a syntax error: {error}.")
    return repro


@lru_cache(maxsize=32)
def _proposed_plan(snapshot: Snapshot, python: str, image: str, command: str) -> Plan:
    """Planning reads many of a large project's files, and the Issue page asks each time that it is drawn."""
    return propose_plan(snapshot, python=python, image=image, command=command)


class CheckSettings(Record):
    """CheckSettings say whether tests run, in which sandbox and environment, and within which limits."""

    enabled: bool = True
    sandbox: str = "auto"
    """Naming `local` is the user's consent to running code without isolation."""
    python: str = ""
    image: str = ""
    command: str = ""
    """`python`, `image` and `command` override what the Environment stage works out from the repository."""
    timeout: float = Field(1800, gt=0)
    """Each test command may take this many seconds."""
    memory_mb: int = Field(4096, ge=64)
    processes: int = Field(512, ge=8)
    disk_mb: int = Field(1024, ge=16)
    network: bool = False
    parallel: int = Field(2, ge=1, le=64)
    excluded: tuple[str, ...] = ()
    """These tests are excluded from the start."""
    nearest_only: bool = False
    """If this is set, the test files nearest to the patches stand in for the whole suite."""
    differences: bool = True
    """If this is set, the issue's example runs, and the calls to changed functions are compared."""
    all_differences: bool = False
    """If this is set, all calls are compared and every patch's hunks are tried, however long that takes."""

    @property
    def limits(self) -> Limits:
        return Limits(
            seconds=self.timeout,
            memory_mb=self.memory_mb,
            processes=self.processes,
            network=self.network,
            disk_mb=self.disk_mb,
        )

    def plan_for(self, snapshot: Snapshot, repository: Repository | None = None) -> Plan:
        """Returns the plan to propose. Given a repository, that is its remembered plan, unless the settings say not."""
        names_environment = bool(self.python or self.image)
        if repository and not names_environment and (remembered := remembered_plan(repository, snapshot, self.command)):
            return remembered
        return _proposed_plan(snapshot, self.python, self.image, self.command)

    def plan_for_packaging(self, plan: Plan, to_build: Snapshot) -> Plan:
        """Returns the plan for code with changed packaging, which a person has approved.

        The test command stays, so that no patch chooses how it is judged. So does all of a plan that a person chose.
        """
        if plan.source == "patchbay":
            plan = self.but(command=plan.command).plan_for(to_build)
        return plan.but(packaging_tree=to_build.tree)

    @field_validator("sandbox")
    @classmethod
    def _check_sandbox_name(cls, name: str) -> str:
        if name.lower() not in ("auto", *SANDBOXES):
            raise ValueError(f"choose auto, {', '.join(SANDBOXES)}")
        return name.lower()

    @field_validator("python")
    @classmethod
    def _make_path_absolute(cls, path: str) -> str:
        """Returns a path as an absolute one, and a program's name as it is.

        Links are not resolved, because a virtual environment's interpreter is a link that leads out of it.
        """
        path = path.strip()
        is_path = "/" in path or (path != "" and Path(path).exists())
        return str(expanded(path).absolute()) if is_path else path
