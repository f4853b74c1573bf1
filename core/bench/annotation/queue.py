"""The queue that gives each item of a data set to a set number of annotators."""

import time
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from core.bench.annotation.labels import Entry, Label, agreed, by_item, entries, keep
from core.bench.annotation.schemes import Scheme
from core.bench.datasets import Dataset
from core.bench.figures import Table
from core.bench.predictions import candidate_id, predictions_for
from core.errors import InputError

HELD_SECONDS = 3600
"""After so long without a sign from its annotator, an open item is given to another as well."""
DEFAULT_PER_ITEM = 2
MAX_PER_ITEM = 100
Disputes = dict[str, list[Entry]]


@dataclass(frozen=True)
class Queue:
    dataset: Dataset
    scheme: Scheme

    @cached_property
    def items(self) -> list[str]:
        """Equal patches of several systems are one item."""
        if self.scheme.about == "instances":
            return self.dataset.ids
        sql = """SELECT DISTINCT instance || '#' || candidate FROM predictions
                 WHERE dataset = ? AND candidate IS NOT NULL ORDER BY instance, candidate"""
        return [row[0] for row in self.dataset.store.rows(sql, self.dataset.name)]

    @property
    def per_item(self) -> int:
        row = self.dataset.store.row("SELECT per_item FROM queues WHERE dataset = ? AND scheme = ?", *self._key)
        return int(row[0]) if row else DEFAULT_PER_ITEM

    def set_per_item(self, annotators: int) -> None:
        if not 1 <= annotators <= MAX_PER_ITEM:
            raise InputError(f"An item goes to 1 to {MAX_PER_ITEM} annotators.")
        self.dataset.store.rows("INSERT OR REPLACE INTO queues VALUES (?, ?, ?)", *self._key, annotators)

    def next_for(self, annotator: str) -> str | None:
        """The item that this person has open; or else the first that needs them, which is now held for them."""
        store, now = self.dataset.store, time.time()
        with store.transaction():
            own, held = self.states_of(annotator), self._counts("state = 'open' AND time > ?", now - HELD_SECONDS)
            taken, wanted = self._counts("state = 'done'") + held, self.per_item
            # A lapsed hold without a draft has no claim on an item that others have filled.
            for entry in entries(store, self.scheme, "annotator = ? AND state = 'open'", annotator):
                lapsed = entry.time <= now - HELD_SECONDS and entry.label == Label() and taken[entry.item] >= wanted
                if entry.item in self.items and not lapsed:
                    keep(store, self.scheme, Entry(entry.item, annotator, "open", now, entry.label))
                    return entry.item
            item = next((each for each in self.items if each not in own and taken[each] < wanted), None)
            if item:
                keep(store, self.scheme, Entry(item, annotator, "open", now, Label()))
            return item

    def states_of(self, annotator: str) -> dict[str, str]:
        """Of that person's items, in the order in which they were last changed."""
        sql = "SELECT item, state FROM labels WHERE scheme = ? AND annotator = ? AND state != 'settled' ORDER BY time"
        rows, known = self.dataset.store.rows(sql, self.scheme.name, annotator), set(self.items)
        return {item: state for item, state in rows if item in known}

    def progress(self) -> tuple[int, int]:
        """The labels that have been given, of those that are wanted."""
        done, wanted = self._counts("state = 'done'"), self.per_item
        return sum(min(done[item], wanted) for item in self.items), wanted * len(self.items)

    def entries(self) -> list[Entry]:
        known = set(self.items)
        return [entry for entry in entries(self.dataset.store, self.scheme) if entry.item in known]

    def before(self, item: str, annotator: str) -> str | None:
        """The item that this person finished or skipped before that one. Their first has only itself."""
        earlier = [each for each, state in self.states_of(annotator).items() if state != "open"]
        return next(reversed(earlier[: earlier.index(item) or 1] if item in earlier else earlier), None)

    def team_table(self) -> Table:
        by_person: dict[str, list[Entry]] = {}
        for entry in self.entries():
            by_person.setdefault(entry.annotator, []).append(entry)
        rows = [
            (
                name,
                *(sum(each.state == state for each in own) for state in ("done", "skipped", "settled")),
                sum(each.label.unsure for each in own),
                own[-1].in_words()[0],
            )
            for name, own in sorted(by_person.items())
        ]
        return Table(("Annotator", "Done", "Skipped", "Settled", "Unsure", "Last label"), rows)

    def disputes(self) -> tuple[Disputes, Disputes]:
        """The open ones, and the settled. Only of items that have all their labels, so that annotators stay blind."""
        wanted, held = self.per_item, self._counts("state = 'open' AND time > ?", time.time() - HELD_SECONDS)
        unsettled, settled = Disputes(), Disputes()
        for item, given in sorted(by_item(self.entries()).items()):
            done = [entry for entry in given if entry.state == "done"]
            differ = {name for entry in done for name in entry.label.values} - agreed(done).keys()
            if differ and len(done) >= wanted and not held[item]:
                (unsettled if differ - agreed(given).keys() else settled)[item] = given
        return unsettled, settled

    def patch(self, item: str) -> bytes | None:
        """None for an instance."""
        instance, _, candidate = item.partition("#")
        patches = [each.patch for each in predictions_for(self.dataset, instance).values()] if candidate else []
        return next((patch for patch in patches if candidate_id(patch) == candidate), None)

    @property
    def _key(self) -> tuple[str, str]:
        return self.dataset.name, self.scheme.name

    def _counts(self, where: str, *values: object) -> Counter[str]:
        sql = f"SELECT item AS value FROM labels WHERE scheme = ? AND {where}"
        return Counter(self.dataset.store.column(sql, self.scheme.name, *values))
