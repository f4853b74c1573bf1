"""A Runner runs test commands on snapshots, several at once and in warm sandboxes. It caches every report."""

import hashlib
import json
import os
import queue
import shlex
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Protocol

from core.environments.environment import Environment
from core.environments.python.venvs import version_variables
from core.errors import Cancelled
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.records import Record
from core.repo.snapshot import Snapshot
from core.validate import rebuilding
from core.validate.frameworks import framework_for
from core.validate.frameworks.base import Invocation
from core.validate.frameworks.python_modules import module_names, source_roots
from core.validate.observations import read_observations
from core.validate.reports import Event, Report, read_report
from core.validate.resuming import run_to_the_end
from core.validate.work_copies import WorkCopy
from core.validate.work_folders import work_folder
from sandbox import Command, Limits, Result

PROBE = Path(__file__).parent / "probe"
_FRAMEWORKS_FOLDER = Path(__file__).parent / "frameworks"
_MARKS_FILE = "marks"
_RUNNER_CHANGES_FILE = "runner-changes"
_OBSERVATIONS_FILE = "observations"
_SOURCES_FILE = "sources-to-compile.json"
TEST_DISK_MB = 1024
"""A command in a work copy may write this much, unless its limits say otherwise."""


class RunnerRequest(Record):
    """A RunnerRequest is a request for one run of a test command. Its JSON is part of the report's cache key."""

    command: str
    changed: tuple[str, ...] = ()
    """A patch changes these files, so the tests must import them from the work copy."""
    files: tuple[str, ...] | None = None
    """If this is given, only the tests in these files run. A test runner that cannot select tests runs them all."""
    tests: tuple[str, ...] | None = None
    """If this is given, only the tests with these ids run."""
    left_out: tuple[str, ...] = ()
    """The tests with these ids do not run. Unlike `tests`, this lets the tests run that a patch newly generates."""
    guarded: bool = False
    """If this is set, the report names the parts of the test runner that the tested code replaces."""
    watched: dict[str, tuple[int, ...] | None] = {}
    """The probe notes which tests reach these lines of each file. With None, it watches every branch of the file."""
    recorded: dict[str, dict[str, tuple[str, ...]]] = {}
    """The probe records the calls to these functions. They are given by path and name, with their parameters."""
    calls_per_test: int = 0
    """It records this many calls of each function in each test."""
    tolerated: tuple[str, ...] | None = None
    """If this is given, a slow run stops once a test that is not among these has failed."""
    seconds: float | None = None
    """If this is given, the command is stopped after this time, unless the runner's own limit comes first."""
    attempt: int = 0
    """A rerun has a higher number than the first run, so that it is not answered from the cache."""


class RunsTests(Protocol):
    """This is all that the verdict rules need of a runner, so they can be tested with a scripted one."""

    def run(self, snapshot: Snapshot, order: RunnerRequest) -> Report: ...


class ReportCache(Protocol):
    """This is a cache of reports."""

    def find(self, key: str) -> Report | None: ...

    def keep(self, key: str, report: Report) -> None: ...


class InMemoryReportCache(dict[str, Report]):
    """This cache of reports lasts only as long as the object does."""

    def find(self, key: str) -> Report | None:
        return self.get(key)

    def keep(self, key: str, report: Report) -> None:
        self[key] = report


class Runner:
    """A Runner runs each command in one of its work copies. `open_runner` makes one."""

    def __init__(
        self, environment: Environment, limits: Limits, copies: list[WorkCopy], reports: ReportCache, progress: Progress
    ) -> None:
        self.environment = environment
        self.limits = _with_disk_limit(limits)
        self.parallel = len(copies)
        self._reports = reports
        self._progress = progress
        self._closed = False
        self._locks_by_key: dict[str, threading.Lock] = {}
        self._test_seconds_by_key: dict[str, float] = {}
        self._idle_copies: queue.LifoQueue[WorkCopy] = queue.LifoQueue()
        for copy in copies:
            self._idle_copies.put(copy)

    def run(self, snapshot: Snapshot, order: RunnerRequest) -> Report:
        """Returns the cached report, or else waits for a free work copy and runs the command. It is thread-safe."""
        key = self._cache_key(snapshot, order)
        # A second thread with the same request waits here, and then finds the first one's report.
        with self._locks_by_key.setdefault(key, threading.Lock()):
            report = self._reports.find(key)
            if report is None:
                copy = self._idle_copies.get()
                try:
                    report = self._run_in(copy, snapshot, order)
                finally:
                    self._idle_copies.put(copy)
                self._reports.keep(key, report)
            self._test_seconds_by_key[key] = 0 if report.observations else report.seconds
            return report

    @property
    def seconds_of_tests(self) -> float:
        """Returns the sum of the times that the requested runs of tests took, also where they came from the cache."""
        return sum(list(self._test_seconds_by_key.values()))

    def close(self) -> None:
        """Stops the commands that are still running, and releases the warm sandboxes."""
        self._closed = True
        copies = [self._idle_copies.get() for _ in range(self.parallel)]
        for copy in copies:
            self.environment.sandbox.release(copy.work)
            self._idle_copies.put(copy)

    def _should_stop(self) -> bool:
        return self._closed or self._progress.cancelled()

    def _cache_key(self, snapshot: Snapshot, order: RunnerRequest) -> str:
        """Returns a hash of all that can change a report. That includes the source of the probe and frameworks."""
        parts = (snapshot.tree, snapshot.subfolder, order.model_dump_json(), self.environment.identity, self.limits)
        return hashlib.sha256(repr(parts).encode() + _source_of_probe_and_frameworks()).hexdigest()

    def _run_in(self, copy: WorkCopy, snapshot: Snapshot, order: RunnerRequest) -> Report:
        if self._should_stop():
            raise Cancelled("Cancelled.")
        copy.check_out(snapshot)
        probe = copy.work.parent / "probe"
        if not probe.exists():  # The probe is copied because Docker on macOS sees only shared folders.
            shutil.copytree(PROBE, probe)

        self._compile_often_imported_files(copy, snapshot, probe)
        if failure := self._rebuild_extensions(copy, snapshot, order.command, probe):
            return failure

        invocation = Invocation(
            snapshot=snapshot,
            command=order.command,
            work=copy.work,
            root=copy.root_in_sandbox,
            probe=probe,
            files=order.files,
            tests=order.tests,
            left_out=order.left_out,
        )

        def run(part: Invocation) -> tuple[Result, list[Event]]:
            if part is not invocation:
                copy.check_out(snapshot, keep_untracked=True)  # This keeps what the first part has compiled.
            return self._run_command(copy, part, order)

        result, events = run_to_the_end(invocation, run)
        report = read_report(
            result,
            events,
            marks=invocation.read(_MARKS_FILE),
            runner_changes=invocation.read(_RUNNER_CHANGES_FILE),
            root=invocation.root,
        )
        observations = invocation.read(_OBSERVATIONS_FILE)
        return report.but(observations=read_observations(observations)) if observations else report

    def _run_command(self, copy: WorkCopy, invocation: Invocation, order: RunnerRequest) -> tuple[Result, list[Event]]:
        framework = framework_for(order.command)
        snapshot = invocation.snapshot
        probe = invocation.probe
        order_file = copy.work / "order.json"
        variables = {"PATCHBAY_ORDER": str(order_file), "PATCHBAY_OBSERVATIONS": str(copy.work / _OBSERVATIONS_FILE)}
        variables |= framework.variables(invocation)
        line = framework.shell_line(invocation)
        limits = replace(self.limits, seconds=min(self.limits.seconds, order.seconds or self.limits.seconds))
        command = shell_command_in_work_copy(self.environment, copy, snapshot, line, limits, [probe], variables)
        other_names_of_root = [alias for alias, folder in copy.aliases.items() if folder == copy.root]
        probe_settings = {
            "roots": [str(root) for root in (copy.root, *other_names_of_root)],
            "modules": list(module_names(snapshot, order.changed)),
            "marks": str(copy.work / _MARKS_FILE),
            "runner_changes": str(copy.work / _RUNNER_CHANGES_FILE),
        }
        order_file.write_text(json.dumps(order.model_dump() | probe_settings), encoding="ascii")

        result = self.environment.sandbox.run(command, self._should_stop)
        if result.ended == "cancelled":
            raise Cancelled("Cancelled.")
        return result, framework.events(invocation, result)

    def _compile_often_imported_files(self, copy: WorkCopy, snapshot: Snapshot, probe: Path) -> None:
        """Gives the work copy bytecode that it can keep. Otherwise each issue's example would compile the project."""
        sources = copy.bytecode.take_sources_to_compile(snapshot)
        if not sources:
            return
        list_file = copy.work / _SOURCES_FILE
        list_file.write_text(json.dumps([str(copy.root_in_sandbox / path) for path in sources]), encoding="ascii")
        # With -I and -S, Python imports nothing from the project or from its dependencies.
        line = shlex.join(["python", "-I", "-S", str(probe / "patchbay_compile.py"), str(list_file)])
        command = shell_command_in_work_copy(self.environment, copy, snapshot, line, self.limits, [probe])
        self.environment.sandbox.run(command, self._should_stop)
        copy.bytecode.trust_bytecode_of(sources)

    def _rebuild_extensions(self, copy: WorkCopy, snapshot: Snapshot, test_command: str, probe: Path) -> Report | None:
        """Compiles a Python project's changed extension modules. If that fails, it returns the run's report."""
        environment = self.environment
        sources = rebuilding.sources_to_rebuild(environment, copy, snapshot, test_command)
        if not sources:
            return None
        extensions = rebuilding.built_extensions(copy, snapshot)
        if not extensions:
            return rebuilding.report_without_extensions(sources)
        rebuilding.remove_cython_output(copy, snapshot, sources)
        line = rebuilding.rebuild_line(copy, extensions, probe)
        limits = replace(self.limits, seconds=max(self.limits.seconds, rebuilding.REBUILD_SECONDS))
        tools = [probe, environment.build_tools] if environment.build_tools else [probe]
        variables = version_variables(environment.origin) if environment.origin else {}
        command = shell_command_in_work_copy(environment, copy, snapshot, line, limits, tools, variables)
        result = environment.sandbox.run(command, self._should_stop)
        if result.ended == "cancelled":
            raise Cancelled("Cancelled.")
        if result.ended == "exit" and result.exit_code == 0:
            return None
        return rebuilding.report_of_failed_rebuild(result, copy, sources)


@cache
def _source_of_probe_and_frameworks() -> bytes:
    source_files = sorted([*PROBE.glob("*.*"), *_FRAMEWORKS_FOLDER.glob("*.py")])
    return b"".join(path.read_bytes() for path in source_files)


def _with_disk_limit(limits: Limits) -> Limits:
    if limits.disk_mb is None:
        return replace(limits, disk_mb=TEST_DISK_MB)
    return limits


def shell_command_in_work_copy(
    environment: Environment,
    copy: WorkCopy,
    snapshot: Snapshot,
    line: str,
    limits: Limits,
    tools: Sequence[Path] = (),
    variables: Mapping[str, str] | None = None,
) -> Command:
    """Returns a command that runs a line of shell in the work copy.

    In that line, `python` is the environment's interpreter, and it imports the project from the work copy.
    `tools` are further folders from which it can import. They come first, so that no file of the project hides theirs.
    """
    # PYTHONPATH comes before an installed copy of the project, editable or not.
    project_folders = [copy.root_in_sandbox / root for root in source_roots(snapshot)]
    import_folders = [*tools, *project_folders, *environment.tools]
    env = environment.variables_with_cache_in(copy.cache_in_sandbox)
    env |= {"PYTHONPATH": os.pathsep.join(str(folder) for folder in import_folders), "PYTHONHASHSEED": "0"}
    if environment.borrowed:
        env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    env.update(variables or {})
    return Command(
        argv=("/bin/sh", "-c", "\n".join([*environment.shell_setup(), line])),
        work=copy.work,
        cwd=copy.root_in_sandbox / snapshot.subfolder,
        readable=(*environment.readable, *tools, *environment.tools, copy.git_objects),
        env=env,
        limits=_with_disk_limit(limits),
        aliases=copy.aliases,
    )


@contextmanager
def open_runner(
    home: Home,
    environment: Environment,
    limits: Limits,
    parallel: int,
    reports: ReportCache | None = None,
    progress: Progress = UNWATCHED,
) -> Iterator[Runner]:
    """Yields a runner with `parallel` work copies, and removes them afterwards."""
    with ExitStack() as stack:
        copies = [WorkCopy(stack.enter_context(work_folder(home)), environment) for _ in range(parallel)]
        runner = Runner(environment, limits, copies, InMemoryReportCache() if reports is None else reports, progress)
        stack.callback(runner.close)
        yield runner
