"""The table `bisections` holds each bisection's steps and result, under the subject of its job."""

from core.home import Home
from core.localize.bug_commit import BugCommit
from core.records import Record
from core.store.database import open_store


def subject_of_run(run_id: str) -> str:
    """A run's bisection has a subject of its own, so that it goes on beside the jobs of the run's stages."""
    return f"bisect-{run_id}"


def save(home: Home, subject: str, bisection: Record, bug_commit: BugCommit | None) -> None:
    sql = "INSERT OR REPLACE INTO bisections (subject, data, bug_commit) VALUES (?, ?, ?)"
    bug_commit_json = bug_commit.model_dump_json() if bug_commit else None
    open_store(home).rows(sql, subject, bisection.model_dump_json(), bug_commit_json)


def bisection_json(home: Home, subject: str) -> str | None:
    data: str | None = open_store(home).value("SELECT data FROM bisections WHERE subject = ?", subject)
    return data


def bug_commit_of_run(home: Home, run_id: str) -> BugCommit | None:
    data = open_store(home).value("SELECT bug_commit FROM bisections WHERE subject = ?", subject_of_run(run_id))
    return BugCommit.model_validate_json(data) if data else None


def delete(home: Home, subject: str) -> None:
    open_store(home).rows("DELETE FROM bisections WHERE subject = ?", subject)
