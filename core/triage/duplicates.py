"""Issues whose examples fail at the same place are likely duplicates. That counts for more than shared words."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from core.store.inbox_table import InboxRow
from core.triage.sweeps.results import SweepResult

MAX_AT_SAME_PLACE = 5


class Duplicates:
    """Duplicates joins what the ranking found by words with the places at which the examples fail."""

    def __init__(self, rows: Sequence[InboxRow], results: Mapping[int, SweepResult]) -> None:
        self._existing = {row.id for row in rows}
        self._places: dict[int, tuple[str, str]] = {}
        self._ids_by_place: dict[tuple[str, str], list[int]] = defaultdict(list)
        for row in rows:
            if row.id in results and results[row.id].failing_place:
                place = (row.repository_json, results[row.id].failing_place)
                self._places[row.id] = place
                self._ids_by_place[place].append(row.id)

    def at_same_place(self, entry_id: int) -> list[int]:
        if entry_id not in self._places:
            return []
        first_ids = self._ids_by_place[self._places[entry_id]][: MAX_AT_SAME_PLACE + 1]
        return [other for other in first_ids if other != entry_id][:MAX_AT_SAME_PLACE]

    def of(self, entry_id: int, with_shared_words: Sequence[int]) -> list[int]:
        """Returns those at the same place first. One that fails at another place is left out, whatever its words."""
        by_words = [other for other in with_shared_words if other in self._existing]
        if place := self._places.get(entry_id):
            by_words = [other for other in by_words if self._places.get(other, place) == place]
        return list(dict.fromkeys([*self.at_same_place(entry_id), *by_words]))
