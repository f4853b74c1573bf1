"""This module turns a plan into an environment: an image, an existing interpreter, or a new build."""

import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from core.environments.ecosystems import ecosystem_named
from core.environments.environment import Environment, digest
from core.environments.images import environment_from_image
from core.environments.installing import locate_build
from core.environments.mending import MendedPlan, build_with_mends, mended_earlier
from core.environments.plan import Plan
from core.progress import UNWATCHED, Progress
from core.repo.capture import Origin
from core.repo.snapshot import Snapshot
from core.server.policy import check_environment
from sandbox import Sandbox
from sandbox.docker import DEFAULT_IMAGE, Docker
from sandbox.interpreter import Interpreter


def sandbox_for_plan(plan: Plan, otherwise: Callable[[], Sandbox]) -> Sandbox:
    """Returns Docker if the plan names an image, whatever the settings say. Any other plan gets `otherwise()`."""
    return Docker(plan.image) if plan.kind == "image" else otherwise()


def prepare_environment(
    plan: Plan, origin: Origin, snapshot: Snapshot, sandbox: Sandbox, progress: Progress = UNWATCHED
) -> Environment:
    """Returns the environment that a plan describes, and builds it first if it needs that and is not cached."""
    check_environment(
        isolated=sandbox.isolated,
        interpreter=plan.python if plan.kind == "python" else "",
        image=plan.image if plan.kind == "image" else "",
    )
    environment = _make_environment(plan, origin, snapshot, sandbox, progress)
    return replace(environment, origin=origin, trusted_tree=snapshot.tree)


def known_mends(plan: Plan, origin: Origin, snapshot: Snapshot, sandbox: Sandbox) -> MendedPlan | None:
    """Returns what would be built in the plan's place, because an earlier build had to mend it. It builds nothing."""
    return mended_earlier(locate_build(plan, origin, snapshot, _with_toolchain_image(plan, sandbox)))


def _make_environment(
    plan: Plan, origin: Origin, snapshot: Snapshot, sandbox: Sandbox, progress: Progress
) -> Environment:
    if plan.kind == "image":
        return environment_from_image(plan, snapshot, progress)
    if plan.kind == "python":
        if plan.python or not sandbox.image:
            return _environment_from_interpreter(plan, origin, sandbox)
        # Patchbay's own Python may not run in a container, so an environment with pytest alone takes its place.
        plan = plan.but(kind="build", install=["uv pip install pytest"])
    return build_with_mends(locate_build(plan, origin, snapshot, _with_toolchain_image(plan, sandbox)), progress)


def _with_toolchain_image(plan: Plan, sandbox: Sandbox) -> Sandbox:
    """The Docker sandbox's own image has only Python, so another language gets its own, unless the user chose one."""
    if sandbox.image != DEFAULT_IMAGE:
        return sandbox
    image = ecosystem_named(plan.language).image(plan)
    return Docker(image) if image else sandbox


def _environment_from_interpreter(plan: Plan, origin: Origin, sandbox: Sandbox) -> Environment:
    """Returns the environment of the interpreter that the plan names, or else of Patchbay's own."""
    interpreter = Interpreter.find(plan.python or sys.executable)
    checkout = None if origin.repository.is_url else Path(origin.repository.location)
    package_folders = [packages for folder in interpreter.folders for packages in folder.glob("python*/*-packages")]
    if checkout:
        package_folders += checkout.glob("node_modules")
    # Installing or removing a package changes its folder's time, and so the identity.
    modification_times = [folder.stat().st_mtime_ns for folder in package_folders]
    environment = Environment(
        sandbox=sandbox,
        python=interpreter.executable,
        identity=digest(sandbox.name, interpreter, modification_times, checkout, plan.python),
        readable=interpreter.folders,
        built=checkout,
    )
    if plan.python:
        return replace(environment, installed_at=checkout)
    return replace(environment, borrowed=True)
