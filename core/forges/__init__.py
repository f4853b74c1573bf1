"""The sites that host projects, from which issues and pull requests are read.

To add one, write a subclass of `Forge` in a file of its own, and list it in `FORGES`.
"""

from dataclasses import replace

from core.errors import InputError
from core.forges.forge import Forge, HostedProject, Link, PullRequest, Tracker
from core.forges.github import GitHub
from core.forges.gitlab import GitLab
from core.progress import UNWATCHED, Progress

FORGES: tuple[Forge, ...] = (GitLab(), GitHub())
"""GitLab comes first, since only its links have a mark of their own."""


def parse_link(text: str) -> Link | None:
    """Returns the issue or pull request that a URL names, or None if the text is no such URL."""
    for forge in FORGES:
        if link := forge.parse_link(text.strip()):
            return link
    return None


def parse_tracker(url: str, progress: Progress = UNWATCHED) -> list[Tracker]:
    """Returns the tracker at a project's URL. If the URL does not tell the forge, it returns one for each to try."""
    url = url.strip()
    if "@" in url.partition("?")[0]:
        raise InputError("Leave the user and password out of the URL. Set GITHUB_TOKEN or GITLAB_TOKEN instead.")
    projects = {forge: project for forge in FORGES if (project := forge.parse_project(url))}
    trackers = []
    for forge, project in projects.items():
        known_forges = [known for known in FORGES if known.is_known_host(project.host)]
        if forge in known_forges or not known_forges:
            api = replace(forge.api(project, "list of issues"), progress=progress)
            trackers.append(Tracker(forge, project, api, progress))
    if not trackers:
        raise InputError(f"{url} is no project on GitHub or GitLab. Give a URL such as https://github.com/team/shop.")
    return trackers


def pull_request_by_number(project: HostedProject, number: int) -> PullRequest:
    """Fetches a pull request of a project. If the host's name does not tell its forge, each forge is tried."""
    forges = [forge for forge in FORGES if forge.is_known_host(project.host)] or FORGES
    causes = []
    for forge in forges:
        try:
            return forge.pull_request(Link(forge, project, "pull_request", number))
        except InputError as error:
            causes.append(str(error))
    raise InputError(" ".join(dict.fromkeys(causes)))
