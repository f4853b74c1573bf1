"""Running test commands on snapshots: in warm sandboxes, several at once, and never the same one twice."""

import hashlib
import json
import os
import queue
import shlex
import shutil
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Protocol

from core.environments.environment import Environment
from core.errors import Cancelled
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.records import Record
from core.repo.snapshot import Snapshot
from core.validate.commands import module_names, reports_each_test, source_roots, with_labels
from core.validate.reports import Report, read_report
from core.validate.work_copies import WorkCopy, work_folder
from sandbox import Command, Limits

MAX_REPORT_BYTES = 200_000_000
PROBE = Path(__file__).parent / "probe"


class Order(Record):
    """One run of a test command."""

    command: str
    changed: tuple[str, ...] = ()
    """The files of a patch, of which the tests must import the work copy's."""
    files: tuple[str, ...] | None = None
    tests: tuple[str, ...] | None = None
    """Only the tests in these files, and with these ids. A runner that cannot pick runs them all."""
    watched: dict[str, tuple[int, ...] | None] = {}
    """Note which tests reach these statements of each file, or with None, each of its branches."""
    tolerated: tuple[str, ...] | None = None
    """If given, a slow run stops once a test has failed that is not among these."""
    attempt: int = 0
    """Tells a deliberate rerun from the first run."""


class Reports(Protocol):
    def find(self, key: str) -> Report | None: ...

    def keep(self, key: str, report: Report) -> None: ...


class InMemory(dict[str, Report]):
    def find(self, key: str) -> Report | None:
        return self.get(key)

    def keep(self, key: str, report: Report) -> None:
        self[key] = report


class Runner:
    def __init__(
        self, environment: Environment, limits: Limits, copies: list[WorkCopy], reports: Reports, progress: Progress
    ) -> None:
        self.environment, self.limits, self.parallel = environment, limits, len(copies)
        self._reports, self._progress, self._closed = reports, progress, False
        self._under_way: dict[str, threading.Lock] = {}
        self._idle: queue.LifoQueue[WorkCopy] = queue.LifoQueue()
        for copy in copies:
            self._idle.put(copy)

    def run(self, snapshot: Snapshot, order: Order) -> Report:
        """Waits for a free work copy, so any number of threads may call it."""
        key = self._key(snapshot, order)
        with self._under_way.setdefault(key, threading.Lock()):
            if report := self._reports.find(key):
                return report
            copy = self._idle.get()
            try:
                report = self._run_in(copy, snapshot, order)
            finally:
                self._idle.put(copy)
            self._reports.keep(key, report)
            return report

    def _stopping(self) -> bool:
        return self._closed or self._progress.cancelled()

    def close(self) -> None:
        """Stop what still runs, and give up the warm sandboxes."""
        self._closed = True
        copies = [self._idle.get() for _ in range(self.parallel)]
        for copy in copies:
            self.environment.sandbox.release(copy.work)
            self._idle.put(copy)

    def _key(self, snapshot: Snapshot, order: Order) -> str:
        parts = snapshot.tree, snapshot.subfolder, order.model_dump_json(), self.environment.identity, self.limits
        probe = b"".join(path.read_bytes() for path in sorted(PROBE.glob("*.py")))
        return hashlib.sha256(repr(parts).encode() + probe).hexdigest()

    def _run_in(self, copy: WorkCopy, snapshot: Snapshot, order: Order) -> Report:
        if self._stopping():
            raise Cancelled("Cancelled.")
        copy.show(snapshot)
        environment, work = self.environment, copy.work
        report, junit, marks, order_file = (
            work / name for name in ("report.jsonl", "junit.xml", "marks", "order.json")
        )
        if not (probe := work.parent / "probe").exists():  # Docker on macOS sees only shared folders.
            shutil.copytree(PROBE, probe)
        variables = {
            "PYTEST_PLUGINS": "patchbay_probe",
            "PATCHBAY_REPORT": str(report),
            "PATCHBAY_ORDER": str(order_file),
        }
        line = with_labels(snapshot, order.command, order.files or ()).replace("{junit}", shlex.quote(str(junit)))
        command = command_in(environment, copy, snapshot, line, self.limits, [probe], variables)
        roots = [str(copy.root), *map(str, command.aliases)]
        told = {"roots": roots, "modules": list(module_names(snapshot, order.changed)), "marks": str(marks)}
        order_file.write_text(json.dumps(order.model_dump() | told), encoding="ascii")
        result = environment.sandbox.run(command, self._stopping)
        if result.ended == "cancelled":
            raise Cancelled("Cancelled.")
        return read_report(
            result,
            _read_plain_file(report),
            _read_plain_file(junit) if "{junit}" in order.command else None,
            _read_plain_file(marks),
            by_exit_code=not reports_each_test(order.command),
            root=copy.root,
        )


def command_in(
    environment: Environment,
    copy: WorkCopy,
    snapshot: Snapshot,
    line: str,
    limits: Limits,
    tools: Sequence[Path] = (),
    variables: Mapping[str, str] | None = None,
) -> Command:
    """A shell's line, for which `python` is the environment's, and imports the project from the work copy."""
    tools = [*tools, *environment.tools]
    # Ahead of an installed copy of the project, editable or not.
    imports = os.pathsep.join(map(str, [*(copy.root / root for root in source_roots(snapshot)), *tools]))
    script = [
        f'PATH={shlex.quote(str(environment.python.parent))}:"$PATH"',
        f'python() {{ {shlex.quote(str(environment.python))} "$@"; }}',
        line,
    ]
    no_plugins = {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} if environment.borrowed else {}
    return Command(
        ("/bin/sh", "-c", "\n".join(script)),
        copy.work,
        copy.root / snapshot.subfolder,
        (*environment.readable, *tools),
        {"PYTHONPATH": imports, "PYTHONHASHSEED": "0", **no_plugins, **(variables or {})},
        limits,
        {environment.installed_at: copy.root} if environment.installed_at and environment.sandbox.isolated else {},
    )


@contextmanager
def open_runner(
    home: Home,
    environment: Environment,
    limits: Limits,
    parallel: int,
    reports: Reports | None = None,
    progress: Progress = UNWATCHED,
) -> Iterator[Runner]:
    with ExitStack() as stack:
        copies = [WorkCopy(stack.enter_context(work_folder(home)), environment) for _ in range(parallel)]
        runner = Runner(environment, limits, copies, InMemory() if reports is None else reports, progress)
        stack.callback(runner.close)
        yield runner


def _read_plain_file(path: Path) -> bytes:
    """The tests could have put a link or a pipe here, to make Patchbay read what they cannot."""
    if path.is_symlink() or not path.is_file():
        return b""
    with path.open("rb") as file:
        return file.read(MAX_REPORT_BYTES)
