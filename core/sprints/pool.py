"""The shared pool: what a project's records add up to. It is read from the steps, so a rewind needs no bookkeeping."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import TypeVar

from core.agents.steps import Ending, Minute, Opening, Remark, Step, Transcript
from core.home import Home
from core.repo.snapshot import Snapshot
from core.sprints.records import (
    Backlog,
    Committed,
    Decidable,
    Entry,
    Mark,
    Meeting,
    Revised,
    SentBack,
    SprintPlan,
    Task,
    Terms,
    TestPlan,
    TestReport,
    Ticks,
    read_minute,
)

E = TypeVar("E")


@dataclass(frozen=True)
class Pool:
    home: Home
    terms: Terms
    transcript: Transcript

    @cached_property
    def places(self) -> dict[int, Entry]:
        """Each entry, by its place among the steps."""
        steps = enumerate(self.transcript.steps)
        return {place: read_minute(step) for place, step in steps if isinstance(step, Minute)}

    @cached_property
    def course(self) -> list[Entry]:
        """The entries that have moved the project on."""
        return [entry for entry in self.places.values() if not isinstance(entry, Revised | Ticks)]

    @property
    def pending(self) -> Decidable | None:
        """What lies before the owner, as they may have revised it."""
        last = self.course[-1] if self.course else None
        return self.latest(type(last)) if isinstance(last, Decidable) else None

    def all(self, kind: type[E]) -> list[E]:
        return _of_kind(kind, self.places.values())

    def latest(self, kind: type[E]) -> E | None:
        return next(reversed(self.all(kind)), None)

    def of_this_sprint(self, kind: type[E]) -> list[E]:
        began = max((place for place, entry in self.places.items() if isinstance(entry, Committed)), default=0)
        return _of_kind(kind, (entry for place, entry in self.places.items() if place > began))

    @property
    def sprint(self) -> int:
        """The one that is under way, or would be next."""
        return len(self.transcript.state.commits) + 1

    def until_end_of(self, sprint: int) -> "Pool":
        """As it was just before that sprint's commit."""
        ends = [place for place, entry in self.places.items() if isinstance(entry, Committed)]
        steps = self.transcript.steps
        return replace(self, transcript=Transcript(steps[: ends[sprint - 1]])) if sprint <= len(ends) else self

    @property
    def requirements(self) -> str:
        return self.transcript.opening.goal

    @property
    def remarks(self) -> list[str]:
        """All that the owner has said, in a meeting or on sending something back."""
        said = (
            step.text if isinstance(step, Remark) else entry.remark if isinstance(entry, SentBack) else ""
            for place, step in enumerate(self.transcript.steps)
            for entry in [self.places.get(place)]
        )
        return [text for text in said if text]

    @property
    def tasks(self) -> tuple[Task, ...]:
        return backlog.tasks if (backlog := self.latest(Backlog)) else ()

    @property
    def planned(self) -> list[Task]:
        plans = self.of_this_sprint(SprintPlan)
        return [task for task in self.tasks if plans and task.number in plans[-1].tasks]

    @cached_property
    def marks(self) -> list[Mark]:
        """For each task, what the last run of the tests made of it. Nothing else marks a task."""
        tested = {mark.task: mark for mark in report.marks} if (report := self.latest(TestReport)) else {}
        return [tested.get(task) or Mark(task=task, status="open", reason="") for task in self.tasks]

    @property
    def unfinished(self) -> list[Task]:
        return [mark.task for mark in self.marks if mark.status != "done"]

    @property
    def must_deliver(self) -> bool:
        """At a sprint's review."""
        return not self.unfinished or self.sprint >= self.terms.max_sprints

    @property
    def tests_of(self) -> dict[Task, tuple[str, ...]]:
        """The tests that were last named for each task, as it read then."""
        named, tasks = dict[Task, tuple[str, ...]](), dict[int, Task]()
        for entry in map(_as_revised, self.places.values()):
            if isinstance(entry, Backlog):
                tasks = {task.number: task for task in entry.tasks}
            elif isinstance(entry, TestPlan):
                named |= {tasks[number]: tests for number, tests in entry.tests.items()}
        return {task: named[task] for task in self.tasks if task in named}

    @property
    def start(self) -> Snapshot:
        return self.transcript.opening.origin.snapshot(self.home)

    @property
    def sprint_start(self) -> Snapshot:
        commits = self.transcript.state.commits
        return replace(self.start, tree=commits[-1].tree) if commits else self.start

    @property
    def snapshot(self) -> Snapshot:
        return replace(self.start, tree=self.transcript.state.tree)

    @property
    def base(self) -> Snapshot:
        """What this sprint's work is set against. A sprint that has changed nothing answers for all the work."""
        return self.start if self.sprint_start == self.snapshot else self.sprint_start

    @cached_property
    def changed(self) -> list[str]:
        return self.base.changed(self.snapshot)

    @property
    def changed_in_meeting(self) -> list[str]:
        return replace(self.start, tree=self.dialogue.opening.state.tree).changed(self.snapshot)

    @cached_property
    def dialogue(self) -> Transcript:
        """Of the last meeting, as a conversation of its own."""
        place, meeting = [(place, entry) for place, entry in self.places.items() if isinstance(entry, Meeting)][-1]
        steps: Sequence[Step] = self.transcript.steps
        opening = Opening(
            goal=meeting.briefing, origin=self.transcript.opening.origin, state=Transcript(steps[:place]).state
        )
        # A rewind leaves a meeting as it was. Only after an ending does it count as the owner's word to go on.
        said = (
            step
            for before, step in pairwise(steps[place:])
            if isinstance(before, Ending) or not (isinstance(step, Remark) and step.rewinds)
        )
        return Transcript([opening, *said])


def _as_revised(entry: Entry) -> Entry:
    return entry.record if isinstance(entry, Revised) else entry


def _of_kind(kind: type[E], entries: Iterable[Entry]) -> list[E]:
    return [entry for entry in map(_as_revised, entries) if isinstance(entry, kind)]
