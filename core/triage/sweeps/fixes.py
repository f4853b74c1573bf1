"""Bisects each issue that does not reproduce, for the commit that fixed it. This needs the history, so it runs here."""

from core.errors import Cancelled
from core.issues.listed_issue import ListedIssue
from core.jobs.failures import failure_from
from core.jobs.leases import Lease
from core.progress import Progress
from core.records import Proposal
from core.store import inbox_table
from core.store.inbox_table import IssueRow
from core.triage.bisecting.bisect import bisect
from core.triage.bisecting.records import Bisection, BisectRequest
from core.triage.reproducing import OpenProject, open_project
from core.triage.sweeps import results
from core.triage.sweeps.job import SweepJob
from core.triage.sweeps.results import FixSearch
from sandbox import SandboxError


class _ProgressOfOneSearch(Progress):
    """This reports a bisection's steps as those of one issue among many."""

    def __init__(self, lease: Lease, label: str, done: int, total: int) -> None:
        self._lease = lease
        self._label = label
        self._done = done
        self._total = total

    def report(self, text: str, done: int = 0, total: int = 0, so_far: Proposal | None = None) -> None:
        start = f"[{self._done + 1}/{self._total}] Finding the fix of {self._label}"
        self._lease.report(f"{start}: {text}", self._done, self._total)

    def cancelled(self) -> bool:
        return self._lease.cancelled()


def entries_awaiting_search(job: SweepJob, all_results: dict[int, results.SweepResult]) -> list[int]:
    found = {entry_id: all_results[entry_id] for entry_id in job.entries if entry_id in all_results}
    return [key for key, result in found.items() if result.awaits_fix_search and result.tree == job.origin.tree]


def find_fixes(lease: Lease, job: SweepJob) -> None:
    rows = inbox_table.issues_by_ids(lease.home, entries_awaiting_search(job, results.all_results(lease.home)))
    if not rows:
        return
    checks = job.settings.checks.but(parallel=1)
    with open_project(lease.home, job.origin, checks, lease, plan=job.plan) as project:
        for done, row in enumerate(rows):
            issue = ListedIssue.model_validate_json(row.issue_json)
            progress = _ProgressOfOneSearch(lease, issue.label or issue.title[:30], done, len(rows))
            _find_fix(job, project, row, issue, progress)


def _find_fix(job: SweepJob, project: OpenProject, row: IssueRow, issue: ListedIssue, progress: Progress) -> None:
    home = project.snapshot.home
    outcome = results.stored_outcome(home, row.id)
    if outcome is None:  # The issue has been changed or deleted meanwhile.
        return
    request = BisectRequest(
        origin=job.origin,
        checks=job.settings.checks,
        example=outcome.example,
        issue=issue.text,
        reported_on=issue.created,
        plan=job.plan,
    )

    def keep_steps(bisection: Bisection) -> None:
        results.keep_fix_search(home, row, bisection, None)

    try:
        earlier = results.stored_bisection(home, row.id)
        found = bisect(home, request, progress, project=project, on_change=keep_steps, earlier=earlier)
    except (Cancelled, SandboxError):
        raise
    except Exception as error:  # noqa: BLE001 - one issue's error must not stop the others
        summary = f"The fix could not be looked for. {failure_from(home, error).message}"
        results.keep_fix_search(home, row, None, FixSearch(summary=summary))
    else:
        results.keep_fix_search(home, row, found, _fix_search(found))


def _fix_search(found: Bisection) -> FixSearch:
    if found.kind == "introduced":
        return FixSearch(summary="The example showed the bug when it ran again, so its result varies from run to run.")
    search = FixSearch(summary=found.summary, notes=found.notes)
    if found.commit is None:
        return search
    return search.but(commit=found.commit.id, subject=found.commit.subject, release=found.release)
