"""The inbox: imported issues, each with its likely files and duplicates, until it is started or dismissed."""

import json
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Literal

from core.errors import InputError, PatchbayError
from core.home import Home
from core.issue_lists import ListedIssue
from core.localize.ranking import rank_files
from core.progress import UNWATCHED, Progress
from core.repo.capture import Repository, capture
from core.runs.actions import start_run
from core.runs.settings import Settings, Setup
from core.runs.stages import Stage
from core.runs.store import open_store
from core.wording import count

MAX_STARTED_AT_ONCE = 200
LIKELY_FILES = 3
_AMONG = "id IN (SELECT value FROM json_each(?))"
State = Literal["open", "started", "dismissed"]


@dataclass(frozen=True)
class Entry:
    id: int
    project: str
    number: str
    title: str
    state: State
    run: str | None
    files: list[tuple[str, str]] | None
    """The likely ones, each with its reason. None until they are ranked."""
    duplicates: list[int]
    problem: str

    @property
    def label(self) -> str:
        return f"#{self.number}" if self.number.isdigit() else self.number or self.title[:30]


def import_issues(home: Home, repository: Repository, issues: Sequence[ListedIssue]) -> list[int]:
    """One that is there already keeps its state, and gets the new text. All are ranked anew by `triage`."""
    store, where = open_store(home), repository.model_dump_json()
    sql = """INSERT INTO inbox (repository, project, key, number, title, issue) VALUES (?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET title = excluded.title, issue = excluded.issue, files = NULL, problem = ''
             RETURNING id"""
    with store.transaction():
        rows = [(where, repository.name, each.key, each.number, each.title, each.model_dump_json()) for each in issues]
        return [store.rows(sql, *row)[0]["id"] for row in rows]


def entries(home: Home) -> list[Entry]:
    columns = "id, project, number, title, state, run, files, duplicates, problem"
    return [
        Entry(**{**row, "files": json.loads(row["files"] or "null"), "duplicates": json.loads(row["duplicates"])})
        for row in open_store(home).rows(f"SELECT {columns} FROM inbox ORDER BY id")
    ]


def issue_of(home: Home, entry: int) -> ListedIssue:
    return ListedIssue.model_validate_json(open_store(home).rows("SELECT issue FROM inbox WHERE id = ?", entry)[0][0])


def start(home: Home, ids: Collection[int], settings: Settings) -> list[str]:
    """Each run goes on to its files, since the issue has been read here. Returns the runs' ids."""
    if len(ids) > MAX_STARTED_AT_ONCE:
        raise InputError(f"Start at most {MAX_STARTED_AT_ONCE} issues at once.")
    store, runs = open_store(home), []
    settings = settings.but(auto=list(dict.fromkeys([Stage.ISSUE, *settings.auto])))
    with store.transaction():
        for row in store.rows(f"SELECT id, repository FROM inbox WHERE run IS NULL AND {_AMONG}", json.dumps([*ids])):
            repository = Repository.model_validate_json(row["repository"])
            runs.append(
                start_run(home, Setup(repository=repository, issue=issue_of(home, row["id"]).text), settings).id
            )
            store.rows("UPDATE inbox SET state = 'started', run = ? WHERE id = ?", runs[-1], row["id"])
    return runs


def mark(home: Home, ids: Collection[int], state: Literal["open", "dismissed"]) -> None:
    open_store(home).rows(f"UPDATE inbox SET state = ? WHERE run IS NULL AND {_AMONG}", state, json.dumps([*ids]))


def awaits_triage(home: Home) -> str | None:
    """A repository that has unranked issues."""
    row = open_store(home).row("SELECT repository FROM inbox WHERE files IS NULL LIMIT 1")
    return row[0] if row else None


def triage(home: Home, progress: Progress = UNWATCHED) -> None:
    """Rank what has not been ranked. Each result is stored at once, so an interruption loses nothing."""
    with home.lock("triage"):
        while repository := awaits_triage(home):
            try:
                _triage(home, repository, progress)
            except Exception as error:
                expected = isinstance(error, PatchbayError | OSError)
                sql = "UPDATE inbox SET files = '[]', problem = ? WHERE repository = ? AND files IS NULL"
                open_store(home).rows(sql, str(error) if expected else "Patchbay has a bug here.", repository)
                if not expected:
                    raise


def _triage(home: Home, repository: str, progress: Progress) -> None:
    from core.localize.duplicates import likely_duplicates

    store = open_store(home)
    rows = store.rows("SELECT id, issue, files FROM inbox WHERE repository = ? ORDER BY id", repository)
    issues = [ListedIssue.model_validate_json(row["issue"]) for row in rows]
    alike = [json.dumps([rows[place]["id"] for place in places]) for places in likely_duplicates(issues)]
    with store.transaction():
        for row, others in zip(rows, alike, strict=True):
            store.rows("UPDATE inbox SET duplicates = ? WHERE id = ?", others, row["id"])
    origin = capture(home, Repository.model_validate_json(repository), progress)
    unranked = [(row, issue) for row, issue in zip(rows, issues, strict=True) if row["files"] is None]
    progress.report(f"Ranking the files for {count(len(unranked), 'issue')}")
    for row, issue in unranked:
        files = [
            (file.path, file.why) for file in rank_files(home, origin, issue, explained=LIKELY_FILES)[:LIKELY_FILES]
        ]
        store.rows("UPDATE inbox SET files = ? WHERE id = ? AND issue = ?", json.dumps(files), row["id"], row["issue"])
