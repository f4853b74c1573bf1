"""A job, as the store has it at one moment.

Each job works on a subject, such as a run or a batch, and a subject has one unfinished job at most. A job is queued,
then runs in one process under a lease, and ends as done, failed, cancelled, or waiting for a pasted answer. To resume
the work is to queue a new job with the same payload.
"""

from dataclasses import dataclass
from typing import ClassVar, TypeVar, cast

from core.jobs.failures import FailureCode
from core.llm.model import Request
from core.records import Record
from core.store.job_table import JobRow, JobState


class Payload(Record):
    """A Payload says what a job is to do. Each kind of job has a subclass of its own."""

    kind: ClassVar[str]
    """The name under which jobs of this kind are stored."""
    subject_is_a_run: ClassVar[bool] = False
    """Whether the subject is the id of a run or a conversation, with which the job is then deleted."""
    restarts: ClassVar[bool] = True
    """Whether the worker takes the job over when its process has died. If not, it waits for a person to resume it."""

    @property
    def title(self) -> str:
        """Names the work in `patchbay runs`."""
        return self.kind


PayloadT = TypeVar("PayloadT", bound=Payload)


class AwaitedAnswer(Record):
    """A waiting job needs a person to paste the answer to this request."""

    request: Request
    sample: int


@dataclass(frozen=True)
class Job:
    id: int
    kind: str
    subject: str
    run: str | None
    """The subject, if that is a run or a conversation."""
    payload_json: str
    state: JobState
    created: float
    lease: str
    """The name of the lease under which the job last ran."""
    attempts: int
    message: str
    """What the job is doing, or why it failed. It is written for the user: code decides by `failure`."""
    failure: FailureCode | None
    done: int
    total: int
    """The job has finished `done` of `total` parts, where it counts them."""
    awaited: AwaitedAnswer | None

    @classmethod
    def from_row(cls, row: JobRow) -> "Job":
        return cls(
            id=row.id,
            kind=row.kind,
            subject=row.subject,
            run=row.run,
            payload_json=row.payload,
            state=row.state,
            created=row.created,
            lease=row.lease,
            attempts=row.attempts,
            message=row.message,
            failure=cast(FailureCode | None, row.failure),
            done=row.done,
            total=row.total,
            awaited=AwaitedAnswer.model_validate_json(row.awaited) if row.awaited else None,
        )

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running")

    def payload(self, payload_type: type[PayloadT]) -> PayloadT:
        return payload_type.model_validate_json(self.payload_json)
