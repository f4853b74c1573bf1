"""A project's meetings, its tests and its owner leave these records. Each is stored as one step of the conversation."""

from functools import cache
from typing import Annotated, Literal

from pydantic import Field, TypeAdapter

from core.agents.steps import ProcessStep, WorkCopyState
from core.records import Record

Topic = Literal[
    "backlog", "planning", "development", "basics", "fit", "criteria", "testing", "fixing", "review", "delivery"
]
"""Each topic has an agenda in agendas.yaml. "basics", "fit" and "criteria" are the three code reviews."""
TaskStatus = Literal["open", "done", "failed"]


class Terms(Record):
    """Terms hold the options of a project."""

    max_sprints: int = Field(3, ge=1, le=20)
    graph: bool = True
    """Without the dependency graph, every prompt holds all the source, and tests run in the order of their paths."""


class BacklogTask(Record):
    """A BacklogTask is one piece of behaviour, with the acceptance criteria that its tests check."""

    number: int
    title: str
    criteria: tuple[str, ...]

    def __str__(self) -> str:
        return "\n".join([f"{self.number}. {self.title}", *(f"   - {criterion}" for criterion in self.criteria)])


class Meeting(Record):
    """A Meeting opens a conversation of two agents. The next record is its outcome, which closes it."""

    kind: Literal["meeting"] = "meeting"
    topic: Topic
    sprint: int
    briefing: str
    """This is what the two agents are told about the project."""
    files: tuple[str, ...] = ()
    """The briefing shows these files."""
    faults: tuple[str, ...] = ()
    """The static checks found these faults before the first code review."""


class Backlog(Record):
    """A Backlog lists all the tasks of the project, and replaces any earlier one."""

    kind: Literal["backlog"] = "backlog"
    tasks: tuple[BacklogTask, ...]


class SprintPlan(Record):
    """A SprintPlan holds a sprint's goal and the numbers of its tasks."""

    kind: Literal["plan"] = "plan"
    goal: str
    tasks: tuple[int, ...]


class CodeChanges(Record):
    """CodeChanges are the outcome of development, a code review or a fix. The code itself is in the work copy."""

    kind: Literal["work"] = "work"
    topic: Topic
    changed: tuple[str, ...]
    unsettled: str = ""
    """This is the instructor's last objection, if the two did not agree."""


class TestPlan(Record):
    """A TestPlan says which tests decide each task, and how to start the program."""

    kind: Literal["test plan"] = "test plan"
    tests: dict[int, tuple[str, ...]]
    """This maps a task's number to its tests, each as `file` or as `file::name`."""
    start: str
    """This shell command shows that the program starts."""
    unsettled: str = ""
    """This is the instructor's last objection, if the two did not agree."""


class FailedTest(Record):
    """This is one failing test, with its traceback as `detail`. `file` is empty if the test's file is not known."""

    test: str
    file: str
    detail: str


class FileResult(Record):
    """A FileResult counts the tests of one file that passed and that failed."""

    path: str
    passed: int
    failed: int


class TaskVerdict(Record):
    """A TaskVerdict is the status that the tests give a task. It holds only while the task's wording stays the same."""

    task: BacklogTask
    status: TaskStatus
    reason: str


class TestReport(Record):
    """A TestReport holds one run of the tests and of the start command, and the resulting verdict on each task."""

    kind: Literal["test report"] = "test report"
    files: tuple[FileResult, ...]
    """The files are in the order in which they ran."""
    failures: tuple[FailedTest, ...]
    suspicion: dict[str, float] = {}
    """A source file scores high if the failing tests run it and few others do. Small programs get no scores."""
    failed_before: tuple[str, ...] = ()
    """These tests failed before the project began, and do not count."""
    problem: str = ""
    """This says why the test run as a whole went wrong. `output` then holds the end of what it printed."""
    output: str = ""
    start: str
    starts: bool
    start_output: str
    marks: tuple[TaskVerdict, ...]

    @property
    def clean(self) -> bool:
        """Returns whether there is nothing to fix."""
        return self.starts and not self.failures and not self.problem


class SprintReview(Record):
    """A review sums up a sprint, and says whether to deliver or to have another sprint."""

    kind: Literal["review"] = "review"
    summary: str
    deliver: bool


class Committed(Record):
    """This record ends a sprint. The commit itself is in the state of its step."""

    kind: Literal["committed"] = "committed"


class Delivery(Record):
    """A Delivery hands the program to the owner, with its manual."""

    kind: Literal["delivery"] = "delivery"
    instructions: str


class Accepted(Record):
    """This record approves the backlog, plan or review before it. An unattended project approves them itself."""

    kind: Literal["accepted"] = "accepted"
    by_person: bool = True


class SentBack(Record):
    """With this record, the owner rejects the backlog, plan, review or delivery before it."""

    kind: Literal["sent back"] = "sent back"
    remark: str


class Revised(Record):
    """This holds the owner's version of a record. It replaces that record, and does not move the project on."""

    kind: Literal["revised"] = "revised"
    record: Backlog | SprintPlan | SprintReview = Field(discriminator="kind")


class Ticks(Record):
    """Ticks hold the indexes of the requirements that the owner has found met."""

    kind: Literal["ticks"] = "ticks"
    met: tuple[int, ...]


Decidable = Backlog | SprintPlan | SprintReview | Delivery
"""After one of these records, the project waits for its owner."""
ProjectRecord = (
    Meeting | Decidable | CodeChanges | TestPlan | TestReport | Committed | Accepted | SentBack | Revised | Ticks
)


def as_process_step(record: ProjectRecord, state: WorkCopyState | None = None) -> ProcessStep:
    """Wraps a record as a step of the conversation. `state` is the new work copy, if the record changes it."""
    return ProcessStep(entry=record.model_dump(mode="json"), state=state)


def read_process_step(step: ProcessStep) -> ProjectRecord:
    """Returns the record that a step holds."""
    return _record_adapter().validate_python(step.entry)


@cache
def _record_adapter() -> TypeAdapter[ProjectRecord]:
    return TypeAdapter(Annotated[ProjectRecord, Field(discriminator="kind")])
