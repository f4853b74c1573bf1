"""Committing to a new branch, or into an empty folder: the only writes that Patchbay makes to a user's files."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from core.errors import InputError
from core.policy import permitted_path, refuse_if_shared
from core.repo.capture import Origin
from core.repo.git import Git

APPLY = ("apply", "--cached", "--whitespace=nowarn")
_NOBODY = {f"GIT_{role}_{part}": "patchbay" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


class Change(NamedTuple):
    patch: bytes
    message: str


@dataclass(frozen=True)
class Standing:
    """How a repository stands now to the commit that a patch was made for."""

    bases: dict[str, str]
    """The commits that the patch fits, each with the words for it."""
    explanation: str


def standing(folder: Path, origin: Origin, patch: bytes) -> Standing:
    git = _at_root(folder)
    head = git.commit_of("HEAD")
    if head is None:
        raise InputError(f"{folder} is not a git repository with a commit. Download the diff instead.")
    commits = {head: "the current commit, on which it was not tested"} | (
        {origin.commit: "the run's commit"} if origin.commit else {}
    )
    bases = {commit: f"{commit[:10]}, {commits[commit]}" for commit in reversed(commits) if _fits(git, commit, patch)}
    said = {
        f"The repository has moved on: it is at {head[:10]}, not where the run started.": head != origin.commit,
        "The patch does not apply there.": head != origin.commit and head not in bases,
        "The run included uncommitted changes, which the branch will not have.": origin.uncommitted and bool(bases),
        "The patch builds on uncommitted changes. Commit those first.": origin.uncommitted and not bases,
    }
    return Standing(bases, " ".join(words for words, true in said.items() if true))


def commit_to_branch(folder: Path, base: str, changes: Sequence[Change], branch: str) -> str:
    """Returns the last commit. The working tree, the index and every existing branch stay as they are."""
    git = _at_root(folder)
    ref = branch_ref(git, branch)
    if git.commit_of(ref):
        raise InputError(f"The branch {branch} exists already. Choose another name.")
    signer = signing(git)
    commit = _commit_all(signer, base, changes)
    signer("update-ref", ref, commit, "")
    return commit


def write_repository(folder: Path, changes: Sequence[Change]) -> str:
    """Makes an empty or a new folder into a repository with these commits, and returns the last."""
    refuse_if_shared("write files, of which git could take some for its configuration. Download the project")
    git, hidden = Git(folder), {".git", ".DS_Store"}
    if folder.exists() and (not folder.is_dir() or {path.name for path in folder.iterdir()} - hidden):
        raise InputError(f"{folder} is not an empty folder. Nothing was changed.")
    folder.mkdir(parents=True, exist_ok=True)
    git("init", "--quiet")
    if git.commit_of("HEAD"):
        raise InputError(f"{folder} has commits already. Nothing was changed.")
    signer = signing(git)
    commit = _commit_all(signer, None, changes)
    signer("update-ref", "HEAD", commit)
    git("read-tree", "-u", "-m", commit)
    return commit


def _commit_all(git: Git, base: str | None, changes: Sequence[Change]) -> str:
    head = base or ""
    with git.staging(base) as staged:
        for patch, message in changes:
            if patch and staged.ask(*APPLY, stdin=patch) is None:
                raise InputError(f"The patch does not apply to commit {(base or '')[:10]}. Nothing was changed.")
            parents = ["-p", head] if head else []
            head = git.text("commit-tree", staged.text("write-tree"), *parents, stdin=message.encode())
    return head


def branch_ref(git: Git, branch: str) -> str:
    if branch.startswith("-") or git.ask("check-ref-format", f"refs/heads/{branch}") is None:
        raise InputError(f"git does not allow the branch name “{branch}”.")
    return f"refs/heads/{branch}"


def signing(git: Git) -> Git:
    """As the user, if git knows who that is."""
    return git if git.ask("var", "GIT_COMMITTER_IDENT") else Git(git.folder, {**git.env, **_NOBODY})


def _at_root(folder: Path) -> Git:
    """From a subfolder, `git apply` would silently skip the files outside it."""
    return Git(permitted_path(Git(permitted_path(folder)).ask("rev-parse", "--show-toplevel") or folder))


def _fits(git: Git, commit: str, patch: bytes) -> bool:
    if git.commit_of(commit) is None:
        return False
    with git.staging(commit) as staged:
        return staged.ask(*APPLY, "--check", stdin=patch) is not None
