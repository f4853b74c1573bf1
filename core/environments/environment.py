"""An Environment is where tests run. This module also has what images and virtual environments need to make one."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from core.environments.failures import SetupFailed
from core.progress import Progress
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
_CERTIFICATE_VARIABLES = ("SSL_CERT_FILE", "PIP_CERT", "GIT_SSL_CAINFO")


@dataclass(frozen=True)
class Environment:
    """An Environment holds a sandbox, an interpreter with the project's dependencies, and the paths that they need."""

    sandbox: Sandbox
    python: Path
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
    borrowed: bool = False
    """The interpreter is Patchbay's own, whose pytest plugins the project has not asked for."""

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
        raise SetupFailed(result)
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
