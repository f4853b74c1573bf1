"""This module runs one real test in a sandbox, as a run would. Whatever fails comes with its remedy."""

import shutil
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from core.environments.environment import Environment
from core.errors import PatchbayError
from core.home import Home
from core.repo.snapshot import EMPTY_TREE, Snapshot
from core.validate.reports import Report
from core.validate.runner import RunnerRequest, open_runner
from core.validate.settings import CheckSettings
from sandbox import Sandbox, SandboxError
from sandbox.docker import Docker
from sandbox.interpreter import Interpreter
from sandbox.protocol import limits_in_force

APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_PROJECT = {
    "data.txt": b"old",
    "test_work_copy.py": b"""import pathlib
import unittest


class WorkCopy(unittest.TestCase):
    def test_writing(self):
        for name in ("data.txt", "new.txt"):
            pathlib.Path(name).write_text("new")
            self.assertEqual(pathlib.Path(name).read_text(), "new")
""",
}
_INSTALL_BUBBLEWRAP = "Install it with your system's packages, as in `sudo apt install bubblewrap`."
_ONLY_ON_LINUX = "It exists only for Linux. Use Docker."
_APPARMOR_REMEDY = (
    "AppArmor keeps it from making user namespaces, as on Ubuntu from 24.04 on. To allow that for bubblewrap, run: "
    "echo 'abi <abi/4.0>, profile bwrap {program} flags=(unconfined) {{ userns, }}' "
    "| sudo tee /etc/apparmor.d/bwrap && sudo apparmor_parser -r /etc/apparmor.d/bwrap"
)
_NAMESPACES_REMEDY = (
    "It needs user namespaces. Check that `sysctl user.max_user_namespaces` is above 0. "
    "Inside a container, they are usually forbidden: run Patchbay on the host, or use Docker."
)
_NO_ENGINE_REMEDY = (
    "Install Docker or Podman and start it, and check that `docker info` works for your user. "
    "For Podman, rootless Docker or Colima, set DOCKER_HOST to the engine's socket."
)
_MOUNT_REMEDY = (
    "The engine must be on this machine and able to write in {folder}. Share that folder with it (Docker Desktop, "
    "Colima), give it the label container_file_t (SELinux), or turn off userns-remap."
)
_IMAGE_REMEDY = "The image {image} needs python3 and /bin/sh. PATCHBAY_IMAGE names another."


@dataclass(frozen=True)
class SandboxResult:
    """A SandboxResult says whether a test passes in a sandbox, and otherwise what to do."""

    outcome: Literal["works", "works_in_part", "not_tried", "fails"]
    detail: str


def try_sandbox(home: Home, sandbox: Sandbox, checks: CheckSettings) -> SandboxResult:
    """Runs a test that writes in its work copy. It downloads nothing, so it does not try Docker without its image."""
    if problem := sandbox.problem():
        return SandboxResult("fails", f"It does not work here: {problem}. {remedy_for_start(sandbox)}")
    if isinstance(sandbox, Docker) and not sandbox.has_image():
        detail = f"The engine answers, but lacks the image. To fetch it now, run: docker pull {sandbox.image}"
        return SandboxResult("not_tried", detail)
    try:
        report = _run_test(home, sandbox, checks)
    except (PatchbayError, SandboxError) as error:
        return SandboxResult("fails", f"{error} {_remedy_for_failure(home, sandbox, str(error))}".strip())
    if report.problem or not report.passed:
        cause = report.explanation.strip().rpartition("\n")[2]
        remedy = _remedy_for_failure(home, sandbox, cause)
        return SandboxResult("fails", f"A test fails in {sandbox.name}: {cause.rstrip('.')}. {remedy}".strip())
    limits = ", ".join(limits_in_force(sandbox, checks.limits))
    detail = f"A test passes in {sandbox.name}: {limits}."
    if isinstance(sandbox, Docker) and (ignored := sandbox.unenforced_limits):
        remedy = "A rootless engine needs cgroup v2 and systemd for that."
        return SandboxResult("works_in_part", f"{detail} But the engine cannot limit {' or '.join(ignored)}. {remedy}")
    return SandboxResult("works", detail)


def _run_test(home: Home, sandbox: Sandbox, checks: CheckSettings) -> Report:
    python = Interpreter(Path("python3"), ()) if sandbox.image else Interpreter.find(checks.python or sys.executable)
    environment = Environment(sandbox, python.executable, identity="doctor", readable=python.folders)
    with open_runner(home, environment, checks.limits, parallel=1) as runner:
        return runner.run(Snapshot(home, EMPTY_TREE).with_files(_PROJECT), RunnerRequest(command="python -m unittest"))


def remedy_for_start(sandbox: Sandbox) -> str:
    """Says what to do about a sandbox that does not start at all."""
    if isinstance(sandbox, Docker):
        return _NO_ENGINE_REMEDY
    program = shutil.which("bwrap")
    if program is None:
        return _INSTALL_BUBBLEWRAP if sys.platform == "linux" else _ONLY_ON_LINUX
    if APPARMOR_SWITCH.exists() and APPARMOR_SWITCH.read_text(encoding="ascii").strip() == "1":
        return _APPARMOR_REMEDY.format(program=Path(program).resolve())
    return _NAMESPACES_REMEDY


def _remedy_for_failure(home: Home, sandbox: Sandbox, cause: str) -> str:
    if not sandbox.image:
        return "Check the interpreter and the limits in the settings."
    if "not found" in cause:
        return _IMAGE_REMEDY.format(image=sandbox.image)
    return _MOUNT_REMEDY.format(folder=home.path)
