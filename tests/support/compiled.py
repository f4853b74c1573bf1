"""These functions build a small project by the plan that Patchbay works out, and run its tests in bubblewrap."""

import shutil
from contextlib import contextmanager

from core.environments.build import prepare_environment
from core.environments.planning import propose_plan
from core.repo import find_repository
from core.repo.capture import capture
from core.validate.runner import open_runner
from core.validate.scheduler import TrialScheduler
from core.validate.verdicts import Trials
from sandbox import Limits
from tests.support.components import require, working_sandbox
from tests.support.repos import write_files


def require_programs(*names):
    for name in names:
        require(None if shutil.which(name) else f"{name} is not installed")


def patched(snapshot, files):
    return snapshot.with_files({path: None if text is None else text.encode() for path, text in files.items()})


@contextmanager
def built_project(home, folder, files, sandbox="bubblewrap", command=""):
    """Yields the project's snapshot, its test command, and a runner in its environment."""
    origin = capture(home, find_repository(str(write_files(folder, files))))
    snapshot = origin.snapshot(home)
    plan = propose_plan(snapshot, command=command)
    environment = prepare_environment(plan, origin, snapshot, working_sandbox(sandbox))
    with open_runner(home, environment, Limits(seconds=300), parallel=1) as runner:
        yield snapshot, plan.command, runner


def findings_of(snapshot, command, runner, patches):
    """Returns the finding of each patch, by its name. Each is judged alone, so that none borrows another's tests."""
    findings = {}
    for name, files in patches.items():
        groups = {"A": patched(snapshot, files)}
        scheduler = TrialScheduler(snapshot, groups, runner, Trials(command=command), lambda trials: ["A"], None)
        findings[name] = scheduler.run_until_settled().verdict("A").finding
    return findings
