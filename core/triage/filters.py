"""Selects, counts and sorts entries of the inbox."""

from collections import Counter
from collections.abc import Iterable

from core.triage.inbox import InboxEntry
from core.triage.sweeps.results import GROUP_LABELS, ResultGroup


def search_entries(entries: Iterable[InboxEntry], search: str) -> list[InboxEntry]:
    """Returns the entries whose number, title, project, likely files or failing place hold the text, in any case."""
    return [entry for entry in entries if search.casefold() in _searchable_text(entry)]


def unranked_entries(entries: Iterable[InboxEntry]) -> list[InboxEntry]:
    """Returns the entries whose likely files have not been found yet, or whose ranking has failed."""
    return [entry for entry in entries if entry.files is None or entry.problem]


def count_by_result(entries: Iterable[InboxEntry]) -> dict[ResultGroup, int]:
    """Returns the size of each group that has an entry, in the order in which the groups are sorted."""
    counts = Counter(entry.group for entry in entries)
    return {group: counts[group] for group in GROUP_LABELS if counts[group]}


def sorted_by_result(entries: Iterable[InboxEntry]) -> list[InboxEntry]:
    """Puts the bugs that reproduce first. Those that fail at the same place follow the first of them."""
    groups = list(GROUP_LABELS)
    return sorted(entries, key=lambda entry: (groups.index(entry.group), min([entry.id, *entry.at_same_place])))


def _searchable_text(entry: InboxEntry) -> str:
    likely_paths = [path for path, _ in entry.files or ()]
    place = entry.result.failing_place if entry.result else ""
    return " ".join([entry.label, entry.title, entry.project, place, *likely_paths]).casefold()
