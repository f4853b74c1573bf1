"""This module turns the revisions that a user names into the two ends of a search, and the line between them."""

from core.errors import InputError
from core.home import Home
from core.progress import UNWATCHED, Progress
from core.repo.capture import Origin, Repository, capture, git_of
from core.repo.git import Git
from core.repo.lineage import SHORT_ID_LENGTH, Line, line_between, main_line
from core.triage.bisecting.records import BisectRequest


def capture_ends(home: Home, repository: Repository, other: str, progress: Progress = UNWATCHED) -> tuple[Origin, str]:
    """Returns the newer end, and the commit of the older one, or "". The two revisions may be given in either order."""
    origin = capture(home, repository, progress)
    newest = _commit_of(origin)
    if not other:
        return origin, ""
    git = git_of(home, repository)
    start = git.commit_of(other)
    if start is None:
        raise InputError(f"{repository.location} has no revision {other}.")
    if start == newest:
        raise InputError(f"The search would start and end at the same commit, {newest[:SHORT_ID_LENGTH]}.")
    if git.ask("merge-base", start, newest) == newest:
        return capture(home, repository.but(revision=start), progress), newest
    return origin, start


def _commit_of(origin: Origin) -> str:
    if origin.commit is None:
        raise InputError(f"{origin.repository.location} has no git history to bisect.")
    return origin.commit


def line_to_search(git: Git, request: BisectRequest) -> tuple[Line, list[str]]:
    """Returns the commits from the older end to the newer, with notes on them. Raises InputError if there are none."""
    location = request.origin.repository.location
    newest = _commit_of(request.origin)
    if git.commit_of(newest) is None:
        raise InputError(f"{location} is gone, or no longer has the commit {newest[:SHORT_ID_LENGTH]}.")
    if not request.start:
        return main_line(git, newest), []
    start = git.commit_of(request.start)
    if start is None:
        raise InputError(f"{location} has no revision {request.start}.")
    oldest = git.ask("merge-base", start, newest)
    if oldest is None:
        raise InputError(f"{start[:SHORT_ID_LENGTH]} shares no history with {newest[:SHORT_ID_LENGTH]}.")
    if oldest == newest:
        raise InputError(f"The search must start at a commit that is older than {newest[:SHORT_ID_LENGTH]}.")
    notes = []
    if oldest != start:
        notes.append(f"The older end is on another branch, so the search starts at {oldest[:SHORT_ID_LENGTH]}.")
    return line_between(git, oldest, newest), notes
