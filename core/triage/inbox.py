"""The inbox holds imported issues, each with its likely files and duplicates, until it is started or dismissed."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from core.errors import InputError
from core.forges import parse_link, parse_tracker
from core.home import Home
from core.issues.issue import number_label
from core.issues.listed_issue import ListedIssue
from core.jobs import queue
from core.jobs.leases import take_lease
from core.jobs.running import attempt, raise_unless_done
from core.progress import UNWATCHED, Progress
from core.repo.capture import Repository
from core.repo.remotes import hosted_remotes
from core.runs.actions import start_run
from core.runs.settings import Settings, Setup
from core.runs.stages import Stage
from core.store import inbox_table
from core.store.database import transaction
from core.store.inbox_table import InboxState
from core.triage.duplicates import Duplicates
from core.triage.importing import ImportSummary, store_issues
from core.triage.ranking import InboxJob, load_and_rank
from core.triage.subjects import latest_job_of, subject_for
from core.triage.sweeps.job import SweepSettings, plan_of_person
from core.triage.sweeps.results import ResultGroup, SweepResult, all_results

MAX_STARTED_AT_ONCE = 200


@dataclass(frozen=True)
class InboxEntry:
    id: int
    repository: Repository
    project: str
    number: str
    title: str
    state: InboxState
    run: str | None
    files: list[tuple[str, str]] | None
    """The likely files, each with the reason for it. This is None until the issue has been ranked."""
    duplicates: list[int]
    """The ids of the entries that are likely to report the same bug, the likeliest first."""
    at_same_place: list[int]
    """Those of the duplicates whose examples fail with the same class of error in the same function."""
    problem: str
    """Why the issue could not be ranked."""
    result: SweepResult | None

    @property
    def label(self) -> str:
        return number_label(self.number) or self.title[:30]

    @property
    def group(self) -> ResultGroup:
        return self.result.group if self.result else "not_run"


def import_issues(
    home: Home,
    repository: Repository,
    issues: Sequence[ListedIssue],
    urls: Sequence[str] = (),
    then_sweep: SweepSettings | None = None,
) -> list[int]:
    """Adds the issues, and returns their ids. It queues the job that loads those at the URLs and ranks them all.

    Each URL names a project on a forge, or one issue there. An issue that the inbox has already keeps its state.
    """
    for url in urls:
        if parse_link(url) is None:
            parse_tracker(url)  # This refuses a URL that names neither.
    with transaction(home):
        ids, summary = store_issues(home, repository, issues)
        earlier = latest_job_of(home, InboxJob, repository)
        still_loading = earlier.payload(InboxJob).urls if earlier and earlier.active else ()
        all_urls = list(dict.fromkeys([*still_loading, *urls]))
        job = InboxJob(repository=repository, entries=ids, summary=summary, urls=all_urls, then_sweep=then_sweep)
        queue.enqueue(home, inbox_subject(home, repository), job)
        return ids


def import_and_rank(
    home: Home,
    repository: Repository,
    issues: Sequence[ListedIssue],
    urls: Sequence[str] = (),
    then_sweep: SweepSettings | None = None,
    watcher: Progress = UNWATCHED,
) -> str:
    """Works like `import_issues`, but runs the job in this process. Returns the job's subject."""
    with transaction(home):  # The worker never sees the job queued.
        import_issues(home, repository, issues, urls, then_sweep)
        subject = inbox_subject(home, repository)
        lease = take_lease(home, subject, watcher)
    attempt(lease, load_and_rank)
    raise_unless_done(home, subject)
    return subject


def own_tracker_url(home: Home, repository: Repository) -> str:
    """Returns the URL of the project that the repository was cloned or forked from, or an empty string."""
    project = next(iter(hosted_remotes(home, repository)), None)
    return f"{project.site}/{project.path}" if project else ""


def inbox_subject(home: Home, repository: Repository) -> str:
    return subject_for(home, InboxJob, repository)


def last_import(home: Home, repository: Repository) -> ImportSummary | None:
    """Returns what the repository's last import has changed, or None while it still has issues to load."""
    job = latest_job_of(home, InboxJob, repository)
    payload = job.payload(InboxJob) if job else None
    return payload.summary if payload and not payload.urls else None


def entries(home: Home) -> list[InboxEntry]:
    rows = inbox_table.all_entries(home)
    results = all_results(home)
    duplicates = Duplicates(rows, results)
    repositories = {data: Repository.model_validate_json(data) for data in {row.repository_json for row in rows}}
    return [
        InboxEntry(
            id=row.id,
            repository=repositories[row.repository_json],
            project=row.project,
            number=row.number,
            title=row.title,
            state=row.state,
            run=row.run,
            files=json.loads(row.files_json) if row.files_json else None,
            duplicates=duplicates.of(row.id, json.loads(row.duplicates_json)),
            at_same_place=duplicates.at_same_place(row.id),
            problem=row.problem,
            result=results.get(row.id),
        )
        for row in rows
    ]


def issue_of(home: Home, entry_id: int) -> ListedIssue:
    data = inbox_table.issue_json(home, entry_id)
    if data is None:
        raise InputError("This issue has been deleted from the inbox.")
    return ListedIssue.model_validate_json(data)


def start(home: Home, ids: Collection[int], settings: Settings) -> list[str]:
    """Starts a run for each entry that has none, and returns the runs' ids.

    The runs approve their first stage themselves, since the person has read the issues in the inbox. They
    propose the plan that a person wrote for the repository's sweep, if there is one.
    """
    if len(ids) > MAX_STARTED_AT_ONCE:
        raise InputError(f"Start at most {MAX_STARTED_AT_ONCE} issues at once.")
    if Stage.ISSUE not in settings.auto:
        settings = settings.but(auto=[Stage.ISSUE, *settings.auto])
    run_ids = []
    with transaction(home):
        for row in inbox_table.issues_without_a_run(home, ids):
            repository = Repository.model_validate_json(row.repository_json)
            issue = ListedIssue.model_validate_json(row.issue_json)
            setup = Setup(repository=repository, issue=issue.text, issue_url=issue.url, issue_number=issue.number)
            run = start_run(home, setup.but(plan=plan_of_person(home, repository)), settings)
            inbox_table.set_started(home, row.id, run.id)
            run_ids.append(run.id)
    return run_ids


def mark(home: Home, ids: Collection[int], state: Literal["open", "dismissed"]) -> None:
    inbox_table.set_state(home, ids, state)


def delete(home: Home, ids: Collection[int]) -> None:
    """Removes the entries with their results. Their runs stay, and another import brings them back as new."""
    inbox_table.delete(home, ids)
