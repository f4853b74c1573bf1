"""Committing a patch to a new branch: the only write that Patchbay makes to a user's repository."""

from dataclasses import dataclass
from pathlib import Path

from core.errors import InputError
from core.repo.capture import Origin
from core.repo.git import Git

APPLY = ("apply", "--cached", "--whitespace=nowarn")
_NOBODY = {f"GIT_{role}_{part}": "patchbay" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}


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


def commit_to_branch(folder: Path, base: str, patch: bytes, branch: str, message: str) -> str:
    """Returns the new commit. The working tree, the index and every existing branch stay as they are."""
    git = _at_root(folder)
    ref = branch_ref(git, branch)
    if git.commit_of(ref):
        raise InputError(f"The branch {branch} exists already. Choose another name.")
    if not _fits(git, base, patch):
        raise InputError(f"The patch does not apply to commit {base[:10]}. Nothing was changed.")
    with git.staging(base) as staged:
        staged(*APPLY, stdin=patch)
        tree = staged.text("write-tree")
    signer = signing(git)
    commit = signer.text("commit-tree", tree, "-p", base, stdin=message.encode())
    signer("update-ref", ref, commit, "")
    return commit


def branch_ref(git: Git, branch: str) -> str:
    if branch.startswith("-") or git.ask("check-ref-format", f"refs/heads/{branch}") is None:
        raise InputError(f"git does not allow the branch name “{branch}”.")
    return f"refs/heads/{branch}"


def signing(git: Git) -> Git:
    """As the user, if git knows who that is."""
    return git if git.ask("var", "GIT_COMMITTER_IDENT") else Git(git.folder, {**git.env, **_NOBODY})


def _at_root(folder: Path) -> Git:
    """From a subfolder, `git apply` would silently skip the files outside it."""
    return Git(Path(Git(folder).ask("rev-parse", "--show-toplevel") or folder))


def _fits(git: Git, commit: str, patch: bytes) -> bool:
    if git.commit_of(commit) is None:
        return False
    with git.staging(commit) as staged:
        return staged.ask(*APPLY, "--check", stdin=patch) is not None
