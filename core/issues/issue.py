"""Reads the bug report, which is pasted, read from a file, or fetched from GitHub with its comments."""

import os
import re
import unicodedata
from typing import Any
from urllib.parse import urlsplit

from core.errors import InputError
from core.records import Record
from core.server.policy import check_host

MAX_ISSUE_BYTES = 1_000_000
MAX_COMMENT_PAGES = 10
COMMENTS_PER_PAGE = 100
_ISSUE_URL = re.compile(
    r"""
    (?P<site> https?://[^/\s@]+ )       # https://github.com
    / (?P<project> [\w.-]+/[\w.-]+ )    # /owner/name
    / (?:issues|pull)
    / (?P<number> \d+ ) /?
    (?: [?\#]\S* )?                     # a query or a fragment, which is ignored
    """,
    re.I | re.VERBOSE,
)


class Issue(Record):
    """An Issue is a bug report as one text, whose first line is its title."""

    text: str
    url: str = ""

    @property
    def title(self) -> str:
        first_line = self.text.partition("\n")[0]
        return first_line.lstrip("# ").strip()[:200]


def is_issue_url(text: str) -> bool:
    return _ISSUE_URL.fullmatch(text.strip()) is not None


def issue_text(given: str | bytes) -> str:
    """Returns the text of a pasted issue or of its file, normalised so that it is the same however it was saved."""
    if len(given) > MAX_ISSUE_BYTES:
        raise InputError("The issue is over 1 MB. Cut its logs down to the part that matters.")
    text = given if isinstance(given, str) else given.decode("utf-8-sig", "replace")
    if "\0" in text:
        raise InputError("The issue is not UTF-8 text. Save it as UTF-8.")
    text = re.sub(r"\r\n?", "\n", text)
    text = unicodedata.normalize("NFC", text).strip()
    if not text:
        raise InputError("The issue is empty.")
    return text


def read_issue(text_or_url: str) -> Issue:
    """Fetches the issue if the text is a GitHub URL, and otherwise takes the text as the issue."""
    if match := _ISSUE_URL.fullmatch(text_or_url.strip()):
        text = _fetch_from_github(match["site"], match["project"], match["number"])
        return Issue(text=issue_text(text), url=match[0])
    return Issue(text=issue_text(text_or_url))


def _fetch_from_github(site: str, project: str, number: str) -> str:
    """Returns the title, body and comments as one text. Any host but github.com is taken for GitHub Enterprise."""
    check_host(site)
    host = urlsplit(site).netloc.lower().removeprefix("www.")
    api = "https://api.github.com" if host == "github.com" else f"{site}/api/v3"
    address = f"{api}/repos/{project}/issues/{number}"
    token = _token_for(host)
    try:
        issue = _get_json(address, token)
        parts = [issue["title"], issue["body"] or "", *_fetch_comments(address, token)]
    except (KeyError, TypeError) as error:
        raise InputError(f"{host} did not answer as GitHub does. Paste the issue's text instead.") from error
    return "\n\n".join(part for part in parts if part)


def _fetch_comments(issue_address: str, token: str | None) -> list[str]:
    texts = []
    for page in range(1, MAX_COMMENT_PAGES + 1):
        comments = _get_json(f"{issue_address}/comments?per_page={COMMENTS_PER_PAGE}&page={page}", token)
        for comment in comments:
            user = comment["user"] or {}  # A deleted account has no user, and GitHub shows it as "ghost".
            texts.append(f"Comment by {user.get('login', 'ghost')}:\n{comment['body']}")
        if len(comments) < COMMENTS_PER_PAGE:
            break
    return texts


def _token_for(host: str) -> str | None:
    """Returns the token for a host, from the variables that `gh` reads. Each token goes only to its own host."""
    if host == "github.com":
        return os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")
    if host == os.environ.get("GH_HOST"):
        return os.environ.get("GH_ENTERPRISE_TOKEN")
    return None


def _get_json(address: str, token: str | None) -> Any:
    import requests

    headers = {"Accept": "application/vnd.github+json"}
    if token:
        headers["Authorization"] = f"Bearer {token}"
    try:
        response = requests.get(address, headers=headers, timeout=30)
        if response.status_code in (401, 404):
            raise InputError("GitHub shows no such issue. For a private repository, set GITHUB_TOKEN.")
        if response.status_code in (403, 429):
            raise InputError("GitHub refused the request, likely for its rate limit. Set GITHUB_TOKEN.")
        response.raise_for_status()
        return response.json()
    except requests.RequestException as error:
        host = urlsplit(address).netloc
        raise InputError(f"Could not get the issue from {host}. Paste its text instead.") from error
