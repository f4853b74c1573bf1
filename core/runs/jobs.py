"""Jobs: long work, held by one process under a lease, and reported through the store."""

import os
import sqlite3
import time
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from core.errors import Cancelled
from core.llm.model import Request
from core.processes import is_alive
from core.progress import Progress
from core.records import Proposal, Record
from core.runs.stages import Stage
from core.runs.store import Store
from core.validate.settings import Repro

LEASE_SECONDS = 30
MAX_ATTEMPTS = 5
JobState = Literal["queued", "running", "waiting", "failed", "cancelled", "done"]
_COLUMNS = "id, run, task, state, attempts, message, done, total, awaited"


class Task(Record):
    stage: Stage
    parent: int | None
    """The revision that it builds on."""
    head: int | None
    """The run's head when it was asked for. Once the run has moved on, the job no longer matters."""
    hint: str = ""
    first_sample: int = 0
    more: int | None = None
    """How many patches to add to those that are there."""
    test: Repro | None = None
    """A reproduction test that a person wrote, to be tried; or for the files, the one to rank them by."""
    chosen: int | None = None
    """The candidate that a person chose, to be put through the whole suite."""
    about_tests: Literal["anew", "go on", "suggest"] = "anew"
    fresh_since: float = 0
    """Test reports from before this time are not reused."""


class Awaited(Record):
    """The answer that a waiting job needs a person to paste."""

    request: Request
    sample: int


@dataclass(frozen=True)
class Job:
    id: int
    run: str
    order: str
    """What it is to do, as JSON."""
    state: JobState
    attempts: int
    message: str
    done: int
    total: int
    awaited: Awaited | None

    @cached_property
    def task(self) -> Task:
        """Of a repair run's job."""
        return Task.model_validate_json(self.order)

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")


def _job(row: sqlite3.Row) -> Job:
    awaited = Awaited.model_validate_json(row["awaited"]) if row["awaited"] else None
    plain = {name: row[name] for name in _COLUMNS.split(", ") if name not in ("task", "awaited")}
    return Job(**plain, order=row["task"], awaited=awaited)


def latest(store: Store, run: str) -> Job | None:
    row = store.row(f"SELECT {_COLUMNS} FROM jobs WHERE run = ? ORDER BY id DESC LIMIT 1", run)
    return _job(row) if row else None


def so_far(store: Store, job: Job) -> Proposal | None:
    data = store.rows("SELECT so_far FROM jobs WHERE id = ?", job.id)[0]["so_far"]
    return job.task.stage.proposal_type.model_validate_json(data) if data else None


def log_of(store: Store, job: Job) -> str:
    return str(store.rows("SELECT log FROM jobs WHERE id = ?", job.id)[0]["log"])


def enqueue(store: Store, run: str, task: Record) -> None:
    """A run has one job at a time, so this cancels any other."""
    with store.transaction():
        cancel(store, run)
        store.insert("jobs", run=run, task=task.model_dump_json(), state="queued")


def cancel(store: Store, run: str) -> None:
    store.rows("UPDATE jobs SET state = 'cancelled' WHERE run = ? AND state IN ('queued', 'running', 'waiting')", run)


def claim(store: Store, run: str | None = None, *, supervised: bool = False) -> Job | None:
    """Take the oldest queued job, of one run or of any, for this process."""
    queued = "SELECT min(id) FROM jobs WHERE state = 'queued' AND run = coalesce(?, run)"
    if store.rows(queued, run)[0][0] is None:
        return None  # Spares the idle worker a write lock.
    row = store.row(
        "UPDATE jobs SET state = 'running', holder = ?, lease = ?, supervised = ?, attempts = attempts + 1 "
        f"WHERE id = ({queued}) RETURNING {_COLUMNS}",
        *(os.getpid(), time.time() + LEASE_SECONDS, supervised, run),
    )
    return _job(row) if row else None


def renew(store: Store, job: Job) -> None:
    update(store, job, lease=time.time() + LEASE_SECONDS)


def update(store: Store, job: Job, **columns: object) -> bool:
    """False, and nothing changes, if the job was cancelled or has passed to another process."""
    changes = ", ".join(f"{name} = ?" for name in columns)
    sql = f"UPDATE jobs SET {changes} WHERE id = ? AND attempts = ? AND state = 'running' RETURNING id"
    return bool(store.rows(sql, *columns.values(), job.id, job.attempts))


def release_abandoned(store: Store) -> bool:
    """Queue the jobs of dead processes again. Tells whether there were any."""
    rows = store.rows(f"SELECT holder, lease, supervised, {_COLUMNS} FROM jobs WHERE state = 'running'")
    abandoned = [row for row in rows if row["lease"] < time.time() or not is_alive(row["holder"])]
    for row in abandoned:
        job = _job(row)
        if row["supervised"]:  # Only its batch may go on with it, within the total budget.
            update(store, job, state="cancelled")
        elif job.attempts < MAX_ATTEMPTS:
            update(store, job, state="queued")
        else:
            update(store, job, state="failed", message=f"The job's process died {MAX_ATTEMPTS} times.")
    return bool(abandoned)


class JobProgress(Progress):
    def __init__(self, store: Store, job: Job, echo: Progress) -> None:
        self._store, self._job, self._echo = store, job, echo

    def report(self, text: str, done: int = 0, total: int = 0, so_far: Proposal | None = None) -> None:
        self._echo.report(text, done, total)
        partial = {"so_far": so_far.model_dump_json()} if so_far else {}
        if not update(self._store, self._job, message=text, done=done, total=total, **partial):
            raise Cancelled("Cancelled.")

    def cancelled(self) -> bool:
        sql = "SELECT 1 FROM jobs WHERE id = ? AND attempts = ? AND state = 'running'"
        return not self._store.rows(sql, self._job.id, self._job.attempts)
