"""Patchbay keeps one bare clone of each git URL in its home folder, and fetches into it."""

import hashlib
import os

from core.errors import InputError
from core.home import Home
from core.progress import Progress
from core.repo.git import Git, GitError
from core.server.policy import check_host

_DEFAULT_BRANCH = "refs/default"
_REFSPECS = ("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*", f"+HEAD:{_DEFAULT_BRANCH}")


def clone_of(home: Home, url: str) -> Git:
    """Returns the clone of a URL. It does not exist on disk until the first fetch."""
    clones = home.folder("clones")
    return Git(clones, {"GIT_DIR": str(clones / short_hash(url))})


def fetch_commit(home: Home, url: str, revision: str, progress: Progress) -> str:
    """Brings the URL's clone up to date, and returns the commit of the revision, or of the default branch.

    The fetch uses the user's own git configuration and credentials.
    """
    clone = clone_of(home, url)
    check_host(url)
    with home.lock(short_hash(url)):
        if clone.commit_of(_DEFAULT_BRANCH) and clone.commit_of(revision) == revision:
            return revision  # The revision is a commit's full id, which cannot have moved.
        progress.report(f"Fetching {url}")
        clone("init", "--bare", "--template=")
        try:
            clone("fetch", "--quiet", "--prune", "--", url, *_REFSPECS, progress=progress)
        except GitError as error:
            raise InputError(f"Cannot fetch {url}: {error}") from error
        clone("symbolic-ref", "HEAD", _DEFAULT_BRANCH)
        commit = clone.commit_of(revision or "HEAD")
        if commit is None:
            commit = _fetch_by_name(clone, url, revision)
    if commit is None:
        raise InputError(f"{url} has no revision {revision}.")
    return commit


def _fetch_by_name(clone: Git, url: str, revision: str) -> str | None:
    """Fetches a revision that is on no branch, such as a pull request's head, and returns its commit."""
    remote_ref = revision.partition(":")[0]
    if clone.ask("fetch", "--quiet", "--", url, remote_ref) is None:
        return None
    return clone.commit_of("FETCH_HEAD")


def short_hash(text: str) -> str:
    """Returns a name for a file or a lock that stands for the text."""
    return hashlib.sha256(os.fsencode(text)).hexdigest()[:16]
