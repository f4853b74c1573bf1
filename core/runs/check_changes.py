"""Finds the commits that a check's commit, branch or pull request stands for. It only reads the user's repository."""

import os
from dataclasses import dataclass, replace

from core.errors import InputError
from core.forges import parse_link, pull_request_by_number
from core.forges.forge import HostedProject, Link, PullRequest
from core.home import Home
from core.progress import Progress
from core.repair.candidates import PatchSource
from core.repo.capture import Origin, Repository, capture, git_of
from core.repo.clones import clone_of, fetch_commit
from core.repo.git import Git
from core.repo.remotes import hosted_remotes

SHORT_COMMIT_LENGTH = 10
_DEFAULT_BRANCHES = ("refs/remotes/upstream/HEAD", "refs/remotes/origin/HEAD", "refs/heads/main", "refs/heads/master")
"""In the clone of a fork, pull requests go to `upstream`."""


@dataclass(frozen=True)
class Change:
    """A Change is the difference between two commits."""

    source: PatchSource
    title: str
    location: str
    """The folder or URL that has both commits."""
    base: str
    head: str
    base_is_trusted: bool = False
    """Whether the base is known to be on a branch of the user's own project."""
    closed_issues: tuple[Link, ...] = ()


class ChangeFinder:
    """A ChangeFinder reads the history of the user's repository, and of the pull requests that it has fetched."""

    def __init__(self, home: Home, repository: Repository, progress: Progress) -> None:
        self._home = home
        self._repository = repository
        self._progress = progress
        self._git = git_of(home, repository)
        self._fetched_objects: list[str] = []

    def find(self, source: PatchSource) -> Change:
        if source.kind == "pull_request":
            return self._pull_request(source.name)
        if source.kind == "branch":
            return self._branch(source)
        return self._commit(source.name)

    def capture(self, location: str, commit: str) -> Origin:
        """Takes a snapshot of a commit. Its origin names the user's repository, wherever the commit was found."""
        repository = self._repository.but(revision=commit)
        origin = capture(self._home, repository.but(location=location), self._progress, may_be_empty=True)
        return origin.but(repository=repository)

    def contains(self, commit: str, ancestor: str) -> bool:
        return self._history.ask("merge-base", "--is-ancestor", ancestor, commit) is not None

    def last_trusted_commit(self, change: Change, heads: list[str]) -> str:
        """Returns the newest commit under a change's base that is on the user's own branches.

        The parent of a stranger's commit may be that stranger's too.
        """
        own_commits = self._own_commits(heads)
        if change.base_is_trusted or not own_commits:
            return change.base
        commit = self._history.ask("merge-base", change.base, *own_commits)
        if commit is None:
            raise InputError(f"The {change.source.label} shares no history with {self._repository.name}.")
        return commit

    @property
    def _history(self) -> Git:
        """The user's repository, which also sees the objects of the fetched pull requests."""
        alternates = {"GIT_ALTERNATE_OBJECT_DIRECTORIES": os.pathsep.join(self._fetched_objects)}
        return replace(self._git, env={**self._git.env, **alternates})

    def _commit_of(self, revision: str) -> str | None:
        if self._repository.is_url:
            return fetch_commit(self._home, self._repository.location, revision, self._progress)
        return self._git.commit_of(revision)

    def _own_commits(self, heads: list[str]) -> list[str]:
        """Returns the named revision, or else the default branches and the checkout, unless that is being checked."""
        if self._repository.revision:
            return [commit for commit in [self._commit_of(self._repository.revision)] if commit]
        if self._repository.is_url:
            return [fetch_commit(self._home, self._repository.location, "", self._progress)]
        commits = [commit for commit in map(self._git.commit_of, _DEFAULT_BRANCHES) if commit]
        checkout = self._git.commit_of("HEAD")
        if checkout and not any(self.contains(checkout, head) for head in heads):
            commits.append(checkout)
        return commits

    def _commit(self, revision: str) -> Change:
        head = self._commit_of(revision)
        if head is None:
            raise InputError(f"{self._repository.name} has no commit {revision}.")
        parent = self._git.commit_of(f"{head}^")
        if parent is None:
            raise InputError(f"The commit {revision} has no parent to check it against. Is the clone shallow?")
        source = PatchSource(kind="commit", name=head[:SHORT_COMMIT_LENGTH])
        subject = self._git("log", "-1", "--no-show-signature", "--format=%s", head).decode(errors="replace")
        return Change(source, subject.strip(), self._repository.location, base=parent, head=head)

    def _branch(self, source: PatchSource) -> Change:
        name = source.name
        head = self._commit_of(f"refs/heads/{name}")
        head = head or self._commit_of(f"refs/remotes/{name}") or self._commit_of(f"refs/remotes/origin/{name}")
        if head is None:
            raise InputError(f"{self._repository.name} has no branch {name}.")
        targets = [commit for commit in self._own_commits([head]) if not self.contains(commit, head)]
        if not targets:
            raise InputError(
                f"The branch {name} has no commits of its own. Name the revision that it started from as the base."
            )
        base = self._git.ask("merge-base", head, *targets)
        if base is None:
            raise InputError(f"The branch {name} shares no history with the base. Is the clone shallow?")
        return Change(source, "", self._repository.location, base=base, head=head, base_is_trusted=True)

    def _pull_request(self, url_or_number: str) -> Change:
        self._progress.report(f"Reading pull request {url_or_number}")
        remotes = hosted_remotes(self._home, self._repository)
        pull_request = _fetch_pull_request(url_or_number, list(remotes))
        project = pull_request.link.project
        own_url = next((url for remote, url in remotes.items() if remote.is_same(project)), None)
        url = own_url or project.clone_url
        head = fetch_commit(self._home, url, pull_request.head_ref, self._progress)
        clone = clone_of(self._home, url)
        self._fetched_objects.append(clone.text("rev-parse", "--path-format=absolute", "--git-path", "objects"))

        target = clone.commit_of(f"refs/heads/{pull_request.target_branch}")
        is_merged_or_gone = target is None or self.contains(target, head)
        if is_merged_or_gone:
            target = clone.commit_of(pull_request.target_commit)
        base = clone.ask("merge-base", head, target) if target else None
        if base is None:
            raise InputError(
                f"Cannot find where {pull_request.link.url} left its target branch. Give its diff instead."
            )
        return Change(
            source=PatchSource(kind="pull_request", name=pull_request.link.url),
            title=pull_request.title,
            location=url,
            base=base,
            head=head,
            base_is_trusted=own_url is not None,
            closed_issues=pull_request.closed_issues,
        )


def pull_request_number(text: str) -> int | None:
    """Reads "7", GitHub's "#7" or GitLab's "!7"."""
    digits = text.strip().lstrip("#!")
    return int(digits) if digits.isdecimal() and len(digits) <= 12 else None


def pull_request_link(url: str) -> Link:
    link = parse_link(url)
    if link is None or link.kind != "pull_request":
        raise InputError("Name a pull request by its number, or by its URL on GitHub or GitLab.")
    return link


def _fetch_pull_request(url_or_number: str, remotes: list[HostedProject]) -> PullRequest:
    number = pull_request_number(url_or_number)
    if number is None:
        link = pull_request_link(url_or_number)
        return link.forge.pull_request(link)
    if not remotes:
        raise InputError("The repository has no remote on GitHub or GitLab. Give the pull request's URL.")
    return pull_request_by_number(remotes[0], number)
