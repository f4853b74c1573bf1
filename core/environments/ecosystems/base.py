"""Every ecosystem follows this interface: it proposes a plan, and supplies what is needed to build that plan."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path

from core.environments.environment import Environment
from core.environments.plan import Plan
from core.environments.project_files import ProjectFiles
from core.environments.services import advice_on_services
from core.environments.subprojects import Subprojects, choose_subproject
from core.environments.toolchains import Toolchain
from core.repo.capture import Origin
from core.repo.paths import is_test, is_vendored
from sandbox import Sandbox

_SAMPLE_FOLDER = re.compile(r"(^|/)(examples?|samples?|demos?|docs?|fixtures|templates?|\.[^/]+)/")
"""A project in a folder such as `examples/` or `.github/` is not the repository's own."""


@dataclass(frozen=True)
class Build:
    """A Build says what is installed, and in which folders."""

    plan: Plan
    files: ProjectFiles
    origin: Origin
    sandbox: Sandbox
    toolchain: Toolchain
    """This is empty in a container, whose image has the programs."""
    folder: Path
    """The build may write here. The tests can read this folder, and cannot change it."""
    downloads: Path
    """All builds of the repository share this folder. The tests can read it, and cannot change it."""

    @property
    def source(self) -> Path:
        """The install commands run in this copy of the repository. Each test run gets a copy of what they add to it."""
        return self.folder / "source"

    @property
    def cache(self) -> Path:
        """Compilers keep their results here. Each test run gets a copy, which the variable `CACHE` names."""
        return self.folder / "cache"


@dataclass(frozen=True)
class BuildPreparation:
    """A BuildPreparation holds what the install commands need, beside the toolchain and the environment's variables."""

    script: tuple[str, ...] = ()
    """These lines of shell run first."""
    variables: dict[str, str] = field(default_factory=dict)
    readable: tuple[Path, ...] = ()


@dataclass(frozen=True)
class Mend:
    """A Mend is a changed plan that may work where the last one failed. It keeps the test command."""

    plan: Plan
    description: str
    """This sentence tells the user what was wrong, and what is tried instead."""


class Ecosystem(ABC):
    """An Ecosystem knows how the projects of one language are found, installed and cached."""

    language: str
    source_suffixes: tuple[str, ...]
    test_programs: re.Pattern[str]
    """This finds one of the language's programs in a test command."""
    build_inputs: re.Pattern[str]
    """The environment is built anew when a file with such a path changes."""
    packaging_files: re.Pattern[str]
    """A build obeys the files with such a path, so a patch's change to one of them needs a person's approval."""
    manifest = ""
    """If the top has no project, a subfolder with this file is planned as if it were the top."""
    library_folders: tuple[str, ...] = ()
    """The build installs libraries in folders of these names within the project. The tests cannot change those."""
    scratch_folders: tuple[str, ...] = ()
    """The tests may write in these subfolders of each library folder. They are empty at the start of each run."""
    products_can_move = True
    """What the build compiles still works at another path. If not, tests in the local sandbox compile from nothing."""

    # Planning

    @abstractmethod
    def recognises(self, files: ProjectFiles) -> bool:
        """Returns whether the project has a file that describes it for this ecosystem's tools."""

    def subprojects(self, files: ProjectFiles) -> Subprojects:
        """Returns the subfolders that have the `manifest` and tests, if the top has no project in this language."""
        if not self.manifest or self.recognises(files):
            return Subprojects()
        sources = [path for path in sorted(files.paths) if path.endswith(self.source_suffixes)]
        own_sources = [path for path in sources if not is_vendored(path) and not _SAMPLE_FOLDER.search(path)]
        tests = self.tests_among(own_sources, files)
        return choose_subproject(tests, lambda folder: f"{folder}/{self.manifest}" in files.paths)

    def tests_among(self, sources: list[str], files: ProjectFiles) -> list[str]:
        """Returns those of the source files that have tests."""
        return [path for path in sources if is_test(path)]

    def own_files(self, files: ProjectFiles) -> ProjectFiles:
        """Returns the files of the chosen subfolder, or all if there is none."""
        return files.within(self.subprojects(files).chosen)

    def is_secondary(self, files: ProjectFiles) -> bool:
        """Returns whether this language's files only serve a project in another, whose tests should run instead."""
        return False

    @abstractmethod
    def propose(self, files: ProjectFiles, command: str, as_of: date | None) -> Plan:
        """Returns the plan that the project's files suggest. `command` is empty unless someone has stated one.

        The test command must work without the network, and must compile whatever a patch can change.
        With `as_of`, the tools and packages should be those of that day.
        """

    def propose_build(self, files: ProjectFiles, command: str, as_of: date | None) -> Plan:
        """Returns a plan of the kind `build`, even for a project that could do without one."""
        return self.propose(files, command, as_of)

    # Building

    @abstractmethod
    def find_toolchain(self, plan: Plan, files: ProjectFiles) -> Toolchain:
        """Returns the user's programs for this language. Raises ToolMissing if they are not installed."""

    def image(self, plan: Plan) -> str | None:
        """Returns the image that has the toolchain, for the Docker sandbox. None is that sandbox's own image."""
        return None

    def is_build_input(self, path: str, plan: Plan) -> bool:
        return self.build_inputs.search(path) is not None

    def prepare_build(self, build: Build) -> BuildPreparation:
        """Returns what the install commands need. It may write files in the build's folder."""
        return BuildPreparation()

    def complete_environment(self, environment: Environment, build: Build) -> Environment:
        """Adds what is particular to the language, such as variables. They hold for the install commands too."""
        return environment

    def is_product(self, path: str) -> bool:
        """Returns whether the tests get this file or folder, which the build has added to the project."""
        return True

    # When a build fails

    def start_check(self, plan: Plan) -> str:
        """Returns a command that fails if the tests cannot be loaded. It runs after the build, without the network."""
        return ""

    def mend(self, plan: Plan, log: str, files: ProjectFiles) -> Mend | None:
        """Returns what to try after the install commands, or the check of the start, failed with this log."""
        return None

    def is_stopgap(self, mended: Plan) -> bool:
        """Returns whether a mended plan only gets round a fault that may pass, such as a network that is down."""
        return False

    def advice(self, plan: Plan, log: str) -> str | None:
        """Returns one sentence that names what the log shows to be missing, and says what the user can do."""
        return None

    def advice_on_tests(self, log: str) -> str | None:
        """Returns one sentence that names what the tests lack, in an environment that was built."""
        return advice_on_services(log)
