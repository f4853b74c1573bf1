"""This module builds a virtual environment in the sandbox, and caches it."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from core.environments.environment import Environment, digest, download_variables, run_setup_command
from core.environments.plan import Plan
from core.environments.project import Project
from core.progress import Progress
from core.repo.capture import Origin
from core.repo.snapshot import Snapshot
from sandbox import Command, Limits, Sandbox, SandboxError
from sandbox.interpreter import Interpreter

BUILD_LIMITS = Limits(seconds=1800, memory_mb=8192, processes=2048, network=True)
_BUILD_INPUT = re.compile(
    r"""(
        pyproject\.toml | setup\.(py|cfg) | meson\.build | package(-lock)?\.json  # packaging files
        | \.lock | (requirements|constraints).*\.txt                              # lists of dependencies
        | \.(c|cc|cpp|h|hpp|pyx|pxd|rs|f90)                                       # compiled sources
    )$""",
    re.VERBOSE,
)
"""The environment is built anew when a file with such a path changes."""
_PYTHON_INSTALLATIONS = (".pyenv/versions/{version}*", ".local/share/uv/python/cpython-{version}*")
"""pyenv and uv keep their Pythons in these folders, under the user's home folder."""


def build_venv(plan: Plan, origin: Origin, snapshot: Snapshot, sandbox: Sandbox, progress: Progress) -> Environment:
    """Returns the plan's virtual environment. It is built unless one with the same inputs has been built before."""
    base_python = None if sandbox.image else _find_installed_python(plan.python)
    inputs = sorted((path, entry.blob) for path, entry in snapshot.entries.items() if _BUILD_INPUT.search(path))
    identity = digest(
        sandbox.image, base_python, plan.python, plan.install, origin.repository.location, snapshot.subfolder, inputs
    )
    folder = snapshot.home.folder("environments") / identity
    done_file = folder.with_suffix(".done")
    progress.report("Building the environment")
    with snapshot.home.lock(identity):
        if not done_file.exists():
            shutil.rmtree(folder, ignore_errors=True)
            snapshot.check_out(folder / "source")
            locked_requirements = Project(snapshot).lock_file().requirements
            (folder / "locked.txt").write_text("\n".join(locked_requirements), encoding="utf-8")
            run_setup_command(sandbox, _build_command(plan, origin, snapshot, sandbox, base_python, folder), progress)
            shutil.rmtree(folder / "home", ignore_errors=True)  # It holds uv's downloads.
            done_file.touch()
    base_folders = base_python.folders if base_python else ()
    return Environment(
        sandbox=sandbox,
        python=folder / "venv" / "bin" / "python",
        identity=digest(sandbox.name, identity),
        readable=(*base_folders, folder),
        built=folder / "source",
        installed_at=folder / "source",
    )


def _build_command(
    plan: Plan, origin: Origin, snapshot: Snapshot, sandbox: Sandbox, base_python: Interpreter | None, folder: Path
) -> Command:
    """Returns the command that makes `folder/venv`, and runs the plan's install commands in `folder/source`."""
    uv = _provide_uv(sandbox, folder)
    venv = folder / "venv"
    python = str(base_python.executable) if base_python else (plan.python or "python3")
    script = [
        *uv.script,
        f"uv venv --quiet --no-project --python {shlex.quote(python)} {shlex.quote(str(venv))}",
        f". {shlex.quote(str(venv / 'bin' / 'activate'))}",
        "set -x",
        *plan.install,
    ]
    variables = download_variables(folder) | _version_variables(origin)
    variables |= {"UV_COMPILE_BYTECODE": "1", "LOCKED": str(folder / "locked.txt")}
    base_folders = base_python.folders if base_python else ()
    return Command(
        argv=("/bin/sh", "-ec", "\n".join(script)),
        work=folder,
        cwd=folder / "source" / snapshot.subfolder,
        readable=(*base_folders, *uv.readable),
        env=variables,
        limits=BUILD_LIMITS,
    )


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
