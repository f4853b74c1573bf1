"""An Environment is where tests run. This module also has what images and builds need to make one."""

import hashlib
import os
import shlex
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from core.environments.failures import SetupFailed
from core.environments.plan import Plan
from core.progress import Progress
from core.records import Record
from core.repo.capture import Origin
from sandbox import Command, Sandbox

_DOWNLOAD_VARIABLES = (
    "UV_DEFAULT_INDEX",
    "UV_INDEX_URL",
    "PIP_INDEX_URL",
    "HTTPS_PROXY",
    "HTTP_PROXY",
    "NO_PROXY",
    "https_proxy",
    "http_proxy",
    "no_proxy",
)
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "PIP_CERT", "REQUESTS_CA_BUNDLE", "GIT_SSL_CAINFO")


SOURCE_TIME = 1_600_000_000
"""A build's source files have this time of modification. So do their unchanged copies, which spares a rebuild."""


class Products(Record):
    """Products lists what a build has added to its copy of the project, by the paths in that copy."""

    copied: tuple[str, ...] = ()
    """Each test run starts with its own copy of these files and folders."""
    libraries: tuple[str, ...] = ()
    """An isolated sandbox shows these folders read-only, since they are too large to copy."""
    scratch: tuple[str, ...] = ()
    """The tests may write in these folders, which lie within the libraries."""
    can_move: bool = True
    """The copied files and the compilers' cache also work at other paths than those of the build."""
    blobs: dict[str, str] = {}
    """This holds the git blob of each file from which the products were built."""


@dataclass(frozen=True)
class Environment:
    """An Environment holds a sandbox, the programs and the project's dependencies, and the paths that they need."""

    sandbox: Sandbox
    python: Path
    """For another language, this is the bare name of the system's Python."""
    identity: str
    """This hash changes with what is installed. It is part of the cache key of each test report."""
    readable: tuple[Path, ...] = ()
    """The sandbox must be able to read these paths for the interpreter to work."""
    built: Path | None = None
    """This copy of the project holds the files that installing it generated."""
    installed_at: Path | None = None
    """An editable install points to this folder, so the sandbox shows the work copy there."""
    tools: tuple[Path, ...] = ()
    """These folders hold packages that the interpreter lacks."""
    build_tools: Path | None = None
    """This folder holds the packages with which a Python project's extension modules are compiled."""
    borrowed: bool = False
    """The interpreter is Patchbay's own, whose pytest plugins the project has not asked for."""
    program_folders: tuple[Path, ...] = ()
    """These folders come first on PATH."""
    variables: Mapping[str, str] = field(default_factory=dict)
    cache: Path | None = None
    """The build's compilers kept their results here. Each test run starts with its own copy."""
    cache_variables: Mapping[str, str] = field(default_factory=dict)
    """Each of these variables, such as `GOCACHE`, names this subfolder of the run's own copy of the cache."""
    products: Products | None = None
    runs_where_built: bool = False
    """An isolated sandbox runs the tests at `installed_at`, because the compilers' results hold that path."""
    versions: tuple[str, ...] = ()
    """These name the toolchain's programs for the user."""
    plan: Plan | None = None
    """This plan was built. It differs from the one that was asked for if that had to be mended."""
    mends: tuple[str, ...] = ()
    origin: Origin | None = None
    trusted_tree: str = ""
    """This is the unpatched code. Only what its tests leave in a work copy may reach the tests of other code."""

    def shell_setup(self) -> list[str]:
        """Returns the lines of shell that put the environment's programs on PATH, and define `python`."""
        folders = [self.python.parent] if self.python.is_absolute() else []
        folders += self.program_folders
        search_path = "".join(f"{shlex.quote(str(folder))}:" for folder in folders)
        return [f'PATH={search_path}"$PATH"', f'python() {{ {shlex.quote(str(self.python))} "$@"; }}']

    def variables_with_cache_in(self, cache: Path) -> dict[str, str]:
        """Returns the variables for a command that sees the compilers' cache in this folder."""
        cache_folders = {name: str(cache / subfolder) for name, subfolder in self.cache_variables.items()}
        return {"CACHE": str(cache), **cache_folders, **self.variables}

    @property
    def within_project(self) -> dict[Path, Path]:
        """Returns what the sandbox mounts inside the work copy, such as `.venv/lib`, by its path in the project."""
        project = self.installed_at
        if project is None or not self.sandbox.isolated:
            return {}
        return {path.relative_to(project): path for path in self.readable if project in path.parents and path.exists()}


def run_setup_command(sandbox: Sandbox, command: Command, progress: Progress) -> str:
    """Runs a command and returns its output. Raises SetupFailed if it exits with an error."""
    try:
        result = sandbox.run(command, progress.cancelled)
    finally:
        sandbox.release(command.work)
    progress.check()
    if result.exit_code:
        raise SetupFailed.of(result)
    return result.output.decode(errors="replace")


def download_variables(folder: Path) -> dict[str, str]:
    """Returns the environment variables for the user's package index, proxy and certificates.

    The certificates are copied into `folder`, where the sandbox can read them.
    """
    variables = {}
    for name in _DOWNLOAD_VARIABLES:
        value = os.environ.get(name, "")
        may_hold_password = "@" in value  # The project's build scripts could read it.
        if value and not may_hold_password:
            variables[name] = value
    if "PIP_INDEX_URL" in variables:
        variables.setdefault("UV_DEFAULT_INDEX", variables["PIP_INDEX_URL"])
    bundles = [Path(os.environ[name]) for name in _CERTIFICATE_VARIABLES if os.environ.get(name)]
    if bundles:
        copy = shutil.copy(bundles[0], folder / "certificates.pem")
        variables |= dict.fromkeys(_CERTIFICATE_VARIABLES, str(copy))
    return variables


def digest(*parts: object) -> str:
    """Returns a short hash of the parts' `repr`. Renaming a class or a field among them changes the hash."""
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
