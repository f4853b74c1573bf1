"""This module reads how a repository's commits descend from each other. It writes and fetches nothing."""

from dataclasses import dataclass
from datetime import date

from core.records import Record, storable
from core.repo.git import Git

SHORT_ID_LENGTH = 10


class Commit(Record):
    """A Commit holds what a person needs to recognise a commit of the user's repository."""

    id: str
    subject: str = ""
    author: str = ""
    day: date | None = None
    """The commit was made on this day."""

    @property
    def short(self) -> str:
        return self.id[:SHORT_ID_LENGTH]

    @property
    def label(self) -> str:
        return f"{self.short} (“{self.subject}”, {self.day})"


@dataclass(frozen=True)
class Line:
    """A Line is a chain of commits, oldest first, in which each is a parent of the next."""

    ids: list[str]
    times: list[int]


def read_commits(git: Git, ids: list[str]) -> list[Commit]:
    options = ("--no-walk=unsorted", "--no-commit-header", "--encoding=UTF-8", "--format=%H%x00%cs%x00%an%x00%s")
    commits = []
    for row in storable(git.text("rev-list", *options, *ids, "--")).split("\n"):
        commit_id, day, author, subject = row.split("\0", 3)
        commits.append(Commit(id=commit_id, subject=subject[:200], author=author[:100], day=_day_of(day)))
    return commits


def _day_of(text: str) -> date | None:
    """An imported history can have commits with any date, or none."""
    try:
        return date.fromisoformat(text)
    except ValueError:
        return None


def parents_of(git: Git, commit: str) -> list[str]:
    return git.text("rev-list", "--no-walk", "--parents", commit, "--").split()[1:]


def main_line(git: Git, newest: str, without: str = "") -> Line:
    """Returns the commit and its first parents. With `without`, they end at the first that is part of that history."""
    revisions = [newest, f"^{without}"] if without else [newest]
    rows = git.text("rev-list", "--first-parent", "--reverse", "--timestamp", *revisions, "--").splitlines()
    ids = [row.split()[1] for row in rows]
    times = [int(row.split()[0]) for row in rows]
    return Line(ids, times)


def line_between(git: Git, oldest: str, newest: str) -> Line:
    """Returns a line from an ancestor to a commit. It follows first parents for as long as they lead there."""
    options = ("--ancestry-path", "--parents", "--timestamp")
    parents = {}
    times = {oldest: int(git.text("rev-list", "--no-walk", "--timestamp", oldest, "--").split()[0])}
    for row in git.text("rev-list", *options, f"{oldest}..{newest}", "--").splitlines():
        time, commit, *its_parents = row.split()
        parents[commit] = its_parents
        times[commit] = int(time)
    ids = [newest]
    while ids[-1] != oldest:
        ids.append(next(parent for parent in parents[ids[-1]] if parent in times))
    ids.reverse()
    return Line(ids, [times[commit] for commit in ids])


def merged_line(git: Git, tip: str, merged_into: str) -> list[str]:
    """Returns the commits of a merged branch, oldest first, after the commit from which the branch started."""
    ids = main_line(git, tip, without=merged_into).ids
    if not ids:
        return []
    return [*parents_of(git, ids[0])[:1], *ids]


def is_shallow(git: Git) -> bool:
    return git.ask("rev-parse", "--is-shallow-repository") == "true"


def lacks_files_of(git: Git, commit: str) -> bool:
    """Tells whether a partial clone lacks some of the commit's files. To read them would make git fetch them."""
    if not git.ask("config", "--get-regexp", r"^(remote\..*\.promisor|extensions\.partialclone)$"):
        return False
    listed = git.ask("rev-list", "--objects", "--no-walk", "--missing=print", commit, "--")
    return listed is None or any(row.startswith("?") for row in listed.splitlines())
