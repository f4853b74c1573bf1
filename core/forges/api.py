"""Reads the JSON API of a forge."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any
from urllib.parse import urljoin, urlsplit

from core.errors import InputError

if TYPE_CHECKING:
    from requests import Response

MAX_PAGES = 10
ITEMS_PER_PAGE = 100
MAX_REDIRECTS = 3


class Refused(InputError):
    """The forge does not show this to the user, or has no such thing."""


@dataclass(frozen=True)
class Api:
    """An Api reads one issue or pull request, and words the errors for that."""

    forge_name: str
    root: str
    token: str | None = field(repr=False)
    token_advice: str
    """What the user sets to give this host a token."""
    subject: str
    """What is being read: "issue" or "pull request"."""

    def get(self, path: str) -> Any:
        import requests

        try:
            response = self._follow_redirects(f"{self.root}/{path}")
            if response.status_code in (401, 404):
                raise Refused(
                    f"{self.forge_name} shows no such {self.subject}. "
                    f"For a private repository, set {self.token_advice}."
                )
            if response.status_code in (403, 429):
                raise InputError(
                    f"{self.forge_name} refused the request, likely for its rate limit. Set {self.token_advice}."
                )
            response.raise_for_status()
            return response.json()
        except requests.RequestException:
            # The library's error can quote the token, so it is not kept as the cause.
            raise InputError(f"Could not get the {self.subject} from {self._host}. {self._remedy}") from None

    def get_all(self, path: str) -> Iterator[Any]:
        """Yields the items of a list that comes in pages."""
        separator = "&" if "?" in path else "?"
        for page in range(1, MAX_PAGES + 1):
            items = self.get(f"{path}{separator}per_page={ITEMS_PER_PAGE}&page={page}")
            yield from items
            if len(items) < ITEMS_PER_PAGE:
                return

    @contextmanager
    def expecting_its_format(self) -> Iterator[None]:
        """Turns the errors that an answer of another shape causes into one for the user."""
        try:
            yield
        except (KeyError, TypeError, AttributeError) as error:
            raise InputError(f"{self._host} did not answer as {self.forge_name} does. {self._remedy}") from error

    def _follow_redirects(self, address: str) -> "Response":
        """A renamed project redirects within its site. No other redirect is followed, since no policy has seen it."""
        import requests

        headers = {"Accept": "application/json"}
        if self.token:
            headers["Authorization"] = f"Bearer {self.token}"
        for _ in range(MAX_REDIRECTS + 1):
            response = requests.get(address, headers=headers, timeout=30, allow_redirects=False)
            if not response.is_redirect:
                return response
            address = urljoin(address, response.headers["Location"])
            if _site_of(address) != _site_of(self.root):
                raise InputError(f"{self._host} redirects to {_site_of(address)}. Give the URL on that site.")
        raise requests.TooManyRedirects

    @property
    def _host(self) -> str:
        return urlsplit(self.root).netloc

    @property
    def _remedy(self) -> str:
        return "Paste its text instead." if self.subject == "issue" else "Give its diff instead."


def _site_of(address: str) -> str:
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc}".lower()
