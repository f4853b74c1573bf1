"""An issue from an export or a tracker, and the rules by which a later import recognises it."""

import re
from collections import defaultdict
from datetime import date

from core.forges import parse_link
from core.issues.issue import Issue

_TEMPLATE_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a actual behavior behaviour bug describe description details error happened is issue new of problem report "
        "reproduce steps summary the to untitled what",
    )
)
"""A title of only these words, such as "Describe the bug", is a heading that any issue may have."""


class ListedIssue(Issue):
    """A ListedIssue is an issue that was imported from a list."""

    is_file: bool = False
    """Its number is only the name of its file, which another issue's file may have too."""
    created: date | None = None
    loaded_version: str = ""
    """This is the tracker's time of its last change, if it was loaded from there with all its comments."""

    @property
    def address(self) -> str:
        """Returns its URL in a form that is equal for all spellings of it."""
        if link := parse_link(self.url):
            return f"{link.project.host}/{link.project.path.lower()}#{link.number}"
        return self.url.partition("://")[2].rstrip("/") or self.url

    def updated_by(self, newer: "ListedIssue") -> "ListedIssue":
        """Returns the newer issue, with what only this one knows of it."""
        return newer.but(
            url=newer.url or self.url,
            number=newer.number or self.number,
            created=newer.created or self.created,
            is_file=newer.is_file and self.is_file,
        )


class KnownIssues:
    """KnownIssues holds issues by their ids, and finds the one of which another issue is a version."""

    def __init__(self) -> None:
        self.by_id: dict[int, ListedIssue] = {}
        self._ids_by_name: dict[tuple[str, str], list[int]] = defaultdict(list)

    def put(self, issue_id: int, issue: ListedIssue) -> None:
        self.by_id[issue_id] = issue
        for name in _names(issue):
            self._ids_by_name[name].append(issue_id)

    def remove(self, issue_id: int) -> None:
        del self.by_id[issue_id]

    def find(self, issue: ListedIssue) -> int | None:
        """Returns None if no issue fits, or if several fit equally, since a wrong choice would overwrite one."""
        ids = dict.fromkeys(issue_id for name in _names(issue) for issue_id in self._ids_by_name[name])
        fitting = {key: self.by_id[key] for key in ids if key in self.by_id and _is_version_of(issue, self.by_id[key])}
        for key, known in fitting.items():
            if issue.url and known.address == issue.address:
                return key
        for key, known in fitting.items():
            if known.text == issue.text:
                return key
        if len(fitting) > 1:
            fitting = {key: known for key, known in fitting.items() if known.title == issue.title}
        return next(iter(fitting)) if len(fitting) == 1 else None


def _names(issue: ListedIssue) -> list[tuple[str, str]]:
    """Returns the keys under which its other versions can be found."""
    names = [("number", issue.number.casefold())] if issue.number else [("title", issue.title)]
    return [("address", issue.address), *names] if issue.url else names


def _is_version_of(new: ListedIssue, old: ListedIssue) -> bool:
    """Decides for two issues that share an address or a number, or that have no number and share a title."""
    has_same_title = new.title == old.title
    if new.url and old.url:
        has_moved = bool(new.number) and has_same_title  # Its project was renamed.
        return new.address == old.address or has_moved
    if not new.number:
        return _keeps_every_line(new, old)
    if new.is_file or old.is_file:
        return has_same_title and (_is_telling(new.title) or _keeps_every_line(new, old))
    return True


def _is_telling(title: str) -> bool:
    return not _TEMPLATE_WORDS.issuperset(re.findall(r"\w+", title.casefold()))


def _keeps_every_line(new: ListedIssue, old: ListedIssue) -> bool:
    return set(old.text.splitlines()) <= set(new.text.splitlines())
