"""This module makes an environment from a Docker image."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

from core.environments.environment import Environment, digest, download_variables, run_setup_command
from core.environments.failures import SetupFailed
from core.environments.plan import Plan
from core.progress import Progress
from core.repo.snapshot import Snapshot
from sandbox import Command, Result, Sandbox, SandboxError
from sandbox.docker import Docker

_USUAL_PYTHONS = ("/opt/miniconda3/envs/testbed/bin/python", "python", "python3")
"""The first is where SWE-bench's images keep Python. A shell would find it only through root's start-up files."""
_PRINT_VERSION_IF_PYTEST_IS_MISSING = (
    "import importlib.util as u, sys; u.find_spec('pytest') or print('lacks %d.%d' % sys.version_info[:2])"
)


def environment_from_image(plan: Plan, snapshot: Snapshot, progress: Progress) -> Environment:
    """Returns the image's environment. If the image's working folder holds the project, the work copy replaces it."""
    sandbox = Docker(plan.image)
    if problem := sandbox.problem():
        raise SandboxError(f"An image needs Docker, but {problem}.")
    progress.report(f"Preparing the image {plan.image}")
    image_id, workdir = sandbox.inspect()
    project_in_image = workdir if len(workdir.parts) > 1 else None  # A working folder of `/` holds no project.
    identity = digest(image_id, plan.python, snapshot.tree)
    folder = snapshot.home.folder("environments") / identity
    done_file = folder.with_suffix(".done")  # It holds the path of the image's Python.
    with snapshot.home.lock(identity):
        if not done_file.exists():
            python = _find_python_and_copy_project(sandbox, plan, project_in_image, folder, progress)
            done_file.write_text(python, encoding="utf-8")
        environment = Environment(sandbox, Path(done_file.read_text(encoding="utf-8")), identity)
        if re.search(r"-m pytest\b", plan.command):
            environment = replace(environment, tools=(_pytest_folder(environment, folder, progress),))
    work_copy_would_hide_python = environment.python.is_relative_to(workdir)
    if project_in_image is None or work_copy_would_hide_python:
        return environment
    return replace(environment, built=folder / "source", installed_at=project_in_image)


def _find_python_and_copy_project(
    sandbox: Sandbox, plan: Plan, project_in_image: Path | None, folder: Path, progress: Progress
) -> str:
    """Returns the path of the image's Python, and copies the image's project to `folder/source`."""
    shutil.rmtree(folder, ignore_errors=True)
    source = folder / "source"
    source.mkdir(parents=True)
    names = [plan.python] if plan.python else _USUAL_PYTHONS
    script = f'for name in {shlex.join(names)}; do command -v "$name" && break; done || true'
    if project_in_image:
        script += f"; cd {shlex.quote(str(project_in_image))}; cp -R * {shlex.quote(str(source))} || true"
    output = run_setup_command(sandbox, Command(("/bin/sh", "-ec", script), work=folder, cwd=folder), progress)
    first_line = output.partition("\n")[0]
    return first_line if first_line.startswith("/") else "/usr/bin/python3"


def _pytest_folder(environment: Environment, folder: Path, progress: Progress) -> Path:
    """Returns a folder that holds pytest if the image lacks it, as one made for a project's own runner does."""
    pytest_folder = folder / "pytest"
    if pytest_folder.exists():
        return pytest_folder
    unfinished = folder / "pytest.part"
    unfinished.mkdir(exist_ok=True)
    argv = ("/bin/sh", "-c", '"$0" -c "$1" || true', str(environment.python), _PRINT_VERSION_IF_PYTEST_IS_MISSING)
    output = run_setup_command(environment.sandbox, Command(argv, work=folder, cwd=folder), progress)
    if missing := re.search(r"lacks (?P<python_version>3\.\d+)", output):
        _download_pytest(missing["python_version"], unfinished, download_variables(folder))
    unfinished.rename(pytest_folder)
    return pytest_folder


def _download_pytest(python_version: str, target: Path, variables: dict[str, str]) -> None:
    """Installs pytest into `target`. This happens outside the sandbox, so it unpacks only wheels and runs no code."""
    from uv import find_uv_bin

    argv = [find_uv_bin(), "pip", "install", "--no-config", "--only-binary=:all:", f"--python={sys.executable}"]
    argv += [f"--python-version={python_version}", f"--target={target}", "pytest"]
    env = variables | {"PATH": os.defpath, "UV_NO_CACHE": "1"}
    process = subprocess.run(argv, env=env, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    if process.returncode:
        raise SetupFailed.of(Result(ended="exit", exit_code=process.returncode, output=process.stdout, seconds=0))
