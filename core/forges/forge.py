"""What every forge offers, and the values that it takes and returns."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Literal
from urllib.parse import urlsplit

_HTTP_REMOTE = re.compile(r"(?P<scheme>https?)://(?:[^/]*@)?(?P<host>[^/@\s]+)/(?P<path>\S+)", re.I)
# These match `ssh://git@host:22/team/shop.git` and `git@host:team/shop.git`.
_SSH_REMOTE = re.compile(r"(?:ssh|git)://(?:[^/]*@)?(?P<host>[\w.-]+)(?::\d+)?/(?P<path>\S+)", re.I)
_SHORT_SSH_REMOTE = re.compile(r"[\w.-]+@(?P<host>[\w.-]+):/?(?P<path>\S+)")


@dataclass(frozen=True)
class HostedProject:
    site: str
    """The scheme and the host, such as `https://github.com`."""
    path: str
    """The project's path on that site, such as `team/shop`."""

    @property
    def host(self) -> str:
        return urlsplit(self.site).netloc.lower().removeprefix("www.")

    @property
    def clone_url(self) -> str:
        return f"{self.site}/{self.path}.git"

    def is_same(self, other: "HostedProject") -> bool:
        return self.host == other.host and self.path.lower() == other.path.lower()


def project_of_remote(url: str) -> HostedProject | None:
    """Returns the project at a git URL, without any user or password. Returns None for a path on this machine."""
    if match := _HTTP_REMOTE.fullmatch(url):
        site = f"{match['scheme'].lower()}://{match['host']}"
    elif match := _SSH_REMOTE.fullmatch(url) or _SHORT_SSH_REMOTE.fullmatch(url):
        site = f"https://{match['host']}"
    else:
        return None
    return HostedProject(site, match["path"].rstrip("/").removesuffix(".git"))


@dataclass(frozen=True)
class Link:
    """A Link names one issue or pull request."""

    forge: "Forge"
    project: HostedProject
    kind: Literal["issue", "pull_request"]
    number: int

    @property
    def url(self) -> str:
        return self.forge.url_of(self)


@dataclass(frozen=True)
class PullRequest:
    link: Link
    title: str
    head_ref: str
    """The ref of the project's own repository that holds the pull request, also if it comes from a fork."""
    target_branch: str
    target_commit: str
    """A commit of the target branch from before any merge, or empty if the forge knows none yet."""
    closed_issues: tuple[Link, ...]
    """The issues of the same project that the pull request says it closes."""


class Forge(ABC):
    """A Forge reads one kind of site. The methods that fetch raise an InputError with the cause if they cannot."""

    @abstractmethod
    def is_known_host(self, host: str) -> bool:
        """Tells whether the host's name or the user's environment shows that it runs this forge."""

    @abstractmethod
    def parse_link(self, url: str) -> Link | None: ...

    @abstractmethod
    def url_of(self, link: Link) -> str: ...

    @abstractmethod
    def issue_text(self, link: Link) -> str:
        """Fetches the title, the description and the comments, as one text."""

    @abstractmethod
    def pull_request(self, link: Link) -> PullRequest: ...
