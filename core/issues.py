"""The bug report: pasted, read from a file, or fetched from GitHub with its comments."""

import os
import re
import unicodedata
from typing import Any
from urllib.parse import urlsplit

from core.errors import InputError
from core.policy import check_host
from core.records import Record

MAX_ISSUE_BYTES = 1_000_000
MAX_COMMENT_PAGES = 10
_ISSUE_URL = re.compile(r"(https?://[^/\s@]+)/([\w.-]+/[\w.-]+)/(?:issues|pull)/(\d+)/?(?:[?#]\S*)?", re.I)


class Issue(Record):
    text: str
    url: str = ""

    @property
    def title(self) -> str:
        return self.text.partition("\n")[0].lstrip("# ").strip()[:200]


def is_issue_url(text: str) -> bool:
    return _ISSUE_URL.fullmatch(text.strip()) is not None


def issue_text(given: str | bytes) -> str:
    """The text of a pasted issue or of its file, the same however it was saved."""
    if len(given) > MAX_ISSUE_BYTES:
        raise InputError("The issue is over 1 MB. Cut its logs down to the part that matters.")
    text = given if isinstance(given, str) else given.decode("utf-8-sig", "replace")
    if "\0" in text:
        raise InputError("The issue is not UTF-8 text. Save it as UTF-8.")
    text = unicodedata.normalize("NFC", re.sub(r"\r\n?", "\n", text)).strip()
    if not text:
        raise InputError("The issue is empty.")
    return text


def read_issue(text_or_url: str) -> Issue:
    if match := _ISSUE_URL.fullmatch(text_or_url.strip()):
        return Issue(text=issue_text(_from_github(*match.groups())), url=match[0])
    return Issue(text=issue_text(text_or_url))


def _from_github(site: str, project: str, number: str) -> str:
    check_host(site)
    host = urlsplit(site).netloc.lower().removeprefix("www.")
    api = "https://api.github.com" if host == "github.com" else f"{site}/api/v3"
    address = f"{api}/repos/{project}/issues/{number}"
    token = _token_for(host)
    try:
        issue = _get(address, token)
        parts = [issue["title"], issue["body"] or ""]
        for page in range(1, MAX_COMMENT_PAGES + 1):
            comments = _get(f"{address}/comments?per_page=100&page={page}", token)
            parts += [f"Comment by {(c['user'] or {}).get('login', 'ghost')}:\n{c['body']}" for c in comments]
            if len(comments) < 100:
                break
    except (KeyError, TypeError) as error:
        raise InputError(f"{host} did not answer as GitHub does. Paste the issue's text instead.") from error
    return "\n\n".join(filter(None, parts))


def _token_for(host: str) -> str | None:
    """The variables of GitHub's own command line, each of which goes to its one host."""
    if host == "github.com":
        return os.environ.get("GH_TOKEN") or os.environ.get("GITHUB_TOKEN")
    return os.environ.get("GH_ENTERPRISE_TOKEN") if host == os.environ.get("GH_HOST") else None


def _get(address: str, token: str | None) -> Any:
    import requests

    headers = {"Accept": "application/vnd.github+json"} | ({"Authorization": f"Bearer {token}"} if token else {})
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
