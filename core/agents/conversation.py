"""A conversation as the store holds it: a tree of steps, whose newest is the head."""

import time
from dataclasses import dataclass, replace
from functools import cache, cached_property
from typing import Any, Literal, NamedTuple, cast

from pydantic import TypeAdapter

from core.agents.engine import Awaits, awaits
from core.agents.rules import Rules, read_rules
from core.agents.steps import Ended, Step, Transcript
from core.environments.plan import Plan
from core.errors import InputError
from core.home import Home
from core.llm.offline import RecordedAnswer
from core.records import Record
from core.repo.capture import Origin, Repository
from core.repo.snapshot import Snapshot
from core.runs import jobs
from core.runs.jobs import Job
from core.runs.ledger import RunLedger
from core.runs.revisions import path_to
from core.runs.settings import Settings
from core.runs.store import Store, open_store

Standing = Literal["running", "waiting", "failed", "cancelled", "decision"] | Awaits | Ended


class Brief(Record):
    """What a conversation is started with."""

    repository: Repository
    goal: str
    recording: tuple[RecordedAnswer, ...] = ()
    example: str = ""
    name: str = ""
    """Of the project, where the repository's would not do."""
    imported: bool = False
    process: dict[str, Any] | None = None
    """The terms of the process that leads it, if one does."""
    origin: Origin | None = None
    """A snapshot that has been taken already."""
    plan: Plan | None = None
    laid: dict[str, bytes] = {}
    """Files that the agents find in their work copy, and cannot change."""
    handed_from: tuple[str, int | None] | None = None
    """A run, and the revision at which it stood."""


class Entry(NamedTuple):
    id: int
    parent: int | None
    time: float
    step: Step
    author: str = ""
    """The person who took this step, where people sign in."""


@dataclass(frozen=True)
class Conversation:
    store: Store
    id: str
    title: str
    project: str
    brief: Brief
    settings: Settings
    rules_text: str
    attended: bool
    entries: tuple[Entry, ...]
    """Of all branches, oldest first."""
    head: int | None
    job: Job | None
    """The unfinished one, if any."""
    person: str = ""
    """Who has opened it, and so signs the steps that are taken through this view."""

    @property
    def home(self) -> Home:
        return self.store.home

    @property
    def ledger(self) -> RunLedger:
        return RunLedger(self.store, self.id)

    @property
    def rules(self) -> Rules:
        return read_rules(self.rules_text)

    def reloaded(self) -> "Conversation":
        return open_conversation(self.home, self.id, self.person)

    def at(self, entry: int) -> "Conversation":
        if entry not in (each.id for each in self.entries):
            raise InputError("This conversation has no such step.")
        return replace(self, head=entry, job=None)

    @cached_property
    def path(self) -> list[Entry]:
        return path_to(self.head, self.entries)

    @cached_property
    def transcript(self) -> Transcript:
        return Transcript([entry.step for entry in self.path])

    @property
    def left_branches(self) -> list[Entry]:
        """The last step of each branch that a rewind has left."""
        parents = {entry.parent for entry in self.entries}
        return [entry for entry in self.entries if entry.id not in parents and entry.id != self.head]

    @property
    def standing(self) -> Standing:
        """`cancelled` is a pause, and `waiting` is for a pasted answer."""
        if self.job:
            return "running" if self.job.active else cast(Standing, self.job.state)
        ending = self.transcript.ending
        return ending.ended if ending else awaits(self.rules, self.transcript) or "cancelled"

    @property
    def start(self) -> Snapshot:
        opening = self.transcript.opening
        return replace(opening.origin.snapshot(self.home), tree=opening.state.tree)

    @property
    def plan(self) -> Plan:
        return self.brief.plan or self.settings.checks.plan_for(self.transcript.opening.origin.snapshot(self.home))

    @property
    def snapshot(self) -> Snapshot:
        return replace(self.start, tree=self.transcript.state.tree)

    @cached_property
    def patch(self) -> bytes | None:
        """All that the agents have changed, committed or not."""
        return self.start.diff(self.snapshot) or None if self.path else None


def open_conversation(home: Home, key: str, person: str = "") -> Conversation:
    store = open_store(home)
    row = store.row("SELECT * FROM runs JOIN conversations ON run = id WHERE id = ?", key)
    if row is None:
        raise InputError("There is no such conversation.")
    job = jobs.latest(store, key)  # First: if it finishes between the two reads, it is merely seen late.
    entries = tuple(
        Entry(each["id"], each["parent"], each["time"], _steps().validate_json(each["data"]), each["author"])
        for each in store.rows("SELECT * FROM steps WHERE run = ? ORDER BY id", key)
    )
    return Conversation(
        *(store, key, row["title"], row["project"]),
        brief=Brief.model_validate_json(row["setup"]),
        settings=Settings.model_validate_json(row["settings"]),
        rules_text=row["rules"],
        attended=bool(row["attended"]),
        entries=entries,
        head=entries[-1].id if entries else None,
        job=job if job and job.state != "done" else None,
        person=person,
    )


def is_conversation(store: Store, key: str) -> bool:
    return bool(store.rows("SELECT 1 FROM conversations WHERE run = ?", key))


def head_of(store: Store, key: str) -> int | None:
    return cast(int | None, store.rows("SELECT max(id) FROM steps WHERE run = ?", key)[0][0])


def append(store: Store, key: str, parent: int | None, step: Step, author: str = "") -> int:
    return store.insert("steps", run=key, parent=parent, time=time.time(), data=step.model_dump_json(), author=author)


@cache
def _steps() -> TypeAdapter[Step]:
    return TypeAdapter(Step)
