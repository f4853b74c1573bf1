"""Building a virtual environment in the sandbox, once."""

import re
import shlex
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from core.environments.environment import Environment, digest, download_settings, set_up
from core.environments.plan import Plan
from core.environments.project import Project
from core.progress import Progress
from core.repo.capture import Origin
from core.repo.snapshot import Snapshot
from sandbox import Command, Limits, Sandbox, SandboxError
from sandbox.interpreter import Interpreter

BUILD_LIMITS = Limits(seconds=1800, memory_mb=8192, processes=2048, network=True)
_SHAPES_THE_BUILD = re.compile(
    r"(pyproject\.toml|setup\.(py|cfg)|meson\.build|package(-lock)?\.json|\.lock|(requirements|constraints).*\.txt|\.(c|cc|cpp|h|hpp|pyx|pxd|rs|f90))$"
)


def build(plan: Plan, origin: Origin, snapshot: Snapshot, sandbox: Sandbox, progress: Progress) -> Environment:
    base = None if sandbox.image else _installed_python(plan.python)
    files = sorted((path, entry.blob) for path, entry in snapshot.entries.items() if _SHAPES_THE_BUILD.search(path))
    identity = digest(
        sandbox.image, base, plan.python, plan.install, origin.repository.location, snapshot.subfolder, files
    )
    folder = snapshot.home.folder("environments") / identity
    source, venv, readable = folder / "source", folder / "venv", base.folders if base else ()
    progress.report("Building the environment")
    with snapshot.home.lock(identity):
        if not (done := folder.with_suffix(".done")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            snapshot.check_out(source)
            uv, script = _uv(sandbox, folder)
            python = str(base.executable) if base else plan.python or "python3"
            script += [f"uv venv --quiet --no-project --python {shlex.quote(python)} {shlex.quote(str(venv))}"]
            script += [f". {shlex.quote(str(venv / 'bin' / 'activate'))}", "set -x", *plan.install]
            env = (
                download_settings(folder)
                | _version_settings(origin)
                | {"UV_COMPILE_BYTECODE": "1", "LOCKED": str(folder / "locked.txt")}
            )
            Path(env["LOCKED"]).write_text("\n".join(Project(snapshot).locked_versions()[1]), encoding="utf-8")
            argv = ("/bin/sh", "-ec", "\n".join(script))
            set_up(
                sandbox,
                Command(argv, folder, source / snapshot.subfolder, (*readable, *uv), env, BUILD_LIMITS),
                progress,
            )
            shutil.rmtree(folder / "home", ignore_errors=True)  # uv's downloads.
            done.touch()
    return Environment(
        sandbox, venv / "bin" / "python", digest(sandbox.name, identity), (*readable, folder), source, source
    )


def _installed_python(version: str) -> Interpreter | None:
    """None leaves it to uv to download that version."""
    for candidate in _pythons(version):
        try:
            return Interpreter.find(str(candidate))
        except SandboxError:
            continue
    return None


def _pythons(version: str) -> Iterator[Path | str]:
    if not re.fullmatch(r"[\d.]*", version):
        raise SandboxError(f"“{version}” is no version of Python.")
    minor = ".".join(version.split(".")[:2])
    if f"{sys.version.split()[0]}.".startswith(f"{version}."):
        yield Path(sys.base_prefix, "bin", f"python{minor}")
    if version == minor:
        yield f"python{minor}"
    for pattern in (".pyenv/versions/{}*", ".local/share/uv/python/cpython-{}*"):
        yield from sorted(
            Path.home().glob(pattern.format(version + "." * (version == minor)) + "/bin/python3"), reverse=True
        )


def _uv(sandbox: Sandbox, folder: Path) -> tuple[tuple[Path, ...], list[str]]:
    """What the sandbox must see for `uv` to run, and the commands that put it on the path."""
    tools = shlex.quote(str(folder / "tools"))
    if sandbox.image:  # This machine's uv may be for another system.
        return (), [f"python3 -m venv {tools}", f"{tools}/bin/pip install --quiet uv", f'PATH="$PATH":{tools}/bin']
    from uv import find_uv_bin

    program = Path(find_uv_bin())
    return (program,), [f"PATH={shlex.quote(str(program.parent))}:$PATH"]


def _version_settings(origin: Origin) -> dict[str, str]:
    """Build back ends take the version from git's tags, which a snapshot does not have."""
    names = ("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION", "UV_DYNAMIC_VERSIONING_BYPASS")
    return dict.fromkeys(names, origin.version or "999.0.0")
