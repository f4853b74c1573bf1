"""Making a plan real: finding its interpreter, or else having its environment made."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from core.environments.environment import Environment, digest
from core.environments.images import from_image
from core.environments.plan import Plan
from core.environments.venvs import build
from core.policy import check_environment
from core.progress import UNWATCHED, Progress
from core.repo.capture import Origin
from core.repo.snapshot import Snapshot
from sandbox import Sandbox
from sandbox.docker import Docker
from sandbox.interpreter import Interpreter


def sandbox_of(plan: Plan, otherwise: Callable[[], Sandbox]) -> Sandbox:
    """An image runs in Docker, whatever the settings say."""
    return Docker(plan.image) if plan.kind == "image" else otherwise()


def prepare(
    plan: Plan, origin: Origin, snapshot: Snapshot, sandbox: Sandbox, progress: Progress = UNWATCHED
) -> Environment:
    named = {"python": {"interpreter": plan.python}, "image": {"image": plan.image}}.get(plan.kind, {})
    check_environment(isolated=sandbox.isolated, **named)
    if plan.kind == "image":
        return from_image(plan, snapshot, progress)
    if plan.kind == "python" and (plan.python or not sandbox.image):
        python = Interpreter.find(plan.python or sys.executable)
        packages = [folder.stat().st_mtime_ns for path in python.folders for folder in path.glob("python*/*-packages")]
        checkout = None if origin.repository.is_url else Path(origin.repository.location)
        packages += [folder.stat().st_mtime_ns for folder in checkout.glob("node_modules")] if checkout else []
        identity = digest(sandbox.name, python, packages, checkout, plan.python)
        found = Environment(sandbox, python.executable, identity, python.folders, checkout)
        return replace(found, installed_at=checkout) if plan.python else replace(found, borrowed=True)
    if plan.kind == "python":  # Patchbay's own Python need not run in a container.
        plan = plan.but(kind="build", install=["uv pip install pytest"])
    return build(plan, origin, snapshot, sandbox, progress)
