"""This module prepares the virtual environment in which the install commands run."""

import shlex
import shutil
from pathlib import Path
from typing import NamedTuple

from core.environments.ecosystems.base import Build, BuildPreparation
from core.environments.python.extensions import lines_for_build_tools
from core.environments.python.installed_pythons import find_installed_python
from core.environments.python.project import Project
from core.environments.python.python_downloads import local_mirrors, python_download_variables
from core.environments.toolchains import Toolchain
from core.repo.capture import Origin
from sandbox import Sandbox

BUILD_TOOLS = "build-tools"
VERSION_VARIABLES = (
    "SETUPTOOLS_SCM_PRETEND_VERSION",
    "PDM_BUILD_SCM_VERSION",
    "PBR_VERSION",
    "UV_DYNAMIC_VERSIONING_BYPASS",
)
_BASE_PYTHON = "PATCHBAY_BASE_PYTHON"
_SCRIPTS = Path(__file__).parent / "scripts"


def python_toolchain(version: str) -> Toolchain:
    """Returns the installed Python of this version. If there is none, the toolchain is empty and uv downloads one."""
    interpreter = find_installed_python(version)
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
    scripts = shutil.copytree(_SCRIPTS, build.folder / "scripts")
    script = (
        *uv.script,
        f"uv venv --quiet --no-project --python {shlex.quote(python)} {shlex.quote(str(venv))}",
        f". {shlex.quote(str(venv / 'bin' / 'activate'))}",
        *lines_for_build_tools(build.plan, build.files, build.folder / BUILD_TOOLS),
    )
    variables = {
        "LOCKED": str(locked),
        "PATCHBAY_SCRIPTS": str(scripts),
        "UV_CACHE_DIR": str(build.downloads / "uv"),
        "UV_COMPILE_BYTECODE": "1",
        "UV_LINK_MODE": "copy",
        # The virtual environment links to a downloaded Python, so that must lie where the tests can read it.
        "UV_PYTHON_INSTALL_DIR": str(build.downloads / "python"),
    }
    downloading = python_download_variables()
    variables |= downloading | version_variables(build.origin)
    return BuildPreparation(script, variables, (*uv.readable, *local_mirrors(downloading)))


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


def version_variables(origin: Origin) -> dict[str, str]:
    """Returns variables that give build back ends the project's version, since a snapshot has no git tags."""
    return dict.fromkeys(VERSION_VARIABLES, origin.version or "999.0.0")
