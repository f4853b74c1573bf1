"""Starting, cancelling and looking at jobs, from any process."""

from typing import TypeVar

from core.errors import InputError
from core.home import Home
from core.jobs.job import Job, Payload, PayloadT
from core.jobs.leases import is_held, take_lease
from core.records import Record
from core.store import job_table
from core.store.database import transaction

ResultT = TypeVar("ResultT", bound=Record)


def enqueue(home: Home, subject: str, payload: Payload) -> None:
    """Queues a job for the worker. A subject has one job at a time, so this cancels its unfinished one."""
    with transaction(home):
        cancel(home, subject)
        job_table.add(
            home,
            kind=payload.kind,
            subject=subject,
            run=subject if payload.subject_is_a_run else None,
            payload=payload,
            restarts=payload.restarts,
        )


def add_finished_job(home: Home, subject: str, payload: Payload, message: str) -> None:
    """Records a job that was done elsewhere, for an import."""
    with transaction(home):
        enqueue(home, subject, payload)
        if lease := take_lease(home, subject):
            lease.finish(message)
            lease.release()


def cancel(home: Home, subject: str) -> bool:
    """Cancels the subject's unfinished job, and tells whether it had one. Its process stops at its next check."""
    return job_table.cancel(home, subject)


def latest_job(home: Home, subject: str) -> Job | None:
    row = job_table.latest(home, subject)
    return Job.from_row(row) if row else None


def latest_payload(home: Home, subject: str, payload_type: type[PayloadT]) -> PayloadT:
    job = latest_job(home, subject)
    if job is None:
        raise InputError(f"There is no run “{subject}”.")
    return job.payload(payload_type)


def latest_jobs(home: Home, payload_type: type[Payload]) -> list[Job]:
    """Returns the latest job of each subject that has jobs of this kind."""
    return [Job.from_row(row) for row in job_table.latest_of_each_subject(home, payload_type.kind)]


def active_jobs(home: Home) -> list[Job]:
    rows = job_table.in_state(home, "queued") + job_table.in_state(home, "running")
    return [Job.from_row(row) for row in rows]


def is_being_worked_on(home: Home, subject: str) -> bool:
    """Tells whether a living process holds the subject's latest job, which it may do for a moment after a cancel."""
    job = latest_job(home, subject)
    return job is not None and is_held(home, job.lease)


def refuse_if_running(home: Home, subject: str) -> None:
    if is_being_worked_on(home, subject):
        raise InputError(f"{subject} is running already. Wait for it, or stop it: patchbay cancel {subject}")


def build_log(home: Home, job: Job) -> str:
    """Returns the output of the environment's build, if that is why the job failed."""
    return job_table.log(home, job.id)


def partial_result(home: Home, job: Job, result_type: type[ResultT]) -> ResultT | None:
    """Returns what an unfinished job has reported of its result."""
    data = job_table.partial_result_json(home, job.id)
    return result_type.model_validate_json(data) if data else None
