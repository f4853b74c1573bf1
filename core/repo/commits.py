"""Commits that exist only as records, and the two ways in which they meet the user's repository."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from core.errors import InputError
from core.policy import refuse_if_shared
from core.progress import UNWATCHED, Progress
from core.records import Record
from core.repo.branch import APPLY, branch_ref, signing
from core.repo.capture import Origin, capture, git_of
from core.repo.git import Git, GitError
from core.repo.snapshot import Snapshot


class Commit(Record):
    message: str
    tree: str
    time: int
    merged: str | None = None
    """Its second parent, in the user's repository."""


def merge_branch(origin: Origin, snapshot: Snapshot, made: Sequence[Commit], branch: str) -> tuple[Snapshot, str]:
    """The snapshot with the branch's changes, and the commit at which the branch stands."""
    git = git_of(snapshot.home, origin.repository)
    theirs = next(filter(None, (git.commit_of(f"refs/{kind}/{branch}") for kind in ("heads", "remotes"))), None)
    if origin.commit is None or theirs is None:
        raise InputError(f"The repository has no branch {branch}.")
    fork = git.ask("merge-base", theirs, origin.commit, *(commit.merged for commit in made if commit.merged))
    if fork is None:
        raise InputError(f"{branch} shares no history with the work copy.")
    before, after = (
        capture(snapshot.home, origin.repository.but(revision=commit)).snapshot(snapshot.home)
        for commit in (fork, theirs)
    )
    patch = snapshot.git("diff-tree", "-r", "-p", "--binary", "--full-index", before.tree, after.tree)
    try:
        return snapshot.with_patch(patch, "--3way") if patch else snapshot, theirs
    except GitError as error:
        both = sorted(set(before.changed(after)) & set(before.changed(snapshot)))
        raise InputError(f"{branch} conflicts with the work copy, in one of: {', '.join(both[:20])}.") from error


def push(
    origin: Origin, start: Snapshot, made: Sequence[Commit], remote: str, branch: str, progress: Progress = UNWATCHED
) -> str:
    """Never by force, and without the user's uncommitted changes. Nothing is written to their repository."""
    refuse_if_shared("push with its operator's credentials")
    git = git_of(start.home, origin.repository)
    if origin.commit is None:
        raise InputError("The folder is not a git repository with a commit.")
    ref, address = branch_ref(git, branch), remote_address(origin, git, remote)
    objects = git.text("rev-parse", "--path-format=absolute", "--git-path", "objects")
    with tempfile.TemporaryDirectory(prefix="patchbay-push-") as scratch:
        Path(scratch, "info").mkdir()
        Path(scratch, "info", "alternates").write_text(f"{objects}\n", encoding="utf-8")
        git = signing(replace(git, env={**git.env, "GIT_OBJECT_DIRECTORY": scratch}))
        head, before = origin.commit, start
        for commit in made:
            after = replace(start, tree=commit.tree)
            head, before = _made_real(git, head, before.diff(after), commit), after
        options = "--quiet", "--no-follow-tags", "--recurse-submodules=no"
        try:
            git("push", *options, "--", address, f"{head}:{ref}", progress=progress)
        except GitError as error:
            raise InputError(f"The push failed: {re.sub(r'//[^/@ ]*@', '//', str(error))}") from None
    return head


def remote_address(origin: Origin, git: Git, remote: str) -> str:
    """Only of a remote that the user has set up, so that no agent chooses where the code goes."""
    names = ["origin"] if origin.repository.is_url else (git.ask("remote") or "").split()
    if remote not in names:
        raise InputError(f"There is no remote {remote}. The repository has: {', '.join(names) or 'none'}.")
    return origin.repository.location if origin.repository.is_url else git.text("remote", "get-url", "--push", remote)


def _made_real(git: Git, parent: str, patch: bytes, commit: Commit) -> str:
    """With its recorded time, so that a second push builds on the same commits as the first."""
    with git.staging(parent) as staged:
        if staged.ask(*APPLY, stdin=patch) is None:
            raise InputError("The commits build on changes that the user has not committed.")
        tree = staged.text("write-tree")
    dates = dict.fromkeys(("GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"), f"{commit.time} +0000")
    parents = [word for each in (parent, commit.merged) if each for word in ("-p", each)]
    return replace(git, env={**git.env, **dates}).text("commit-tree", tree, *parents, stdin=commit.message.encode())
