"""An agent's commits exist only as records. This module merges a user's branch into them, and pushes them."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.errors import InputError
from core.progress import UNWATCHED, Progress
from core.records import Record, TreeId
from core.repo.branch import APPLY, branch_ref, with_identity
from core.repo.capture import Origin, capture, git_of
from core.repo.git import Git, GitError
from core.repo.snapshot import Snapshot
from core.server.policy import refuse_if_shared

# This matches `//user:token@` in a URL.
_URL_CREDENTIALS = re.compile(r"//[^/@ ]*@")


class RecordedCommit(Record):
    """This records a commit of a work copy. It becomes a git commit only when it is pushed."""

    message: str
    tree: TreeId
    time: int
    merged: str | None = None
    """For a merge, this is the second parent, which is a commit in the user's repository."""


def merge_branch(
    origin: Origin, snapshot: Snapshot, commits: Sequence[RecordedCommit], branch: str
) -> tuple[Snapshot, str]:
    """Returns the snapshot with the branch's changes merged in, and the branch's head commit."""
    home = snapshot.home
    git = git_of(home, origin.repository)
    branch_head = git.commit_of(f"refs/heads/{branch}") or git.commit_of(f"refs/remotes/{branch}")
    if origin.commit is None or branch_head is None:
        raise InputError(f"The repository has no branch {branch}.")
    already_merged = [commit.merged for commit in commits if commit.merged]
    merge_base = git.ask("merge-base", branch_head, origin.commit, *already_merged)
    if merge_base is None:
        raise InputError(f"{branch} shares no history with the work copy.")

    base = capture(home, origin.repository.but(revision=merge_base)).snapshot(home)
    theirs = capture(home, origin.repository.but(revision=branch_head)).snapshot(home)
    patch = snapshot.git("diff-tree", "-r", "-p", "--binary", "--full-index", base.tree, theirs.tree)
    if not patch:
        return snapshot, branch_head
    try:
        return snapshot.with_patch(patch, "--3way"), branch_head
    except GitError as error:
        changed_by_both = sorted(set(base.changed(theirs)) & set(base.changed(snapshot)))
        paths = ", ".join(changed_by_both[:20])
        raise InputError(f"{branch} conflicts with the work copy, in one of: {paths}.") from error


def push(
    origin: Origin,
    start: Snapshot,
    commits: Sequence[RecordedCommit],
    remote: str,
    branch: str,
    progress: Progress = UNWATCHED,
) -> str:
    """Pushes the commits to a branch of a remote, and returns the id of the last.

    It never forces the push, and leaves out the user's uncommitted changes. The new git objects go to a temporary
    folder, so nothing is written to the user's repository.
    """
    refuse_if_shared("push with its operator's credentials")
    git = git_of(start.home, origin.repository)
    if origin.commit is None:
        raise InputError("The folder is not a git repository with a commit.")
    ref = branch_ref(git, branch)
    address = _remote_address(origin, git, remote)
    objects = git.text("rev-parse", "--path-format=absolute", "--git-path", "objects")
    with tempfile.TemporaryDirectory(prefix="patchbay-push-") as scratch:
        Path(scratch, "info").mkdir()
        Path(scratch, "info", "alternates").write_text(f"{objects}\n", encoding="utf-8")
        git = with_identity(replace(git, env={**git.env, "GIT_OBJECT_DIRECTORY": scratch}))
        head = origin.commit
        before = start
        for commit in commits:
            after = replace(start, tree=commit.tree)
            head = _write_git_commit(git, head, before.diff(after), commit)
            before = after
        options = ("--quiet", "--no-follow-tags", "--recurse-submodules=no")
        try:
            git("push", *options, "--", address, f"{head}:{ref}", progress=progress)
        except GitError as error:
            cause = _URL_CREDENTIALS.sub("//", str(error))
            raise InputError(f"The push failed: {cause}") from None
    return head


def _remote_address(origin: Origin, git: Git, remote: str) -> str:
    """Returns a remote's push URL. The user must have set the remote up, so no agent chooses where the code goes."""
    repository = origin.repository
    names = ["origin"] if repository.is_url else (git.ask("remote") or "").split()
    if remote not in names:
        raise InputError(f"There is no remote {remote}. The repository has: {', '.join(names) or 'none'}.")
    return repository.location if repository.is_url else git.text("remote", "get-url", "--push", remote)


def _write_git_commit(git: Git, parent: str, patch: bytes, commit: RecordedCommit) -> str:
    """Makes a git commit from a record, and returns its id.

    The commit gets its recorded time, so that a second push builds on the same commits as the first.
    """
    with git.staging(parent) as staged:
        if staged.ask(*APPLY, stdin=patch) is None:
            raise InputError("The commits build on changes that the user has not committed.")
        tree = staged.text("write-tree")
    date = f"{commit.time} +0000"
    dated_git = replace(git, env={**git.env, "GIT_AUTHOR_DATE": date, "GIT_COMMITTER_DATE": date})
    parents = ["-p", parent]
    if commit.merged:
        parents += ["-p", commit.merged]
    return dated_git.text("commit-tree", tree, *parents, stdin=commit.message.encode())
