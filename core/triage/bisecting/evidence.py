"""This module turns a finished bisection into evidence for the file ranking and the repair prompt."""

from core.home import Home
from core.localize.bug_commit import MAX_PROMPT_CHARACTERS, BugCommit, ChangedFile
from core.repo.capture import Origin, capture
from core.repo.diffs import FileDiff, read_diff
from core.repo.languages import is_code
from core.repo.paths import is_data
from core.repo.snapshot import Snapshot
from core.repo.suite_files import belongs_to_tests
from core.triage.bisecting.records import Bisection


def bug_commit_from(home: Home, origin: Origin, bisection: Bisection) -> BugCommit | None:
    """Returns the commit only if it brought the bug. A fix would give the answer away."""
    if bisection.kind != "introduced" or bisection.commit is None:
        return None
    snapshot = origin.snapshot(home)
    diffs = [file for file in read_diff(bisection.diff) if file.hunks and not file.deleted]
    renamed = {}
    if any(file.path not in snapshot.files for file in diffs):
        at_commit = capture(home, origin.repository.but(revision=bisection.commit.id)).snapshot(home)
        renamed = _renames(at_commit, snapshot)
    changed = [ChangedFile(path=renamed.get(file.path, file.path), hunks=_hunks_as_text(file)) for file in diffs]
    editable = [file for file in changed if file.path in snapshot.files and not belongs_to_tests(snapshot, file.path)]
    # A change log comes with many commits, and is the cause only if no code has changed.
    files = [file for file in editable if is_code(file.path)] or [file for file in editable if not is_data(file.path)]
    return BugCommit(commit=bisection.commit, files=files) if files else None


def _renames(old: Snapshot, new: Snapshot) -> dict[str, str]:
    fields = old.git.names("diff-tree", "-r", "-z", "-M", "--name-status", "--diff-filter=R", old.tree, new.tree)
    return dict(zip(fields[1::3], fields[2::3], strict=True))


def _hunks_as_text(file: FileDiff) -> str:
    hunks = ["\n".join(["@@", *(line.sign + line.text for line in hunk)]) for hunk in file.hunks]
    return "\n".join(hunks)[:MAX_PROMPT_CHARACTERS]
