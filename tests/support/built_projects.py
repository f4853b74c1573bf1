"""A built project lets the tests of a compiled language share one real build."""

import shutil
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest

from core.environments.build import prepare_environment
from core.environments.planning import propose_plan
from core.repo import find_repository
from core.repo.capture import capture
from core.repo.snapshot import EMPTY_TREE, Snapshot
from core.validate.runner import Runner, RunnerRequest, open_runner
from core.validate.scheduler import TrialScheduler
from core.validate.verdicts import Trials
from sandbox import Limits
from tests.support.components import require, working_sandbox
from tests.support.homes import isolated_home
from tests.support.repos import write_files


def require_program(name):
    require(None if shutil.which(name) else f"{name} is not installed")


def changed(snapshot, files):
    return snapshot.with_files({path: None if text is None else text.encode() for path, text in files.items()})


def snapshot_with(home, files):
    return changed(Snapshot(home, EMPTY_TREE), files)


@dataclass
class BuiltProject:
    snapshot: Snapshot
    runner: Runner
    command: str

    def run(self, files=None, selected=None, tests=None):
        """Runs the tests with these files changed. `selected` are the files whose tests run."""
        request = RunnerRequest(command=self.command, files=selected, tests=tests)
        return self.runner.run(changed(self.snapshot, files or {}), request)

    def judge(self, patch):
        """Returns the finding and the trial of a patch, which is given as the files that it changes."""
        groups = {"A": changed(self.snapshot, patch)}
        trials = Trials(command=self.command)
        scheduler = TrialScheduler(self.snapshot, groups, self.runner, trials, lambda _: ["A"], None, quick_seconds=300)
        trials = scheduler.run_until_settled()
        return trials.verdict("A").finding, trials.trial("A")


@contextmanager
def built_project(folder, files, sandbox="bubblewrap", variables=None):
    """Plans and builds a project, with these variables in the user's environment."""
    with pytest.MonkeyPatch.context() as monkeypatch:
        home = isolated_home(monkeypatch, folder)
        for name, value in (variables or {}).items():
            monkeypatch.setenv(name, value)
        origin = capture(home, find_repository(str(write_files(folder / "project", files))))
        snapshot = origin.snapshot(home)
        plan = propose_plan(snapshot)
        environment = prepare_environment(plan, origin, snapshot, working_sandbox(sandbox))
    with open_runner(home, environment, Limits(seconds=300), parallel=1) as runner:
        yield BuiltProject(snapshot, runner, plan.command)


@contextmanager
def served(folder):
    """Serves a folder's files on loopback, and yields the address."""

    class Handler(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
