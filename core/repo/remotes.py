"""Finds the projects on forges that a repository's remotes point to."""

from core.forges.forge import HostedProject, project_of_remote
from core.home import Home
from core.repo.capture import Repository, git_of

_PREFERRED_REMOTES = ("upstream", "origin")


def hosted_remotes(home: Home, repository: Repository) -> dict[HostedProject, str]:
    """Returns the URL from which each project is fetched, the likeliest home of issues and pull requests first."""
    if repository.is_url:
        urls = [repository.location]
    else:
        git = git_of(home, repository)
        names = (git.ask("remote") or "").split()
        ordered_names = dict.fromkeys([*(name for name in _PREFERRED_REMOTES if name in names), *names])
        urls = [git.text("remote", "get-url", "--", name) for name in ordered_names]
    remotes: dict[HostedProject, str] = {}
    for url in urls:
        if project := project_of_remote(url):
            may_hold_secret = "@" in url and url.lower().startswith("http")
            remotes.setdefault(project, project.clone_url if may_hold_secret else url)
    return remotes
