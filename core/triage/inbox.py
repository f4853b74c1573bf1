"""The inbox holds imported issues, each with its likely files and duplicates, until it is started or dismissed."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from core.errors import InputError
from core.home import Home
from core.issues.lists import ListedIssue
from core.jobs import queue
from core.jobs.leases import take_lease
from core.jobs.running import attempt, raise_unless_done
from core.progress import UNWATCHED, Progress
from core.repo.capture import Repository
from core.runs.actions import start_run
from core.runs.settings import Settings, Setup
from core.runs.stages import Stage
from core.store import inbox_table
from core.store.database import transaction
from core.store.inbox_table import InboxState
from core.triage.ranking import InboxJob, inbox_subject, rank_issues

MAX_STARTED_AT_ONCE = 200


@dataclass(frozen=True)
class InboxEntry:
    id: int
    project: str
    number: str
    title: str
    state: InboxState
    run: str | None
    files: list[tuple[str, str]] | None
    """The likely files, each with the reason for it. This is None until the issue has been ranked."""
    duplicates: list[int]
    """The ids of the entries that are likely to report the same bug."""
    problem: str
    """Why the issue could not be ranked."""

    @property
    def label(self) -> str:
        if self.number.isdigit():
            return f"#{self.number}"
        return self.number or self.title[:30]


def import_issues(home: Home, repository: Repository, issues: Sequence[ListedIssue]) -> list[int]:
    """Adds the issues, queues the job that ranks them, and returns their ids.

    An issue that is there already keeps its state, and gets the new text.
    """
    with transaction(home):
        ids = [
            inbox_table.add_or_update(
                home,
                repository_json=repository.model_dump_json(),
                project=repository.name,
                key=issue.key,
                number=issue.number,
                title=issue.title,
                issue_json=issue.model_dump_json(),
            )
            for issue in issues
        ]
        queue.enqueue(home, inbox_subject(home, repository), InboxJob(repository=repository, entries=ids))
        return ids


def import_and_rank(
    home: Home, repository: Repository, issues: Sequence[ListedIssue], watcher: Progress = UNWATCHED
) -> str:
    """Works like `import_issues`, but runs the job in this process. Returns the job's subject."""
    with transaction(home):  # The worker never sees the job queued.
        import_issues(home, repository, issues)
        subject = inbox_subject(home, repository)
        lease = take_lease(home, subject, watcher)
    attempt(lease, rank_issues)
    raise_unless_done(home, subject)
    return subject


def entries(home: Home) -> list[InboxEntry]:
    return [
        InboxEntry(
            id=row.id,
            project=row.project,
            number=row.number,
            title=row.title,
            state=row.state,
            run=row.run,
            files=json.loads(row.files_json) if row.files_json else None,
            duplicates=json.loads(row.duplicates_json),
            problem=row.problem,
        )
        for row in inbox_table.all_entries(home)
    ]


def issue_of(home: Home, entry_id: int) -> ListedIssue:
    return ListedIssue.model_validate_json(inbox_table.issue_json(home, entry_id))


def start(home: Home, ids: Collection[int], settings: Settings) -> list[str]:
    """Starts a run for each entry that has none, and returns the runs' ids.

    The runs approve their first stage themselves, since the person has read the issues in the inbox.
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
            run = start_run(home, setup, settings)
            inbox_table.set_started(home, row.id, run.id)
            run_ids.append(run.id)
    return run_ids


def mark(home: Home, ids: Collection[int], state: Literal["open", "dismissed"]) -> None:
    inbox_table.set_state(home, ids, state)
