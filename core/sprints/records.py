"""The typed records that a project's meetings, its tests and its owner put into the pool."""

from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from core.agents.steps import Minute, State
from core.records import Record

Topic = Literal[
    "backlog", "planning", "development", "basics", "fit", "criteria", "testing", "fixing", "review", "delivery"
]
Status = Literal["open", "done", "failed"]


class Terms(Record):
    max_sprints: int = Field(3, ge=1, le=20)
    graph: bool = True
    """Without it, every prompt holds all the source, and tests run in the order of their paths."""


class Task(Record):
    number: int
    title: str
    criteria: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join([f"{self.number}. {self.title}", *(f"   - {criterion}" for criterion in self.criteria)])


class Meeting(Record):
    """Opens a conversation of two. Its outcome closes it."""

    kind: Literal["meeting"] = "meeting"
    topic: Topic
    sprint: int
    briefing: str
    """Its part of the pool."""
    files: tuple[str, ...] = ()
    """Those that the briefing shows."""
    faults: tuple[str, ...] = ()
    """What the static checks have found."""


class Backlog(Record):
    kind: Literal["backlog"] = "backlog"
    tasks: tuple[Task, ...]


class SprintPlan(Record):
    kind: Literal["plan"] = "plan"
    goal: str
    tasks: tuple[int, ...]


class Work(Record):
    """The outcome of a meeting over the code, which is in the work copy."""

    kind: Literal["work"] = "work"
    topic: Topic
    changed: tuple[str, ...]
    unsettled: str = ""
    """The instructor's last objection, if the two did not agree."""


class TestPlan(Record):
    kind: Literal["test plan"] = "test plan"
    tests: dict[int, tuple[str, ...]]
    """For each task, its tests: as `file`, or as `file::name`."""
    start: str
    """A command which shows that the program starts."""
    unsettled: str = ""


class Failure(Record):
    test: str
    file: str
    detail: str


class FileResult(Record):
    path: str
    passed: int
    failed: int


class Mark(Record):
    """How a task stands by its tests. It holds only while the task reads the same."""

    task: Task
    status: Status
    reason: str


class TestReport(Record):
    kind: Literal["test report"] = "test report"
    files: tuple[FileResult, ...]
    """In the order in which they ran."""
    failures: tuple[Failure, ...]
    suspicion: dict[str, float] = {}
    """Of the files that the failing tests run and few others do, where the code is too large to be shown whole."""
    failed_before: tuple[str, ...] = ()
    """Tests that failed before the project began, and do not count."""
    problem: str = ""
    output: str = ""
    start: str
    starts: bool
    start_output: str
    marks: tuple[Mark, ...]

    @property
    def clean(self) -> bool:
        return self.starts and not self.failures and not self.problem


class Review(Record):
    kind: Literal["review"] = "review"
    summary: str
    deliver: bool


class Committed(Record):
    kind: Literal["committed"] = "committed"


class Delivery(Record):
    kind: Literal["delivery"] = "delivery"
    instructions: str


class Accepted(Record):
    kind: Literal["accepted"] = "accepted"
    by_person: bool = True


class SentBack(Record):
    kind: Literal["sent back"] = "sent back"
    remark: str


class Revised(Record):
    """The owner's version of a record. It replaces that one, and moves nothing on."""

    kind: Literal["revised"] = "revised"
    record: Backlog | SprintPlan | Review = Field(discriminator="kind")


class Ticks(Record):
    """The requirements that the owner has found met, by their places."""

    kind: Literal["ticks"] = "ticks"
    met: tuple[int, ...]


Decidable = Backlog | SprintPlan | Review | Delivery
Entry = Meeting | Decidable | Work | TestPlan | TestReport | Committed | Accepted | SentBack | Revised | Ticks


def as_minute(entry: Entry, state: State | None = None) -> Minute:
    return Minute(entry=entry.model_dump(mode="json"), state=state)


def read_minute(minute: Minute) -> Entry:
    return _entries().validate_python(minute.entry)


@cache
def _entries() -> TypeAdapter[Entry]:
    return TypeAdapter(Annotated[Entry, Field(discriminator="kind")])
