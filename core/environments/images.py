"""An environment that a Docker image holds."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from core.environments.environment import Environment, digest, download_settings, set_up
from core.environments.failures import SetupFailed
from core.environments.plan import Plan
from core.progress import Progress
from core.repo.snapshot import Snapshot
from sandbox import Command, Result, SandboxError
from sandbox.docker import Docker

# The first is where SWE-bench's images keep it; a shell would find it only through root's start-up files.
_PYTHONS = "/opt/miniconda3/envs/testbed/bin/python python python3"


def from_image(plan: Plan, snapshot: Snapshot, progress: Progress) -> Environment:
    """If the image holds the project in its working folder, the work copy takes that place."""
    sandbox = Docker(plan.image)
    if problem := sandbox.problem():
        raise SandboxError(f"An image needs Docker, but {problem}.")
    progress.report(f"Preparing the image {plan.image}")
    image, workdir = sandbox.inspect()
    identity = digest(image, plan.python, snapshot.tree)
    folder, has_project = snapshot.home.folder("environments") / identity, len(workdir.parts) > 1
    with snapshot.home.lock(identity):
        if not (done := folder.with_suffix(".done")).exists():
            shutil.rmtree(folder, ignore_errors=True)
            (folder / "source").mkdir(parents=True)
            wanted = shlex.quote(plan.python) if plan.python else _PYTHONS
            script = f'for name in {wanted}; do command -v "$name" && break; done || true'
            copying = f"; cd {shlex.quote(str(workdir))}; cp -R * {shlex.quote(str(folder / 'source'))} || true"
            said = set_up(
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
        if lacks := re.search(r"lacks (3\.\d+)", set_up(environment.sandbox, command, progress)):
            argv = [find_uv_bin(), "pip", "install", "--no-config", "--only-binary=:all:", f"--python={sys.executable}"]
            argv += [f"--python-version={lacks[1]}", f"--target={unfinished}", "pytest"]
            env = download_settings(folder) | {"PATH": os.defpath, "UV_NO_CACHE": "1"}
            done = subprocess.run(argv, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            if done.returncode:
                raise SetupFailed(Result("exit", done.returncode, done.stdout, 0))
        unfinished.rename(tools)
    return (tools,)
