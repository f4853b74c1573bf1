"""Making a plan real: finding its interpreter, or building its environment in the sandbox, once."""

import hashlib
import os
import re
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from core.environments.failures import SetupFailed
from core.environments.plan import Plan
from core.environments.project import Project
from core.policy import check_environment
from core.progress import UNWATCHED, Progress
from core.repo.capture import Origin
from core.repo.snapshot import Snapshot
from sandbox import Command, Limits, Result, Sandbox, SandboxError
from sandbox.docker import Docker
from sandbox.interpreter import Interpreter

BUILD_LIMITS = Limits(seconds=1800, memory_mb=8192, processes=2048, network=True)
_SHAPES_THE_BUILD = re.compile(
    r"(pyproject\.toml|setup\.(py|cfg)|meson\.build|package(-lock)?\.json|\.lock|(requirements|constraints).*\.txt|\.(c|cc|cpp|h|hpp|pyx|pxd|rs|f90))$"
)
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
# The first is where SWE-bench's images keep it; a shell would find it only through root's start-up files.
_PYTHONS = "/opt/miniconda3/envs/testbed/bin/python python python3"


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


def prepare(
    plan: Plan, origin: Origin, snapshot: Snapshot, sandbox: Sandbox, progress: Progress = UNWATCHED
) -> Environment:
    named = {"python": {"interpreter": plan.python}, "image": {"image": plan.image}}.get(plan.kind, {})
    check_environment(isolated=sandbox.isolated, **named)
    if plan.kind == "image":
        return _from_image(plan, snapshot, progress)
    if plan.kind == "python" and (plan.python or not sandbox.image):
        python = Interpreter.find(plan.python or sys.executable)
        packages = [folder.stat().st_mtime_ns for path in python.folders for folder in path.glob("python*/*-packages")]
        checkout = None if origin.repository.is_url else Path(origin.repository.location)
        packages += [folder.stat().st_mtime_ns for folder in checkout.glob("node_modules")] if checkout else []
        identity = _digest(sandbox.name, python, packages, checkout, plan.python)
        found = Environment(sandbox, python.executable, identity, python.folders, checkout)
        return replace(found, installed_at=checkout) if plan.python else replace(found, borrowed=True)
    if plan.kind == "python":  # Patchbay's own Python need not run in a container.
        plan = plan.but(kind="build", install=["uv pip install pytest"])
    return _build(plan, origin, snapshot, sandbox, progress)


def _build(plan: Plan, origin: Origin, snapshot: Snapshot, sandbox: Sandbox, progress: Progress) -> Environment:
    base = None if sandbox.image else _installed_python(plan.python)
    files = sorted((path, entry.blob) for path, entry in snapshot.entries.items() if _SHAPES_THE_BUILD.search(path))
    identity = _digest(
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
                _download_settings(folder)
                | _version_settings(origin)
                | {"UV_COMPILE_BYTECODE": "1", "LOCKED": str(folder / "locked.txt")}
            )
            Path(env["LOCKED"]).write_text("\n".join(Project(snapshot).locked_versions()[1]), encoding="utf-8")
            argv = ("/bin/sh", "-ec", "\n".join(script))
            _set_up(
                sandbox,
                Command(argv, folder, source / snapshot.subfolder, (*readable, *uv), env, BUILD_LIMITS),
                progress,
            )
            shutil.rmtree(folder / "home", ignore_errors=True)  # uv's downloads.
            done.touch()
    return Environment(
        sandbox, venv / "bin" / "python", _digest(sandbox.name, identity), (*readable, folder), source, source
    )


def _from_image(plan: Plan, snapshot: Snapshot, progress: Progress) -> Environment:
    """If the image holds the project in its working folder, the work copy takes that place."""
    sandbox = Docker(plan.image)
    if problem := sandbox.problem():
        raise SandboxError(f"An image needs Docker, but {problem}.")
    progress.report(f"Preparing the image {plan.image}")
    image, workdir = sandbox.inspect()
    identity = _digest(image, plan.python, snapshot.tree)
    folder, has_project = snapshot.home.folder("environments") / identity, len(workdir.parts) > 1
    with snapshot.home.lock(identity):
        if not (done := folder.with_suffix(".done")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            (folder / "source").mkdir(parents=True)
            wanted = shlex.quote(plan.python) if plan.python else _PYTHONS
            script = f'for name in {wanted}; do command -v "$name" && break; done || true'
            copying = f"; cd {shlex.quote(str(workdir))}; cp -R * {shlex.quote(str(folder / 'source'))} || true"
            said = _set_up(
                sandbox, Command(("/bin/sh", "-ec", script + copying * has_project), folder, folder), progress
            )
            done.write_text(said.partition("\n")[0] if said.startswith("/") else "/usr/bin/python3", encoding="utf-8")
        environment = Environment(sandbox, Path(done.read_text(encoding="utf-8")), identity)
        if re.search(r"-m pytest\b", plan.command):
            environment = replace(environment, tools=_pytest_for(environment, folder, progress))
    holds_python = environment.python.is_relative_to(workdir)
    return (
        replace(environment, built=folder / "source", installed_at=workdir)
        if has_project and not holds_python
        else environment
    )


def _pytest_for(environment: Environment, folder: Path, progress: Progress) -> tuple[Path, ...]:
    """An image made for a project's own runner has none. Only wheels are unpacked, so no code runs outside."""
    from uv import find_uv_bin

    if not (tools := folder / "pytest").exists():
        ask = "import importlib.util as u, sys; u.find_spec('pytest') or print('lacks %d.%d' % sys.version_info[:2])"
        command = Command(("/bin/sh", "-c", '"$0" -c "$1" || true', str(environment.python), ask), folder, folder)
        (unfinished := folder / "pytest.part").mkdir(exist_ok=True)
        if lacks := re.search(r"lacks (3\.\d+)", _set_up(environment.sandbox, command, progress)):
            argv = [find_uv_bin(), "pip", "install", "--no-config", "--only-binary=:all:", f"--python={sys.executable}"]
            argv += [f"--python-version={lacks[1]}", f"--target={unfinished}", "pytest"]
            env = _download_settings(folder) | {"PATH": os.defpath, "UV_NO_CACHE": "1"}
            done = subprocess.run(argv, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            if done.returncode:
                raise SetupFailed(Result("exit", done.returncode, done.stdout, 0))
        unfinished.rename(tools)
    return (tools,)


def _set_up(sandbox: Sandbox, command: Command, progress: Progress) -> str:
    try:
        result = sandbox.run(command, progress.cancelled)
    finally:
        sandbox.release(command.work)
    progress.check()
    if result.exit_code:
        raise SetupFailed(result)
    return result.output.decode(errors="replace")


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


def _download_settings(folder: Path) -> dict[str, str]:
    """The user's index, proxy and certificates; but no address with a password, which the project could read."""
    env = {name: value for name in _FOR_DOWNLOADS if (value := os.environ.get(name)) and "@" not in value}
    if "PIP_INDEX_URL" in env:
        env.setdefault("UV_DEFAULT_INDEX", env["PIP_INDEX_URL"])
    if bundle := next((Path(path) for name in _CERTIFICATES if (path := os.environ.get(name))), None):
        env |= dict.fromkeys(_CERTIFICATES, str(shutil.copy(bundle, folder / "certificates.pem")))
    return env


def _version_settings(origin: Origin) -> dict[str, str]:
    """Build back ends take the version from git's tags, which a snapshot does not have."""
    names = ("SETUPTOOLS_SCM_PRETEND_VERSION", "PDM_BUILD_SCM_VERSION", "PBR_VERSION", "UV_DYNAMIC_VERSIONING_BYPASS")
    return dict.fromkeys(names, origin.version or "999.0.0")


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]
