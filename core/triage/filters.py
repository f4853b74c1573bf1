"""Selects entries of the inbox."""

from collections.abc import Iterable

from core.triage.inbox import InboxEntry


def search_entries(entries: Iterable[InboxEntry], search: str) -> list[InboxEntry]:
    """Returns the entries whose number, title, project or likely files hold the text, in any case."""
    return [entry for entry in entries if search.casefold() in _searchable_text(entry)]


def unranked_entries(entries: Iterable[InboxEntry]) -> list[InboxEntry]:
    """Returns the entries whose likely files have not been found yet, or whose ranking has failed."""
    return [entry for entry in entries if entry.files is None or entry.problem]


def _searchable_text(entry: InboxEntry) -> str:
    likely_paths = [path for path, _ in entry.files or ()]
    return " ".join([entry.label, entry.title, entry.project, *likely_paths]).casefold()
