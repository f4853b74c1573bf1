"""A bisection runs as a job, which stores each step. So it can be watched, cancelled and resumed."""

import secrets

from core.errors import Cancelled
from core.home import Home
from core.issues.issue import Issue
from core.jobs.job import Payload
from core.jobs.kind import JobKind
from core.jobs.leases import Lease
from core.jobs.running import run_here
from core.progress import UNWATCHED, Progress
from core.store import bisection_table, job_table
from core.store.database import transaction
from core.triage.bisecting.bisect import bisect
from core.triage.bisecting.evidence import bug_commit_from
from core.triage.bisecting.records import Bisection, BisectRequest


class BisectJob(Payload):
    kind = "bisect"

    request: BisectRequest

    @property
    def title(self) -> str:
        request = self.request
        about = request.repro.name if request.repro else Issue(text=request.issue).title
        return f"Bisecting {request.origin.repository.name}: {about}"


def stored_bisection(home: Home, subject: str) -> Bisection:
    """Returns the steps so far, which may be none."""
    data = bisection_table.bisection_json(home, subject)
    return Bisection.model_validate_json(data) if data else Bisection()


def carry_out_bisection(lease: Lease) -> Bisection:
    home = lease.home
    subject = lease.job.subject
    request = lease.job.payload(BisectJob).request

    def store(bisection: Bisection) -> None:
        bug_commit = bug_commit_from(home, request.origin, bisection)
        with transaction(home):
            if not job_table.is_running(home, lease.job.lease):  # Another bisection may have this subject by now.
                raise Cancelled("Cancelled.")
            bisection_table.save(home, subject, bisection, bug_commit)

    bisection = stored_bisection(home, subject)
    if not bisection.finished:
        bisection = bisect(home, request, lease, earlier=bisection, on_change=store)
        store(bisection)
    return bisection


def bisect_here(home: Home, request: BisectRequest, watcher: Progress = UNWATCHED) -> tuple[str, Bisection]:
    """Runs a new bisection as a job in this process. Returns the job's subject, and the result."""
    subject = f"bisect-{secrets.token_hex(4)}"
    return subject, run_here(home, subject, BisectJob(request=request), carry_out_bisection, watcher)


BISECT_JOBS = JobKind(BisectJob, carry_out_bisection)
