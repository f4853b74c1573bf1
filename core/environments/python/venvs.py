"""This module finds a Python, and prepares the virtual environment in which the install commands run."""

import re
import shlex
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from core.environments.ecosystems.base import Build, BuildPreparation
from core.environments.python.project import Project
from core.environments.toolchains import Toolchain
from core.repo.capture import Origin
from sandbox import Sandbox, SandboxError
from sandbox.interpreter import Interpreter

_BASE_PYTHON = "PATCHBAY_BASE_PYTHON"
_PYTHON_INSTALLATIONS = (".pyenv/versions/{version}*", ".local/share/uv/python/cpython-{version}*")
"""pyenv and uv keep their Pythons in these folders, under the user's home folder."""


def python_toolchain(version: str) -> Toolchain:
    """Returns the installed Python of this version. If there is none, the toolchain is empty and uv downloads one."""
    interpreter = _find_installed_python(version)
    if interpreter is None:
        return Toolchain()
    variables = ((_BASE_PYTHON, str(interpreter.executable)),)
    return Toolchain(versions=(f"Python {version}",), readable=interpreter.folders, variables=variables)


def prepare_venv(build: Build) -> BuildPreparation:
    """Returns the lines that make and activate the virtual environment, and what they need."""
    uv = _provide_uv(build.sandbox, build.folder)
    venv = build.folder / "venv"
    python = dict(build.toolchain.variables).get(_BASE_PYTHON) or build.plan.python or "python3"
    locked = build.folder / "locked.txt"
    locked.write_text("\n".join(Project(build.files).lock_file().requirements), encoding="utf-8")
    script = (
        *uv.script,
        f"uv venv --quiet --no-project --python {shlex.quote(python)} {shlex.quote(str(venv))}",
        f". {shlex.quote(str(venv / 'bin' / 'activate'))}",
    )
    variables = {
        "LOCKED": str(locked),
        "UV_CACHE_DIR": str(build.downloads / "uv"),
        "UV_COMPILE_BYTECODE": "1",
        "UV_LINK_MODE": "copy",
        "UV_PYTHON_INSTALL_DIR": str(build.downloads / "python"),
    }
    return BuildPreparation(script, variables | _version_variables(build.origin), uv.readable)


def _find_installed_python(version: str) -> Interpreter | None:
    """Returns a Python of this version on this machine. If it returns None, uv downloads one."""
    for candidate in _python_candidates(version):
        try:
            return Interpreter.find(str(candidate))
        except SandboxError:
            continue
    return None


def _python_candidates(version: str) -> Iterator[Path | str]:
    """Yields the paths and names under which a version such as `3.11` or `3.11.7` may be installed."""
    if not re.fullmatch(r"[\d.]*", version):
        raise SandboxError(f"“{version}” is no version of Python.")
    minor_version = ".".join(version.split(".")[:2])
    running_version = sys.version.split()[0]
    if f"{running_version}.".startswith(f"{version}."):
        yield Path(sys.base_prefix, "bin", f"python{minor_version}")
    version_prefix = version
    if version == minor_version:
        yield f"python{minor_version}"
        version_prefix += "."  # Otherwise 3.1 would find 3.11.
    for installations in _PYTHON_INSTALLATIONS:
        pattern = installations.format(version=version_prefix) + "/bin/python3"
        yield from sorted(Path.home().glob(pattern), reverse=True)


class _UvSetup(NamedTuple):
    """The lines of `script` put uv on the path, if the sandbox can read the paths in `readable`."""

    script: list[str]
    readable: tuple[Path, ...] = ()


def _provide_uv(sandbox: Sandbox, folder: Path) -> _UvSetup:
    if sandbox.image:  # This machine's uv may be for another system, so the container installs its own.
        tools = shlex.quote(str(folder / "tools"))
        script = [f"python3 -m venv {tools}", f"{tools}/bin/pip install --quiet uv", f'PATH="$PATH":{tools}/bin']
        return _UvSetup(script)
    from uv import find_uv_bin

    program = Path(find_uv_bin())
    return _UvSetup([f"PATH={shlex.quote(str(program.parent))}:$PATH"], readable=(program,))


def _version_variables(origin: Origin) -> dict[str, str]:
    """Returns variables that give build back ends the project's version, since a snapshot has no git tags."""
    names = ("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION", "UV_DYNAMIC_VERSIONING_BYPASS")
    return dict.fromkeys(names, origin.version or "999.0.0")
