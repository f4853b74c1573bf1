"""Reads the bug report, which is pasted, read from a file, or fetched from a forge with its comments."""

import re
import unicodedata

from core.errors import InputError
from core.forges import parse_link
from core.records import Record

MAX_ISSUE_BYTES = 1_000_000
_ANY_URL = re.compile(r"https?://\S+", re.I)


class Issue(Record):
    """An Issue is a bug report as one text, whose first line is its title."""

    text: str
    """This is empty in a check that has no issue."""
    url: str = ""
    number: str = ""
    """This is its number or key in its tracker, or the name of its file. Only an imported issue has one."""
    fallback_title: str = ""
    """This names a run that has no issue. It is kept out of the text, since names in the text make tests count."""

    @property
    def title(self) -> str:
        first_line = (self.text or self.fallback_title).partition("\n")[0]
        return first_line.lstrip("# ").strip()[:200]

    @property
    def label(self) -> str:
        return number_label(self.number)


def number_label(number: str) -> str:
    """Returns "#7" for the number 7, and a key such as "SHOP-7" as it is."""
    return f"#{number}" if number.isdigit() else number


def is_issue_url(text: str) -> bool:
    return parse_link(text) is not None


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
    """Fetches the issue if the text is its URL on a forge, and otherwise takes the text as the issue."""
    if link := parse_link(text_or_url):
        return Issue(text=issue_text(link.forge.issue_text(link)), url=text_or_url.strip())
    if _ANY_URL.fullmatch(text_or_url.strip()):
        raise InputError("Only issues on GitHub and GitLab can be fetched by their URL. Paste its text instead.")
    return Issue(text=issue_text(text_or_url))
