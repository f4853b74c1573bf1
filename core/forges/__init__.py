"""The sites that host projects, from which issues and pull requests are read.

To add one, write a subclass of `Forge` in a file of its own, and list it in `FORGES`.
"""

from core.errors import InputError
from core.forges.forge import Forge, HostedProject, Link, PullRequest
from core.forges.github import GitHub
from core.forges.gitlab import GitLab

FORGES: tuple[Forge, ...] = (GitLab(), GitHub())
"""GitLab comes first, since only its links have a mark of their own."""


def parse_link(text: str) -> Link | None:
    """Returns the issue or pull request that a URL names, or None if the text is no such URL."""
    for forge in FORGES:
        if link := forge.parse_link(text.strip()):
            return link
    return None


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
