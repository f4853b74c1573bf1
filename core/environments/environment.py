"""Where tests run, and what both ways of making that have in common."""

import hashlib
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from core.environments.failures import SetupFailed
from core.progress import Progress
from sandbox import Command, Sandbox

_FOR_DOWNLOADS = (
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
_CERTIFICATES = ("SSL_CERT_FILE", "PIP_CERT", "GIT_SSL_CAINFO")


@dataclass(frozen=True)
class Environment:
    sandbox: Sandbox
    python: Path
    identity: str
    """Changes with what is installed, so that test results can be kept by it."""
    readable: tuple[Path, ...] = ()
    built: Path | None = None
    """A copy of the project that has what installing it generated."""
    installed_at: Path | None = None
    """Where an editable install points. The sandbox shows the work copy there."""
    tools: tuple[Path, ...] = ()
    """Folders of packages that the interpreter lacks."""
    borrowed: bool = False
    """It is Patchbay's own Python, whose pytest plugins the project has not asked for."""

    @property
    def within_project(self) -> dict[Path, Path]:
        """What the sandbox mounts over the work copy, such as a virtual environment's parts, by its place there."""
        project = self.installed_at
        if project is None or not self.sandbox.isolated:
            return {}
        return {path.relative_to(project): path for path in self.readable if project in path.parents and path.exists()}


def set_up(sandbox: Sandbox, command: Command, progress: Progress) -> str:
    try:
        result = sandbox.run(command, progress.cancelled)
    finally:
        sandbox.release(command.work)
    progress.check()
    if result.exit_code:
        raise SetupFailed(result)
    return result.output.decode(errors="replace")


def download_settings(folder: Path) -> dict[str, str]:
    """The user's index, proxy and certificates; but no address with a password, which the project could read."""
    env = {name: value for name in _FOR_DOWNLOADS if (value := os.environ.get(name)) and "@" not in value}
    if "PIP_INDEX_URL" in env:
        env.setdefault("UV_DEFAULT_INDEX", env["PIP_INDEX_URL"])
    if bundle := next((Path(path) for name in _CERTIFICATES if (path := os.environ.get(name))), None):
        env |= dict.fromkeys(_CERTIFICATES, str(shutil.copy(bundle, folder / "certificates.pem")))
    return env


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
