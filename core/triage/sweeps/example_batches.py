"""Runs many examples side by side, on this machine or on Dask. One that fails in any way stops no other."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from core.errors import Cancelled
from core.home import Home
from core.issue_examples.example import IssueExample
from core.jobs.failures import failure_from
from core.jobs.packed_tasks import pack_task
from core.jobs.workers import DaskWorkers
from core.progress import Progress
from core.repo.snapshot import Snapshot
from core.triage.reproducing import OpenProject, open_project
from core.triage.sweeps.job import SweepJob
from core.validate.example_outcome import ExampleOutcome
from core.validate.reports import Report
from sandbox import SandboxError

EXAMPLES_PER_TASK = 10
"""Each task on Dask carries the snapshot and makes a work copy, so several examples share that cost."""

EntryExample = tuple[int, IssueExample]
KeepOutcome = Callable[[int, ExampleOutcome], None]
"""This takes an entry's id and its outcome. It is called from several threads."""


class _NoReportCache:
    """No example runs twice, and thousands of reports would fill the memory."""

    def find(self, key: str) -> Report | None:
        return None

    def keep(self, key: str, report: Report) -> None:
        pass


class _StopsWithCaller(Progress):
    """This tells the threads to stop once their caller has, also for an error or Ctrl-C."""

    def __init__(self, progress: Progress) -> None:
        self.has_stopped = False
        self._progress = progress

    def cancelled(self) -> bool:
        return self.has_stopped or self._progress.cancelled()


def run_locally(
    home: Home, job: SweepJob, examples: Iterable[EntryExample], keep: KeepOutcome, progress: Progress
) -> None:
    """Takes each example as it is read. The environment is built for the first, so without one nothing is built."""
    checks = job.settings.checks

    def run(project: OpenProject, entry_id: int, example: IssueExample) -> None:
        keep(entry_id, _outcome(home, project, example))

    # The project closes before the threads are waited for, which ends the examples that are still running.
    with _threads(checks.parallel) as threads, ExitStack() as stack:
        project = None
        futures = []
        for entry_id, example in examples:
            if project is None:
                opening = open_project(home, job.origin, checks, progress, plan=job.plan, reports=_NoReportCache())
                project = stack.enter_context(opening)
            futures.append(threads.submit(run, project, entry_id, example))
        _wait_for_all(futures)


def run_on_dask(
    home: Home, job: SweepJob, examples: Iterable[EntryExample], keep: KeepOutcome, progress: Progress
) -> None:
    """Each worker builds the environment for itself. The results are stored here, when a task ends."""
    at_once = job.settings.checks.parallel
    task_job = job.but(entries=(), settings=job.settings.but(checks=job.settings.checks.but(parallel=1)))
    stopping = _StopsWithCaller(progress)

    def run(workers: DaskWorkers, part: Sequence[EntryExample]) -> None:
        task = partial(_run_task, job.origin.snapshot(home), task_job, part, progress)
        for entry_id, outcome in workers.run_task(pack_task(home, task, remote=True), stopping).items():
            keep(entry_id, outcome)

    with closing(DaskWorkers(job.settings.scheduler)) as workers, _threads(at_once) as threads:
        listed = list(examples)
        size = max(1, min(EXAMPLES_PER_TASK, math.ceil(len(listed) / at_once)))
        parts = [listed[first : first + size] for first in range(0, len(listed), size)]
        try:
            _wait_for_all([threads.submit(run, workers, part) for part in parts])
        finally:
            stopping.has_stopped = True


def _run_task(
    snapshot: Snapshot, job: SweepJob, examples: Sequence[EntryExample], progress: Progress
) -> dict[int, ExampleOutcome]:
    """This runs on a Dask worker, whose own home folder has got the snapshot."""
    outcomes: dict[int, ExampleOutcome] = {}
    run_locally(snapshot.home, job, examples, outcomes.__setitem__, progress)
    return outcomes


def _outcome(home: Home, project: OpenProject, example: IssueExample) -> ExampleOutcome:
    try:
        return project.reproduce(example)
    except (Cancelled, SandboxError):
        raise  # No other example could run either.
    except Exception as error:  # noqa: BLE001 - one example's error must not stop the others
        reason = f"The example could not be run. {failure_from(home, error).message}"
        return ExampleOutcome(result="unclear", reason=reason, example=example)


@contextmanager
def _threads(size: int) -> Iterator[ThreadPoolExecutor]:
    threads = ThreadPoolExecutor(size)
    try:
        yield threads
    finally:
        threads.shutdown(cancel_futures=True)


def _wait_for_all(futures: list[Future[None]]) -> None:
    """Raises the first error as soon as it occurs."""
    for future in as_completed(futures):
        future.result()
