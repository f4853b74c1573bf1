"""The job that finds the likely files and the duplicates of one repository's issues in the inbox."""

from core.errors import Cancelled
from core.home import Home
from core.issues.lists import ListedIssue
from core.jobs import queue
from core.jobs.failures import failure_from
from core.jobs.job import Payload
from core.jobs.kind import JobKind
from core.jobs.leases import Lease
from core.localize.ranking import rank_files
from core.repo.capture import Repository, capture
from core.store import inbox_table
from core.store.database import transaction
from core.store.inbox_table import IssueRow
from core.wording import count

LIKELY_FILES = 3


class InboxJob(Payload):
    kind = "inbox"

    repository: Repository
    entries: tuple[int, ...]
    """The entries that were imported last, which `patchbay inbox` prints. The job ranks all that are not ranked."""

    @property
    def title(self) -> str:
        return f"The inbox of {self.repository.name}"


def inbox_subject(home: Home, repository: Repository) -> str:
    return f"inbox-{inbox_table.first_id_of_repository(home, repository.model_dump_json())}"


def is_ranking(home: Home) -> bool:
    return any(job.active for job in queue.latest_jobs(home, InboxJob))


def resume_ranking(home: Home) -> None:
    """Queues each ranking again that was cancelled or has failed."""
    for job in queue.latest_jobs(home, InboxJob):
        if job.state in ("cancelled", "failed"):
            queue.enqueue(home, job.subject, job.payload(InboxJob))


def rank_issues(lease: Lease) -> None:
    """Stores each result at once, so that an interruption loses nothing. A failure is noted on the unranked issues."""
    repository = lease.job.payload(InboxJob).repository
    repository_json = repository.model_dump_json()
    inbox_table.clear_problems(lease.home, repository_json)
    rows = inbox_table.issues_of_repository(lease.home, repository_json)
    try:
        _find_duplicates(lease.home, rows)
        _find_files(lease, repository, [row for row in rows if not row.is_ranked])
    except Cancelled:
        raise
    except Exception as error:  # noqa: BLE001 - an unexpected error is logged, and fails the job as a bug
        failure = failure_from(lease.home, error)
        with transaction(lease.home):
            inbox_table.set_problem_of_unranked(lease.home, repository_json, failure.message)
            lease.fail(failure)


def _find_duplicates(home: Home, rows: list[IssueRow]) -> None:
    from core.localize.duplicates import likely_duplicates  # It imports numpy, which takes long.

    issues = [ListedIssue.model_validate_json(row.issue_json) for row in rows]
    duplicates = likely_duplicates(issues)
    with transaction(home):
        for row, positions in zip(rows, duplicates, strict=True):
            inbox_table.set_duplicates(home, row.id, [rows[position].id for position in positions])


def _find_files(lease: Lease, repository: Repository, rows: list[IssueRow]) -> None:
    origin = capture(lease.home, repository, lease)
    lease.report(f"Ranking the files for {count(len(rows), 'issue')}")
    for row in rows:
        lease.check()
        issue = ListedIssue.model_validate_json(row.issue_json)
        likely = rank_files(lease.home, origin, issue, explained=LIKELY_FILES)[:LIKELY_FILES]
        inbox_table.set_files(lease.home, row, [(file.path, file.why) for file in likely])


INBOX_JOBS = JobKind(InboxJob, rank_issues)
