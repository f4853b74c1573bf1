"""The table `inbox` holds imported issues, with the files and the duplicates that were found for each."""

import json
from collections.abc import Collection, Sequence
from typing import Literal, NamedTuple

from core.home import Home
from core.store.database import open_store

InboxState = Literal["open", "started", "dismissed"]
_AMONG_IDS = "id IN (SELECT value FROM json_each(?))"


class InboxRow(NamedTuple):
    """An InboxRow has all of an entry but the issue's text."""

    id: int
    project: str
    number: str
    title: str
    state: InboxState
    run: str | None
    files_json: str | None
    duplicates_json: str
    problem: str


class IssueRow(NamedTuple):
    id: int
    repository_json: str
    issue_json: str
    is_ranked: bool


_ISSUE_COLUMNS = "id, repository, issue, files IS NOT NULL"


def add_or_update(
    home: Home, *, repository_json: str, project: str, key: str, number: str, title: str, issue_json: str
) -> int:
    """Returns the entry's id. An entry that is there already keeps its state, and is marked as not ranked."""
    sql = """INSERT INTO inbox (repository, project, key, number, title, issue) VALUES (?, ?, ?, ?, ?, ?)
             ON CONFLICT DO UPDATE SET title = excluded.title, issue = excluded.issue, files = NULL, problem = ''
             RETURNING id"""
    return int(open_store(home).value(sql, repository_json, project, key, number, title, issue_json))


def all_entries(home: Home) -> list[InboxRow]:
    sql = "SELECT id, project, number, title, state, run, files, duplicates, problem FROM inbox ORDER BY id"
    return [InboxRow(*row) for row in open_store(home).rows(sql)]


def issue_json(home: Home, entry_id: int) -> str:
    return str(open_store(home).value("SELECT issue FROM inbox WHERE id = ?", entry_id))


def first_id_of_repository(home: Home, repository_json: str) -> int:
    return int(open_store(home).value("SELECT min(id) FROM inbox WHERE repository = ?", repository_json))


def issues_of_repository(home: Home, repository_json: str) -> list[IssueRow]:
    sql = f"SELECT {_ISSUE_COLUMNS} FROM inbox WHERE repository = ? ORDER BY id"
    return [IssueRow(*row) for row in open_store(home).rows(sql, repository_json)]


def issues_without_a_run(home: Home, ids: Collection[int]) -> list[IssueRow]:
    sql = f"SELECT {_ISSUE_COLUMNS} FROM inbox WHERE run IS NULL AND {_AMONG_IDS}"
    return [IssueRow(*row) for row in open_store(home).rows(sql, json.dumps([*ids]))]


def set_started(home: Home, entry_id: int, run_id: str) -> None:
    open_store(home).rows("UPDATE inbox SET state = 'started', run = ? WHERE id = ?", run_id, entry_id)


def set_state(home: Home, ids: Collection[int], state: Literal["open", "dismissed"]) -> None:
    """Leaves out the entries that have a run."""
    open_store(home).rows(f"UPDATE inbox SET state = ? WHERE run IS NULL AND {_AMONG_IDS}", state, json.dumps([*ids]))


def reopen_entry_of_run(home: Home, run_id: str) -> None:
    open_store(home).rows("UPDATE inbox SET state = 'open' WHERE run = ?", run_id)


def set_duplicates(home: Home, entry_id: int, duplicate_ids: Sequence[int]) -> None:
    open_store(home).rows("UPDATE inbox SET duplicates = ? WHERE id = ?", json.dumps(duplicate_ids), entry_id)


def set_files(home: Home, ranked: IssueRow, files: Sequence[tuple[str, str]]) -> None:
    """Changes nothing if the issue's text has changed since it was read for the ranking."""
    sql = "UPDATE inbox SET files = ? WHERE id = ? AND issue = ?"
    open_store(home).rows(sql, json.dumps(files), ranked.id, ranked.issue_json)


def set_problem_of_unranked(home: Home, repository_json: str, problem: str) -> None:
    sql = "UPDATE inbox SET files = '[]', problem = ? WHERE repository = ? AND files IS NULL"
    open_store(home).rows(sql, problem, repository_json)


def clear_problems(home: Home, repository_json: str) -> None:
    """Marks the entries whose ranking failed as not ranked."""
    sql = "UPDATE inbox SET files = NULL, problem = '' WHERE repository = ? AND problem != ''"
    open_store(home).rows(sql, repository_json)
